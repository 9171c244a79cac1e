"""Runs one receiver: claims the log, starts the listener, and writes until it is told to stop."""

import errno
import os
import socket
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, contextmanager

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.receiver.address import save_address, saved_address
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.process import ListenerProcess
from hookscope.receiver.messages import Listening, Report, RuntimeConfig, Stopped, StopReason, died
from hookscope.receiver.observer import Observer
from hookscope.receiver.route_table import RouteTable
from hookscope.receiver.writer import Writer
from hookscope.secrets.vault import Vault
from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.store.locks import file_lock
from hookscope.store.spool_drain import drain
from hookscope.vendors.catalog import VendorCatalog

if sys.platform == "win32":
    import ctypes

_WSAEACCES = 10013


class CannotListen(HookscopeError):
    def __init__(self, stopped: Stopped) -> None:
        super().__init__(stopped.message)
        self.stopped = stopped


class Receiver:
    """Receives deliveries into a log. Any thread or signal handler may call `apply` and `stop`."""

    def __init__(
        self,
        log: Log,
        vault: Vault,
        vendors: VendorCatalog,
        report: Callable[[Report], None],
        limits: Limits,
        background_work: Callable[[Listening], AbstractContextManager[Sequence[Observer]]],
    ) -> None:
        """`background_work` is entered for as long as this is the log's one receiver, and gives observers."""
        self._background_work = background_work
        self._log, self._vault, self._report, self._limits = log, vault, report, limits
        self._routes = RouteTable(log, vault, vendors)
        self._writer = Writer(log, self._routes, limits, report)
        self._listener: ListenerProcess | None = None
        self._stopping = False

    def apply(self, config: RuntimeConfig) -> None:
        self._vault.memory.update(config.memory)
        self._routes.invalidate()
        self._writer.rules = config.rules

    def stop(self) -> None:
        self._stopping = True
        if self._listener:
            self._listener.stop()

    def run(self, host: str, port: int) -> None:
        """Receives until stopped. Raises `CannotListen` if it cannot start or its listener dies."""
        try:
            with (
                self._lock_log(),
                self._spool_drained(),
                closing(ListenerProcess(host, port, self._limits, self._log.path.parent)) as listener,
            ):
                self._listener = listener
                if self._stopping:  # `stop` was called before there was a listener.
                    listener.stop()
                self._writer.prepare()
                if bound := listener.wait_for_bind():
                    if bound.port is None:
                        raise CannotListen(Stopped(StopReason.PORT, _bind_failure(bound.errno, host, port)))
                    self._serve(listener, Listening(host, bound.port))
        except LogError as error:
            raise CannotListen(Stopped(StopReason.LOG, str(error))) from error
        if not self._stopping:
            raise CannotListen(died(listener.exit_code))

    def _serve(self, listener: ListenerProcess, listening: Listening) -> None:
        save_address(self._log.path.parent, listening)
        with self._background_work(listening) as self._writer.observers:
            self._report(listening)
            self._writer.serve(listener)

    @contextmanager
    def _spool_drained(self) -> Iterator[None]:
        """Logs what the last listener left in the spool, and at the end what this one does."""
        drain(self._log)
        yield
        drain(self._log)

    @contextmanager
    def _lock_log(self) -> Iterator[None]:
        lock = file_lock(self._log.path.with_name("receiver.lock"))
        with self._log.explained():
            try:
                lock.acquire(timeout=0)
            except TimeoutError:
                raise CannotListen(self._other_instance()) from None
        try:
            yield
        finally:
            lock.release()

    def _other_instance(self) -> Stopped:
        message = _(
            "Another Hookscope is already receiving into this log. Close it, or use another data folder."
        )
        return Stopped(StopReason.OTHER_INSTANCE, message, saved_address(self._log.path.parent))


def _bind_failure(code: int | None, host: str, port: int) -> str:
    if code == errno.EADDRINUSE:
        return _("Port {port} is in use by another program. Close it, or choose another port.").format(
            port=port
        )
    return _("Hookscope cannot listen on {host}:{port}: {reason}.").format(
        host=host, port=port, reason=_bind_reason(code)
    )


def _bind_reason(code: int | None) -> str:
    """Words the errors that people meet. On Windows the codes are Winsock's, which `os.strerror` lacks."""
    if not code or code < 0 or code == socket.EAI_NONAME:
        return _("no such address")
    if code == errno.EADDRNOTAVAIL:
        return _("that address is not one of this machine's")
    if code in (errno.EACCES, _WSAEACCES):
        return _("the system reserves that port. Choose another")
    if sys.platform == "win32":
        return f"{ctypes.FormatError(code).rstrip('.')} ({code})"
    return os.strerror(code)
