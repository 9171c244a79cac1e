"""Forwards beside the receiver, with a worker for each destination so that a slow one delays no other."""

import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache

from hookscope.masking.masker import Masker
from hookscope.model.delivery import Verification
from hookscope.model.destination import Destination
from hookscope.model.forward_report import ForwardReport
from hookscope.model.request import Arrival
from hookscope.model.send_attempt import ForwardOutcome, ForwardState
from hookscope.receiver.commit import Commit
from hookscope.receiver.observer import Committed, Observer
from hookscope.store import counts as count_store
from hookscope.store.errors import LogError
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.forwarding.journal import recover_journals
from hookscope.usecases.forwarding.proxy import Proxy
from hookscope.usecases.forwarding.queue import QueueWorker
from hookscope.usecases.workspace import Workspace

_POLL_SECONDS = 0.1
_STOP_TIMEOUT = 2.5


class Forwarder(Observer):
    """Wakes the workers right after each commit, and polls for what other processes change."""

    def __init__(self, workspace: Workspace, on_forward: Callable[[ForwardReport], None] | None) -> None:
        self._workspace, self._on_forward = workspace, on_forward
        self._proxy = Proxy(workspace, self._report)
        self._workers: list[QueueWorker] = []
        self._stopping = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="forwarder", daemon=True)

    def settings_changed(self) -> None:
        self._proxy.forget_settings()

    def proxies(self, source: str) -> bool:
        return self._proxy.serves(source)

    def will_proxy(self, source: str, arrival: Arrival, verification: Verification) -> bool:
        return self._proxy.will_take(source, arrival.request, verification.verdict)

    def committing(self, delivery_id: int, source: str, commit: Commit) -> None:
        for worker in self._workers:
            if worker.destination.source == source:
                worker.expect(delivery_id, commit)

    def committed(self, deliveries: Sequence[Committed]) -> None:
        self._proxy.take(deliveries)
        if workers := self._workers:
            sources = {delivery.source for delivery in deliveries}
            for worker in workers:
                if worker.destination.source in sources:
                    worker.wake.set()

    def start(self) -> None:
        self._watcher.start()

    def stop(self) -> None:
        self._stopping.set()
        deadline = time.monotonic() + _STOP_TIMEOUT
        self._watcher.join(_STOP_TIMEOUT)
        for worker in self._workers:
            worker.stop()
        self._proxy.close()
        for worker in self._workers:
            worker.join(max(0, deadline - time.monotonic()))

    def _watch(self) -> None:
        log, seen, pause = self._workspace.log, None, 0.0
        while not self._stopping.wait(pause):
            pause = _POLL_SECONDS
            try:
                if seen is None:
                    recover_journals(log)
                counters = count_store.change_counters(log)
                if seen is None or counters.settings != seen.settings or self._lost_a_worker():
                    self._start_workers()
                if counters != seen:
                    for worker in self._workers:
                        worker.wake.set()
                seen = counters
            except LogError:  # The receiver reports it, and the queues are in the log.
                log.disconnect()

    def _lost_a_worker(self) -> bool:
        """Returns whether one has ended. Its destination may since have been added again."""
        return not all(worker.is_alive() for worker in self._workers)

    def _start_workers(self) -> None:
        running = {worker.destination.id: worker for worker in self._workers if worker.is_alive()}
        for destination in all_destinations(self._workspace):
            if destination.id not in running:
                worker = QueueWorker(self._workspace, destination, self._report, self._proxy.is_proxying)
                worker.start()
                running[destination.id] = worker
        self._workers = list(running.values())

    def _report(self, destination: Destination, outcome: ForwardOutcome) -> None:
        if self._on_forward and (attempt := outcome.attempt):
            waiting, resigned = outcome.state is ForwardState.DUE, attempt.resigning is not None
            url = _masked(attempt.url)
            self._on_forward(
                ForwardReport(outcome.delivery_id, destination.name, url, attempt.response, waiting, resigned)
            )


@lru_cache(64)
def _masked(url: str) -> str:
    return Masker().text(url)


@contextmanager
def run_forwarder(
    workspace: Workspace, on_forward: Callable[[ForwardReport], None] | None = None
) -> Iterator[Forwarder]:
    """Forwards in the background for as long as the context is open. Only the log's one receiver may.

    A forward that is cut off stays due, and is sent again at the next start.
    """
    forwarder = Forwarder(workspace, on_forward)
    forwarder.start()
    try:
        yield forwarder
    finally:
        forwarder.stop()
