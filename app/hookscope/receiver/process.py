"""Runs a receiver in a child process, so that a flood cannot stall the window.

The child stops when its channel ends: because the parent closed it, or because the parent died.
"""

import socket
import threading
from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from hookscope.ipc.channel import Channel
from hookscope.ipc.spawn import spawn
from hookscope.receiver.messages import Listening, Report, RuntimeConfig, Stopped, died

_APPLY_TIMEOUT = 10
_STOP_TIMEOUT = 5


class _ConfigApplied(Struct, frozen=True, tag=True):
    """The child's acknowledgement of one `RuntimeConfig`."""


_FromChild = Report | _ConfigApplied


class Parent:
    """The child's connection to the process that started it."""

    def __init__(self, connection: socket.socket, config: RuntimeConfig) -> None:
        self._channel: Channel[RuntimeConfig, _FromChild] = Channel(connection, RuntimeConfig)
        self._first_config = config

    def report(self, report: Report) -> None:
        if not isinstance(report, Listening) and report.message:  # It may quote a path that is not UTF-8.
            report = replace(report, message=report.message.encode(errors="replace").decode())
        self._channel.send(report)

    def serve(self, apply: Callable[[RuntimeConfig], None], stop: Callable[[], None]) -> None:
        """Applies the first configuration now and later ones on a thread, which calls `stop` at the end."""

        def apply_updates() -> None:
            for config in self._channel:
                apply(config)
                self._channel.send(_ConfigApplied())
            stop()

        apply(self._first_config)
        threading.Thread(target=apply_updates, name="config", daemon=True).start()


def _child_main(connection: socket.socket, main: Callable[[Parent], None], config: RuntimeConfig) -> None:
    main(Parent(connection, config))


class ReceiverProcess:
    """Starts and controls the child process. `report` is called on a background thread."""

    def __init__(
        self, main: Callable[[Parent], None], config: RuntimeConfig, report: Callable[[Report], None]
    ) -> None:
        self._process, connection = spawn(_child_main, main, config)
        self._channel: Channel[_FromChild, RuntimeConfig] = Channel(connection, _FromChild)
        self.pid = self._process.pid
        self._report = report
        self._stopping = False
        self._progress = threading.Condition()
        self._sent = self._applied = 0
        self._reader = threading.Thread(target=self._read_reports, name="receiver", daemon=True)
        self._reader.start()

    def configure(self, config: RuntimeConfig) -> None:
        """Sends a new configuration, and waits until the child has applied it."""
        with self._progress:
            self._channel.send(config)
            sent = self._sent = self._sent + 1
            self._progress.wait_for(lambda: self._applied >= sent or self._stopping, _APPLY_TIMEOUT)

    def stop(self) -> None:
        """Stops the child and waits for it. It is killed if it does not exit in time."""
        self._stopping = True
        self._channel.close_sending()
        self._reader.join(_STOP_TIMEOUT)
        if self._reader.is_alive():
            self._process.kill()
            self._reader.join()

    def _read_reports(self) -> None:
        explained = False
        for message in self._channel:
            if isinstance(message, _ConfigApplied):
                with self._progress:
                    self._applied += 1
                    self._progress.notify_all()
            else:
                explained |= isinstance(message, Stopped)
                self._report(message)
        self._process.join()
        with self._progress:
            expected, self._stopping = self._stopping, True
            self._channel.close()
            self._progress.notify_all()
        if not expected and not explained:
            self._report(died(self._process.exitcode))
