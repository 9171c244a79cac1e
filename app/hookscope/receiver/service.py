"""Runs one receiver: claims the log, starts the listener, and writes until it is told to stop."""

import errno
import os
import socket
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress

from filelock import FileLock, Timeout

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.receiver.address import note_address, noted_address
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.handle import Listener
from hookscope.receiver.messages import Listening, Obstacle, Orders, Report, Stopped, died
from hookscope.receiver.roster import Roster
from hookscope.receiver.writer import Writer
from hookscope.secrets.vault import Vault
from hookscope.store.failures import LogError
from hookscope.store.log import Log
from hookscope.vendors.catalog import Catalog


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
        self._lifeline, self._listeners_lifeline = socket.socketpair()
        self._stopping = False

    def obey(self, orders: Orders) -> None:
        self._vault.memory.update(orders.memory)
        self._roster.invalidate()
        self._writer.rules = orders.rules

    def stop(self) -> None:
        self._stopping = True
        with suppress(OSError):  # It has stopped already.
            self._lifeline.shutdown(socket.SHUT_WR)

    def run(self, host: str, port: int) -> None:
        """Raises `CannotListen`."""
        try:
            with (
                self._lifeline,
                self._listeners_lifeline,
                self._claim(),
                closing(Listener(self._listeners_lifeline, host, port, self._limits)) as listener,
            ):
                self._writer.prepare()
                if bound := listener.bound():
                    if bound.port is None:
                        raise CannotListen(Stopped(Obstacle.PORT, _bind_failure(bound.errno, host, port)))
                    self._serve(listener, Listening(host, bound.port))
        except LogError as error:
            raise CannotListen(Stopped(Obstacle.LOG, str(error))) from error
        if not self._stopping:
            raise CannotListen(died(listener.exit_code))

    def _serve(self, listener: Listener, listening: Listening) -> None:
        note_address(self._log.path.parent, listening)
        with self._beside(listening):
            self._report(listening)
            for responses in map(self._writer.write, listener.batches()):  # No batch is kept while idle.
                listener.respond(responses)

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


def _bind_failure(code: int | None, host: str, port: int) -> str:
    if code == errno.EADDRINUSE:
        return _("Port {port} is in use by another program. Close it, or choose another port.").format(
            port=port
        )
    reason = os.strerror(code) if code and code > 0 else _("no such address")
    return _("Hookscope cannot listen on {host}:{port}: {reason}.").format(
        host=host, port=port, reason=reason
    )
