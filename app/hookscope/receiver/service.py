"""Runs one receiver: claims the log, binds the port, and serves until it is told to stop."""

import asyncio
import errno
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress

from filelock import FileLock, Timeout

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.receiver.address import note_address, noted_address
from hookscope.receiver.intake import Intake
from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import Listening, Obstacle, Orders, Report, Stopped
from hookscope.receiver.roster import Roster
from hookscope.receiver.server import CaptureServer
from hookscope.receiver.writer import Writer
from hookscope.secrets.vault import Vault
from hookscope.store.failures import LogError
from hookscope.store.log import Log
from hookscope.vendors.catalog import Catalog

if sys.platform == "win32":
    from asyncio import new_event_loop
else:
    from uvloop import new_event_loop


class CannotListen(HookscopeError):
    def __init__(self, stopped: Stopped) -> None:
        super().__init__(stopped.message)
        self.stopped = stopped


class Receiver:
    """`run` blocks. `obey` and `stop` may be called from any thread, or from a signal handler."""

    def __init__(
        self,
        log: Log,
        vault: Vault,
        vendors: Catalog,
        report: Callable[[Report], None],
        limits: Limits,
        beside: Callable[[Listening], AbstractContextManager[object]],
    ) -> None:
        """`beside` is entered for as long as this is the log's one receiver."""
        self._beside = beside
        self._log, self._vault, self._report, self._limits = log, vault, report, limits
        self._roster = Roster(log, vault, vendors)
        self._writer = Writer(log, self._roster, limits, report)
        self._loop = new_event_loop()
        self._stopping = asyncio.Event()

    def obey(self, orders: Orders) -> None:
        self._vault.memory.update(orders.memory)
        self._roster.invalidate()
        self._writer.rules = orders.rules

    def stop(self) -> None:
        with suppress(RuntimeError):  # It has stopped already.
            self._loop.call_soon_threadsafe(self._stopping.set)

    def run(self, host: str, port: int) -> None:
        """Raises `CannotListen`."""
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner, self._claim():
                runner.run(self._serve(host, port))
        except LogError as error:
            raise CannotListen(Stopped(Obstacle.LOG, str(error))) from error

    async def _serve(self, host: str, port: int) -> None:
        async with Intake(self._writer, self._roster) as intake:
            await self._listen(CaptureServer(intake, self._roster, self._limits), host, port)

    async def _listen(self, server: CaptureServer, host: str, port: int) -> None:
        try:
            listener = await asyncio.get_running_loop().create_server(server, host, port, backlog=1024)
        except (OSError, UnicodeError) as error:
            raise CannotListen(Stopped(Obstacle.PORT, _bind_failure(error, host, port))) from error
        listening = Listening(host, listener.sockets[0].getsockname()[1])
        note_address(self._log.path.parent, listening)
        with self._beside(listening):
            self._report(listening)
            await self._stopping.wait()
            listener.close()
            server.pre_shutdown()
            await server.shutdown(timeout=1)

    @contextmanager
    def _claim(self) -> Iterator[None]:
        lock = FileLock(self._log.path.with_name("receiver.lock"), mode=0o600)
        with self._log.explained():
            try:
                lock.acquire(timeout=0)
            except Timeout:
                raise CannotListen(self._other_instance()) from None
        try:
            yield
        finally:
            lock.release()

    def _other_instance(self) -> Stopped:
        message = _(
            "Another Hookscope is already receiving into this log. Close it, or use another data folder."
        )
        return Stopped(Obstacle.OTHER_INSTANCE, message, noted_address(self._log.path.parent))


def _bind_failure(error: Exception, host: str, port: int) -> str:
    code = getattr(error, "errno", None)
    if code == errno.EADDRINUSE:
        return _("Port {port} is in use by another program. Close it, or choose another port.").format(
            port=port
        )
    reason = os.strerror(code) if code and code > 0 else _("no such address")
    return _("Hookscope cannot listen on {host}:{port}: {reason}.").format(
        host=host, port=port, reason=reason
    )
