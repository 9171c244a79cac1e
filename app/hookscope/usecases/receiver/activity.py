"""Follows what a receiver does, for a reader that may be slow, and that must never hold the receiver up."""

import threading
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from hookscope.model.delivery import Delivery
from hookscope.model.forward_report import ForwardReport
from hookscope.model.verdict import Verdict
from hookscope.receiver.observer import Committed, Observer
from hookscope.store import deliveries
from hookscope.store.errors import LogError
from hookscope.usecases.workspace import Workspace

_PERIOD = 1.0
_GATHER = 0.05
"""The pause before each look, which spares the receiver a switch of threads for every delivery."""


class FloodSummary(Struct):
    """Counts what happened too fast to be listed."""

    verdicts: Counter[Verdict]
    forwards: int = 0
    forwards_not_accepted: int = 0

    @property
    def total(self) -> int:
        return self.verdicts.total() + self.forwards


class ActivityFeed(Observer):
    """Lists deliveries and forwards, up to a number each second. Above that it only counts them."""

    def __init__(self, workspace: Workspace, per_second: int) -> None:
        self._log, self._per_second = workspace.log, per_second
        self._lock, self._news, self._closed = threading.Lock(), threading.Event(), False
        self._listed: list[int | ForwardReport] = []
        self._summary = FloodSummary(Counter())
        self._allowance = per_second
        """How many more may be listed. Only the reader renews it, so one that is stuck costs no memory."""

    def committed(self, deliveries: Sequence[Committed]) -> None:
        with self._lock:
            listed = deliveries[: self._allowance]
            self._allowance -= len(listed)
            self._listed += [each.id for each in listed]
            self._summary.verdicts.update([each.verification.verdict for each in deliveries[len(listed) :]])
        self._news.set()

    def forwarded(self, report: ForwardReport) -> None:
        """Takes the report of a forward, from any thread."""
        with self._lock:
            if self._allowance:
                self._allowance -= 1
                self._listed.append(report)
            else:
                self._summary.forwards += 1
                self._summary.forwards_not_accepted += not report.response.ok
        self._news.set()

    def close(self) -> None:
        """Ends the iteration, after all that has happened so far."""
        self._closed = True
        self._news.set()

    def __iter__(self) -> Iterator[Delivery | ForwardReport | FloodSummary]:
        closed, renew_at = False, time.monotonic() + _PERIOD
        while not closed:
            if self._news.wait(_PERIOD if self._allowance < self._per_second else None):
                time.sleep(_GATHER)
            self._news.clear()
            closed, summary = self._closed, None
            with self._lock:
                listed, self._listed = self._listed, []
                if closed or time.monotonic() >= renew_at:
                    summary, self._summary = self._summary, FloodSummary(Counter())
                    self._allowance = self._per_second if summary.total < self._per_second else 0
                    renew_at = time.monotonic() + _PERIOD
            yield from self._loaded(listed)
            if summary and summary.total:
                yield summary

    def _loaded(self, listed: list[int | ForwardReport]) -> Iterator[Delivery | ForwardReport]:
        ids, found = [each for each in listed if isinstance(each, int)], {}
        with suppress(LogError):  # The receiver reports it.
            found = {delivery.id: delivery for delivery in deliveries.stream(self._log, ids)}
        for each in listed:
            # A quick handler may have answered before this observer was told of the delivery.
            if delivery := found.pop(each if isinstance(each, int) else each.delivery_id, None):
                yield delivery
            if not isinstance(each, int):
                yield each
