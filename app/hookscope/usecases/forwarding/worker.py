"""Forwards on threads beside the receiver. It learns of deliveries from the log, so no reply waits for it."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

from hookscope.http_client.client import Send, new_client
from hookscope.model.send_attempt import SendAttempt
from hookscope.model.source import Source
from hookscope.store import counts as count_store
from hookscope.store import deliveries, forwards
from hookscope.store import sources as source_store
from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.usecases.forwarding.queue import queue_new, send_forward
from hookscope.usecases.replay.responses import TIMEOUT
from hookscope.usecases.workspace import Workspace

_POLL_SECONDS = 0.02
_IDLE_POLL_SECONDS = 0.25
_RETRY_SECONDS = 1.0
_STOP_TIMEOUT = 2.0
_BATCH_SECONDS = 0.25


@contextmanager
def run_forwarder(workspace: Workspace) -> Iterator[None]:
    """Forwards deliveries in the background for as long as the context is open.

    A forward that is cut off stays due, and is sent again at the next start.
    """
    dispatcher = _Dispatcher(workspace.log)
    dispatcher.start()
    try:
        yield
    finally:
        dispatcher.finish()


class _Dispatcher(threading.Thread):
    """Fills the queue, and keeps a worker for each source, so that a slow handler delays no other."""

    def __init__(self, log: Log) -> None:
        super().__init__(name="forwarder", daemon=True)
        self._log, self._stopping = log, threading.Event()
        self._workers: dict[str, _SourceWorker] = {}
        self._sources: list[Source] = []
        self._revision: int | None = None
        self._newest: int | None = None

    def run(self) -> None:
        pause = 0.0
        while not self._stopping.wait(pause):
            try:
                self._poll()
                pause = _POLL_SECONDS if self._sources else _IDLE_POLL_SECONDS
            except LogError:  # The receiver reports it, and the cursors keep our place.
                pause = _recover(self._log)

    def finish(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _STOP_TIMEOUT
        self.join(_STOP_TIMEOUT)
        for worker in list(self._workers.values()):
            worker.wake.set()
            worker.join(max(0, deadline - time.monotonic()))

    def _poll(self) -> None:
        counters = count_store.change_counters(self._log)
        if counters.settings != self._revision:
            self._sources = [source for source in source_store.all_sources(self._log) if source.forward_url]
            self._revision, self._newest = counters.settings, None
            for name in {source.name for source in self._sources} - set(self._workers):
                worker = _SourceWorker(self._log, name, self._stopping)
                worker.start()
                self._workers[name] = worker
        if counters.newest_id != self._newest:
            busy = [source for source in self._sources if queue_new(self._log, source, counters.newest_id)]
            for source in busy:
                self._workers[source.name].wake.set()
            self._newest = None if busy else counters.newest_id


class _SourceWorker(threading.Thread):
    """Sends one source's queue, one delivery at a time."""

    def __init__(self, log: Log, source: str, stopping: threading.Event) -> None:
        super().__init__(name=f"forward {source}", daemon=True)
        self._log, self._source, self._stopping = log, source, stopping
        self._unrecorded: dict[int, SendAttempt] = {}
        self.wake = threading.Event()

    def run(self) -> None:
        with new_client(TIMEOUT) as client:
            send = partial(client.send, on_wait=self._record)
            while True:
                self.wake.clear()
                if self._stopping.is_set():
                    return
                try:
                    if not self._send_batch(send):
                        self.wake.wait()
                except LogError:
                    self._stopping.wait(_recover(self._log))

    def _send_batch(self, send: Send) -> bool:
        """Sends a batch of due deliveries, and returns whether any were due.

        Their responses share one commit, because a busy receiver seldom releases the write lock.
        """
        due, deadline = forwards.due(self._log, self._source), time.monotonic() + _BATCH_SECONDS
        try:
            for delivery, arrival in deliveries.with_arrivals(self._log, list(due)):
                self._unrecorded[delivery.id] = send_forward(
                    self._log, send, delivery.id, arrival.request, due[delivery.id]
                )
                if self._stopping.is_set() or time.monotonic() > deadline:
                    break
        finally:
            self._record()
        return bool(due)

    def _record(self) -> None:
        """Writes the responses to the log, and retries on failure so that nothing is sent twice."""
        while self._unrecorded:
            try:
                forwards.record(self._log, self._unrecorded)
                self._unrecorded.clear()
            except LogError:
                if self._stopping.wait(_recover(self._log)):
                    return


def _recover(log: Log) -> float:
    """Drops the log's connection after an error, and returns the seconds to wait before a retry."""
    log.disconnect()  # A new connection notices restored permissions.
    return _RETRY_SECONDS
