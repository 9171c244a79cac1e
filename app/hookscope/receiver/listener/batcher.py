"""Hands arrivals to the writer in batches. None is answered before it is on disk."""

import asyncio
from collections import deque
from collections.abc import Callable
from itertools import islice
from typing import Protocol

from hookscope.ipc.channel import AsyncChannel
from hookscope.model.delivery import ReplyOutcome
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.messages import (
    PROXIED,
    BatchWritten,
    FromListener,
    ProxyResponse,
    ToListener,
    WriteBatch,
)
from hookscope.receiver.listener.pace import Pace
from hookscope.receiver.listener.spooler import MAX_PARCEL, Receipt, Spooler
from hookscope.receiver.listener.tender import SpoolTender

_MIN_QUEUED_BATCH = 32
_MAX_ARRIVALS = 256
_MAX_BYTES = 4 << 20
_MAX_TURNS_TO_ACCEPT, _MAX_TURNS_TO_FILL = 64, 3

Row = int | tuple[Receipt, int]
"""A row's id, 0 for a request that has none, or a spooled delivery's receipt and place."""


class Submitter(Protocol):
    def take_response(self, response: Response, row: Row) -> None: ...


class Batcher:
    """Groups arrivals into batches. It sends the next while the writer is busy, to keep it from idling.

    In a stream, the oldest arrivals are first offered to the spooler. Those that it takes are answered at
    once, and go to the writer in a later batch.
    """

    def __init__(
        self, channel: AsyncChannel[ToListener, FromListener], spooler: Spooler, limits: Limits
    ) -> None:
        self._channel, self._loop = channel, asyncio.get_running_loop()
        self._spooler, self._pace, self._max_queued = spooler, Pace(limits.stream_gap), limits.connections
        self._queued: dict[Submitter, Arrival] = {}
        self._outcomes: list[ReplyOutcome] = []
        self._dropped = 0
        self._sent: deque[list[Submitter]] = deque()
        self._proxied: dict[int, Submitter] = {}
        self._advancing_soon = self._has_accepted = False
        self._tender = SpoolTender(spooler, self._advance, lambda: bool(self._sent))

    @property
    def busy(self) -> bool:
        """True while the writer has something left to write."""
        return bool(self._sent or self._queued or self._outcomes or self._dropped or self._spooler.unlogged)

    def submit(self, submitter: Submitter, arrival: Arrival) -> None:
        """Queues an arrival. Its submitter may have only one at a time."""
        self._pace.arrived()
        self._queued[submitter] = arrival
        self._advance_soon()

    def note_connection(self) -> None:
        self._has_accepted = True

    def record_hang_up(self, row: Row, status: int | None) -> None:
        """Corrects a row whose sender never got its response."""
        if isinstance(row, tuple):
            receipt, place = row
            receipt.hung_up.add(place)
            self._record(*receipt.corrections())
        elif row:
            self._record(ReplyOutcome(row, status, answered=False))

    def count_dropped(self) -> None:
        """Counts a request that gets no row."""
        self._dropped += 1
        self._advance_soon()

    def shed(self, departed: Submitter) -> None:
        """Drops the arrival of a client that has gone, if too many are queued.

        The limit on connections does not hold back clients that send and hang up.
        """
        if len(self._queued) > self._max_queued and departed in self._queued:
            del self._queued[departed]
            self.count_dropped()
            self._loop.call_soon(departed.take_response, Response(TRY_AGAIN), 0)

    async def relay_responses(self, on_stop: Callable[[], None]) -> None:
        """Passes responses on until the writer is gone. Calls `on_stop` if it asks for a stop."""
        async for message in self._channel:
            if isinstance(message, BatchWritten):
                self._relay_batch(message)
            elif not isinstance(message, ProxyResponse):
                on_stop()
            elif submitter := self._proxied.pop(message.id, None):
                self._record(ReplyOutcome(message.id, message.response.status, message.response.ok))
                submitter.take_response(message.response, message.id)

    def _record(self, *outcomes: ReplyOutcome) -> None:
        self._outcomes += outcomes
        self._advance_soon()

    def _relay_batch(self, written: BatchWritten) -> None:
        batch = self._sent.popleft()
        self._outcomes += self._spooler.logged(written.parcel_ids)
        self._spooler.set_permit(written.permit)
        self._advance()  # First, so that the writer works while these are answered.
        if batch:
            self._pace.answered()
        for submitter, response, row_id in zip(batch, written.responses, written.ids, strict=True):
            if response.status == PROXIED.status:
                self._proxied[row_id] = submitter
            else:
                submitter.take_response(response, row_id)

    def _advance_soon(self) -> None:
        if not self._advancing_soon:
            self._advancing_soon = True
            self._loop.call_soon(self._gather)  # With all else that this turn of the loop reads.

    def _gather(self, turns: int = 0) -> None:
        """Lets further turns of the loop pass, while they are likely to add to the same commit.

        The loop accepts one connection a turn, so a commit in each turn would also keep the rest waiting.
        """
        accepting, self._has_accepted = self._has_accepted, False
        filling = 1 < len(self._queued) < MAX_PARCEL
        if (accepting and turns < _MAX_TURNS_TO_ACCEPT) or (filling and turns < _MAX_TURNS_TO_FILL):
            self._loop.call_soon(self._gather, turns + 1)
        else:
            self._advancing_soon = False
            self._advance()

    def _advance(self) -> None:
        """Spools what can be spooled, sends the writer what is worth a batch, and answers the spooled."""
        if not self._pace.is_stream:
            self._spooler.set_permit(None)
        receipt = self._spooler.take(self._queued.values())
        spooled = list(islice(self._queued, len(receipt.responses))) if receipt else []
        for submitter in spooled:
            del self._queued[submitter]
        if more_to_spool := len(spooled) == MAX_PARCEL:
            self._advance_soon()
        waiting = {} if more_to_spool or self._spooler.awaits_log else self._queued
        while self._has_batch(len(waiting)):
            self._send_batch(waiting)
        if receipt:
            self._pace.answered()
            for place, submitter in enumerate(spooled):
                submitter.take_response(receipt.responses[place], (receipt, place))
            self._tender.start()

    def _has_batch(self, waiting: int) -> bool:
        """An idle writer gets whatever waits for it, and a busy one a further batch if that is large."""
        if self._sent:
            return len(self._sent) == 1 and (waiting >= _MIN_QUEUED_BATCH or self._tender.parcels_due)
        return bool(waiting or self._outcomes or self._dropped or self._tender.parcels_due)

    def _send_batch(self, waiting: dict[Submitter, Arrival]) -> None:
        parcels, batch, size = self._spooler.hand_over(), [], 0
        self._tender.parcels_due = more_parcels = bool(self._spooler.unsent)
        # Senders that share one batch come back together. Halves keep both processes at work.
        most = min(_MAX_ARRIVALS, max(_MIN_QUEUED_BATCH, len(waiting) // 2))
        for submitter, arrival in () if more_parcels else waiting.items():  # Nothing overtakes a parcel.
            batch.append(submitter)
            size += len(arrival.request.body)
            if size > _MAX_BYTES or len(batch) == most:
                break
        self._sent.append(batch)
        arrivals = list(map(waiting.pop, batch))
        self._channel.send(WriteBatch(arrivals, self._outcomes, self._dropped, parcels, self._pace.is_stream))
        self._outcomes, self._dropped = [], 0
