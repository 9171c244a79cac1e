"""A receiver in a child process, so that a flood cannot stall the window.

The two talk over one pipe. When the parent dies, however it dies, the pipe closes and the child stops.
"""

import multiprocessing
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TYPE_CHECKING

from hookscope.receiver.children import spawn
from hookscope.receiver.messages import Report, RuntimeConfig, Stopped, died

if TYPE_CHECKING:
    from multiprocessing.connection import _ConnectionBase

    Pipe = _ConnectionBase[object, object]

_APPLIED = "obeyed"


class Parent:
    """The child's view of the process that started it."""

    def __init__(self, pipe: "Pipe") -> None:
        self._pipe = pipe
        self._sending = threading.Lock()

    def report(self, report: Report | str) -> None:
        with self._sending, suppress(OSError):
            self._pipe.send(report)

    def serve(self, apply: Callable[[RuntimeConfig], None], stop: Callable[[], None]) -> None:
        """Takes the first orders before it returns, and later ones on a thread."""

        def take_config() -> bool:
            with suppress(EOFError, OSError):
                if isinstance(config := self._pipe.recv(), RuntimeConfig):
                    apply(config)
                    self.report(_APPLIED)
                    return True
            stop()
            return False

        def keep_taking() -> None:
            while take_config():
                pass

        if take_config():
            threading.Thread(target=keep_taking, name="orders", daemon=True).start()


def _child_main(main: Callable[[Parent], None], pipe: "Pipe") -> None:
    main(Parent(pipe))


class ReceiverProcess:
    """The parent's view of the child. `report` is called on a thread of its own."""

    def __init__(
        self, main: Callable[[Parent], None], config: RuntimeConfig, report: Callable[[Report], None]
    ) -> None:
        self._pipe, child_end = multiprocessing.Pipe()
        self._process = spawn(_child_main, main, child_end)
        child_end.close()
        self.pid = self._process.pid
        self._report = report
        self._stopping = False
        self._progress = threading.Condition()
        self._sent = self._applied = 0
        self._send(config)
        self._watcher = threading.Thread(target=self._watch, name="receiver", daemon=True)
        self._watcher.start()

    def tell(self, config: RuntimeConfig) -> None:
        """Returns once the orders are in force."""
        sent = self._send(config)
        with self._progress:
            self._progress.wait_for(lambda: self._applied >= sent or self._stopping, timeout=10)

    def stop(self) -> None:
        self._stopping = True
        self._send(None)
        self._watcher.join(5)
        if self._watcher.is_alive():
            self._process.kill()
            self._watcher.join()

    def _send(self, config: RuntimeConfig | None) -> int:
        with self._progress:
            with suppress(OSError):
                self._pipe.send(config)
            self._sent += 1
            return self._sent

    def _watch(self) -> None:
        explained = False
        with suppress(EOFError, OSError):
            while True:
                message = self._pipe.recv()
                if message == _APPLIED:
                    with self._progress:
                        self._applied += 1
                        self._progress.notify_all()
                else:
                    explained |= isinstance(message, Stopped)
                    self._report(message)
        self._process.join()
        with self._progress:
            expected, self._stopping = self._stopping, True
            self._pipe.close()
            self._progress.notify_all()
        if not expected and not explained:
            self._report(died(self._process.exitcode))
