"""Verifies the plain deliveries of a stream and puts them on disk, so that they need not wait for the log."""

import os
import pickle
import sqlite3
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from msgspec import Struct, field

from hookscope.model.delivery import ReplyOutcome
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.send_attempt import FORWARD_HEADER
from hookscope.model.verdict import Verdict
from hookscope.receiver.limits import Limits
from hookscope.receiver.route import Routes
from hookscope.store.spool import Parcel, Spool, Spooled, encode_parcel

MAX_PARCEL = 64
"""The most deliveries in a parcel, which bounds how far one can take the spool over its limit."""
_MAX_BATCH_BYTES = 768 << 10
_REST_SECONDS = 5


class Receipt(Struct):
    """Stands for the rows of a parcel, whose deliveries are answered before they have any."""

    content: bytes
    """The encoded parcel, until it is handed to the writer."""
    size: int
    responses: list[Response]
    first_id: int = 0
    hung_up: set[int] = set()
    """The places of those whose senders never got their responses, until the writer is told."""
    written_at: float = field(default_factory=time.perf_counter)

    def hand_over(self) -> tuple[bytes, set[int]]:
        handed, self.content, self.hung_up = (self.content, self.hung_up), b"", set()
        return handed

    def corrections(self) -> list[ReplyOutcome]:
        """Hands over the hang-ups that were noticed later, once the rows have ids."""
        if not self.first_id:
            return []
        places, self.hung_up = self.hung_up, set()
        return [ReplyOutcome(self.first_id + each, self.responses[each].status, False) for each in places]


class Spooler:
    """Holds the spool, for at least as long as the log lacks any of its deliveries."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self.unlogged: deque[Receipt] = deque()
        self.unsent: deque[Receipt] = deque()
        """The newest of those, which have not been handed to the writer."""
        self.draining = False
        """Someone waits for the spool to go, so it takes nothing more."""
        self.written_at = 0.0
        """When the last parcel was written, on `time.perf_counter`."""
        self._spool, self._limits = Spool(folder), limits
        self._name, self._number, self._unlogged_bytes = "", 0, 0
        self._resting_until = 0.0
        self._permit: bytes | None = None
        self._routes: Routes | None = None
        self._declined: Arrival | None = None
        """The arrival at which `take` last stopped, so that it is not verified anew at each turn."""

    @property
    def awaits_log(self) -> bool:
        """True while it will take more deliveries, but only once the log has caught up."""
        full = self._unlogged_bytes >= self._limits.spooled_bytes
        return self._routes is not None and (full or self.draining)

    def look_for_drain_mark(self) -> None:
        self.draining = os.access(self._spool.drain_mark, os.F_OK)

    def set_permit(self, permit: bytes | None) -> None:
        """Takes the routes by which it may answer from now on, or None to stop it."""
        if permit and time.monotonic() < self._resting_until:
            permit = None
        if permit != self._permit:
            self._permit, self._routes = permit, pickle.loads(permit) if permit else None
        self._declined = None

    def take(self, arrivals: Iterable[Arrival]) -> Receipt | None:
        """Spools the first arrivals as a parcel, up to one that only the writer can answer."""
        if (routes := self._routes) is None or self.awaits_log:
            return None
        taken = []
        for arrival in islice(arrivals, MAX_PARCEL):
            if arrival is self._declined or (spooled := self._verified(routes, arrival)) is None:
                self._declined = arrival
                break
            taken.append(spooled)
        try:
            return self._write(taken, routes) if taken else None
        except Exception:  # Such as a full disk. The log may still take them, or else the writer says why.
            self._resting_until = time.monotonic() + _REST_SECONDS
            self.set_permit(None)
            if not self.unlogged:
                self.close()
            return None

    def hand_over(self) -> list[tuple[bytes, set[int]]]:
        """Returns the oldest unsent parcels, up to a size that bounds the writer's memory."""
        parcels, size = [], 0
        while self.unsent and size < _MAX_BATCH_BYTES:
            size += self.unsent[0].size
            parcels.append(self.unsent.popleft().hand_over())
        return parcels

    def logged(self, first_ids: Iterable[int]) -> list[ReplyOutcome]:
        """Takes the first id of each of the oldest parcels. Returns the corrections that waited for those."""
        corrections = []
        for first_id in first_ids:
            receipt = self.unlogged.popleft()
            receipt.first_id = first_id
            self._unlogged_bytes -= receipt.size
            corrections += receipt.corrections()
        return corrections

    def close(self) -> None:
        """Removes the spool, or leaves it to be recovered if the log still lacks any of it."""
        with suppress(OSError, sqlite3.Error):  # Recovery removes it then.
            self._spool.close(remove=not self.unlogged)
        if self.draining:  # Whoever asked may have changed the settings.
            self.draining = False
            self.set_permit(None)

    def _verified(self, routes: Routes, arrival: Arrival) -> Spooled | None:
        """Returns an arrival as the spool is to hold it, or None if it is left to the writer."""
        request = arrival.request
        if len(request.body) > self._limits.spooled_body or (route := routes.named_by(request)) is None:
            return None
        if request.header(FORWARD_HEADER.lower()):  # Its forwarder looks in the log to see if it came back.
            return None
        try:
            verification = route.verify(arrival)
            if verification.verdict is not Verdict.VERIFIED or verification.envelope.handshake:
                return None
            logged = routes.as_logged(route, arrival, authentic=True)
            if logged.withheld or routes.secret_search.spans(request) != []:
                return None
        except Exception:  # The writer meets it again, and answers 503.
            return None
        return Spooled(route.source.name, logged, verification)

    def _write(self, deliveries: list[Spooled], routes: Routes) -> Receipt:
        if not self._spool.is_open:
            self._spool.open(new=True)
            self._name, self._number = os.urandom(8).hex(), 0
        number, searched_for = self._number + 1, routes.secret_search.secret_ids
        content = encode_parcel(Parcel(self._name, number, deliveries, searched_for))
        self._spool.add(number, content, logged=self._number - len(self.unlogged))
        receipt = Receipt(content, len(content), [each.verification.response for each in deliveries])
        self.unsent.append(receipt)
        self.unlogged.append(receipt)
        self._number, self.written_at = number, receipt.written_at
        self._unlogged_bytes += len(content)
        return receipt
