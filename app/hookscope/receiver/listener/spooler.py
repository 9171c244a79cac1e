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

from msgspec import Struct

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
_MAX_BATCH_BYTES = 1 << 20
_REST_SECONDS = 5


class Receipt(Struct):
    """Stands for the rows of a parcel, whose deliveries are answered before they have any."""

    responses: list[Response]
    size: int
    first_id: int = 0
    hung_up: set[int] = set()
    """The places of those whose senders never got their responses."""

    def corrections(self) -> list[ReplyOutcome]:
        """Hands over the hang-ups, once the rows have ids."""
        if not self.first_id:
            return []
        places, self.hung_up = self.hung_up, set()
        return [ReplyOutcome(self.first_id + each, self.responses[each].status, False) for each in places]


class Spooler:
    """Holds the spool, for as long as the log lacks any of its deliveries."""

    def __init__(self, folder: Path, limits: Limits) -> None:
        self.unsent: deque[bytes] = deque()
        """The encoded parcels that have not been handed to the writer."""
        self.unlogged: deque[Receipt] = deque()
        self._spool, self._limits = Spool(folder), limits
        self._name, self._number, self._unlogged_bytes = "", 0, 0
        self._resting_until = 0.0
        self._permit: bytes | None = None
        self._routes: Routes | None = None
        self._declined: Arrival | None = None

    @property
    def awaits_room(self) -> bool:
        """True while it would take more deliveries, were the log not so far behind."""
        return self._routes is not None and self._unlogged_bytes >= self._limits.spooled_bytes

    def permit(self, permit: bytes | None) -> None:
        """Takes the routes by which it may answer from now on, or None to stop it."""
        if permit and time.monotonic() < self._resting_until:
            permit = None
        if permit != self._permit:
            self._permit, self._routes = permit, pickle.loads(permit) if permit else None
        self._declined = None

    def take(self, arrivals: Iterable[Arrival]) -> Receipt | None:
        """Spools the first arrivals as a parcel, up to one that only the writer can answer."""
        if (routes := self._routes) is None or self.awaits_room:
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
            self.permit(None)
            if not self.unlogged:
                self.close()
            return None

    def hand_over(self) -> list[bytes]:
        """Returns the oldest unsent parcels, up to a size that bounds the writer's memory."""
        parcels, size = [], 0
        while self.unsent and size < _MAX_BATCH_BYTES:
            parcels.append(self.unsent.popleft())
            size += len(parcels[-1])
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
        content = encode_parcel(Parcel(self._name, number, deliveries, routes.number, searched_for))
        self._spool.add(number, content, logged=self._number - len(self.unlogged))
        receipt = Receipt([each.verification.response for each in deliveries], len(content))
        self.unsent.append(content)
        self.unlogged.append(receipt)
        self._number = number
        self._unlogged_bytes += len(content)
        return receipt
