"""Reads the listener's batches, and in a flood verifies the next while the last waits for the disk."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import NamedTuple

from hookscope.model.delivery import Verification
from hookscope.model.request import Arrival
from hookscope.receiver.listener.messages import WriteBatch
from hookscope.receiver.routes import Route, RouteTable

_SIGNAL_CHECK_INTERVAL = 0.25


class EarlyCheck(NamedTuple):
    """A verification that was made ahead of time. It holds only while its route is still in the table."""

    route: Route
    verification: Verification


class Work(NamedTuple):
    """A batch, with an early check for none, some or all of its arrivals."""

    batch: WriteBatch
    checks: Sequence[EarlyCheck | None] = ()


class Intake:
    """Yields each batch in turn. Its thread is used only on request, since it would delay a lone delivery."""

    def __init__(self, batches: Iterator[WriteBatch], routes: RouteTable) -> None:
        self._batches, self._routes = batches, routes
        self._requests: SimpleQueue[bool] = SimpleQueue()
        self._results: SimpleQueue[Work | None] = SimpleQueue()
        self._reading_ahead = False
        threading.Thread(target=self._serve_requests, name="read ahead", daemon=True).start()

    def read_ahead(self) -> None:
        """Starts to read and verify the next batch, for as long as the caller waits for something else."""
        if not self._reading_ahead:
            self._reading_ahead = True
            self._requests.put(True)

    def next(self) -> Work | None:
        """Waits for the next batch. Returns None once the listener has ended."""
        if not self._reading_ahead:
            batch = next(self._batches, None)
            return Work(batch) if batch else None
        self._reading_ahead = False
        while True:
            with suppress(Empty):  # On Windows a signal handler runs only between waits.
                return self._results.get(timeout=_SIGNAL_CHECK_INTERVAL)

    def close(self) -> None:
        self._requests.put(False)

    def _serve_requests(self) -> None:
        try:
            while self._requests.get():
                self._results.put(self._read_and_check())
        finally:
            self._results.put(None)

    def _read_and_check(self) -> Work | None:
        if (batch := next(self._batches, None)) is None:
            return None
        with suppress(Exception):  # The writer meets it again, and answers 503.
            return Work(batch, list(map(self._check, batch.arrivals)))
        return Work(batch)

    def _check(self, arrival: Arrival) -> EarlyCheck | None:
        route = self._routes.named_route(arrival.request)
        return route and EarlyCheck(route, route.verify(arrival))
