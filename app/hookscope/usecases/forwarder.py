"""Forwards on threads beside the receiver. It learns of deliveries from the log, so no reply waits for it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hookscope.model.reply import Reply
from hookscope.model.source import Source
from hookscope.store import deliveries, forwards, settings, tallies
from hookscope.store.failures import LogError
from hookscope.store.log import Log
from hookscope.usecases.forwarding import queue_new, send_forward
from hookscope.usecases.handling import new_sender
from hookscope.usecases.workspace import Workspace

if TYPE_CHECKING:
    from hookscope.sender.wire import Sender

_POLL_SECONDS = 0.02
_IDLE_POLL_SECONDS = 0.25
_SECONDS_AFTER_TROUBLE = 1.0
_SECONDS_TO_FINISH = 2.0
_SECONDS_A_ROUND = 0.25


@contextmanager
def forwarding_beside(workspace: Workspace) -> Iterator[None]:
    """A forward that is cut off stays due, and is sent again at the next start."""
    dispatcher = _Dispatcher(workspace.log)
    dispatcher.start()
    try:
        yield
    finally:
        dispatcher.finish()


class _Dispatcher(threading.Thread):
    """Fills the queue, and keeps a courier for each source, so that a slow handler delays no other."""

    def __init__(self, log: Log) -> None:
        super().__init__(name="forwarder", daemon=True)
        self._log, self._over = log, threading.Event()
        self._couriers: dict[str, _Courier] = {}
        self._sources: list[Source] = []
        self._revision: int | None = None
        self._newest: int | None = None

    def run(self) -> None:
        pause = 0.0
        while not self._over.wait(pause):
            try:
                self._look()
                pause = _POLL_SECONDS if self._sources else _IDLE_POLL_SECONDS
            except LogError:  # The receiver reports it, and the cursors keep our place.
                pause = _recover(self._log)

    def finish(self) -> None:
        self._over.set()
        deadline = time.monotonic() + _SECONDS_TO_FINISH
        self.join(_SECONDS_TO_FINISH)
        for courier in list(self._couriers.values()):
            courier.called.set()
            courier.join(max(0, deadline - time.monotonic()))

    def _look(self) -> None:
        pulse = tallies.pulse(self._log)
        if pulse.settings != self._revision:
            self._sources = [source for source in settings.sources(self._log) if source.forward_url]
            self._revision, self._newest = pulse.settings, None
            for name in {source.name for source in self._sources} - set(self._couriers):
                courier = _Courier(self._log, name, self._over)
                courier.start()
                self._couriers[name] = courier
        if pulse.newest_id != self._newest:
            busy = [source for source in self._sources if queue_new(self._log, source, pulse.newest_id)]
            for source in busy:
                self._couriers[source.name].called.set()
            self._newest = None if busy else pulse.newest_id


class _Courier(threading.Thread):
    """Sends one source's queue, one delivery at a time."""

    def __init__(self, log: Log, source: str, over: threading.Event) -> None:
        super().__init__(name=f"forward {source}", daemon=True)
        self._log, self._source, self._over = log, source, over
        self._unrecorded: dict[int, Reply] = {}
        self.called = threading.Event()

    def run(self) -> None:
        with new_sender() as sender:
            while True:
                self.called.clear()
                if self._over.is_set():
                    return
                try:
                    if not self._send_round(sender):
                        self.called.wait()
                except LogError:
                    self._over.wait(_recover(self._log))

    def _send_round(self, sender: "Sender") -> bool:
        """Its replies share one commit: a busy receiver seldom lets go of the write lock."""
        due, deadline = forwards.due(self._log, self._source), time.monotonic() + _SECONDS_A_ROUND
        try:
            for delivery, arrival in deliveries.with_arrivals(self._log, list(due)):
                self._unrecorded[delivery.id] = send_forward(
                    self._log, sender, delivery.id, arrival.request, due[delivery.id], self._record
                )
                if self._over.is_set() or time.monotonic() > deadline:
                    break
        finally:
            self._record()
        return bool(due)

    def _record(self) -> None:
        """Holds on to the replies while the log cannot be written, or the deliveries would go out again."""
        while self._unrecorded:
            try:
                forwards.record(self._log, self._unrecorded)
                self._unrecorded.clear()
            except LogError:
                if self._over.wait(_recover(self._log)):
                    return


def _recover(log: Log) -> float:
    """Returns the seconds to wait before the next try."""
    log.disconnect()  # A new connection notices restored permissions.
    return _SECONDS_AFTER_TROUBLE
