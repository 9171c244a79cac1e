"""Hands arrivals to the writer in batches. No response is known before its batch is on disk."""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import Protocol

from hookscope.ipc.channel import AsyncChannel
from hookscope.model.delivery import ReplyOutcome
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.listener.messages import (
    PROXIED,
    BatchWritten,
    FromListener,
    ProxyResponse,
    ToListener,
    WriteBatch,
)

_MIN_QUEUED_BATCH = 32
_MAX_ARRIVALS = 256
_MAX_BYTES = 4 << 20


class Submitter(Protocol):
    def take_response(self, response: Response, row_id: int) -> None: ...


class Batcher:
    """Groups arrivals into batches. It sends the next while the writer is busy, to keep it from idling."""

    def __init__(self, channel: AsyncChannel[ToListener, FromListener], max_queued: int) -> None:
        self._channel, self._max_queued, self._loop = channel, max_queued, asyncio.get_running_loop()
        self._queued: dict[Submitter, Arrival] = {}
        self._outcomes: list[ReplyOutcome] = []
        self._dropped = 0
        self._sent: deque[list[Submitter]] = deque()
        self._proxied: dict[int, Submitter] = {}

    @property
    def busy(self) -> bool:
        """True while the writer has something left to write."""
        return bool(self._sent or self._queued or self._outcomes or self._dropped)

    def submit(self, submitter: Submitter, arrival: Arrival) -> None:
        """Queues an arrival. Its submitter may have only one at a time."""
        self._flush_soon()
        self._queued[submitter] = arrival
        if len(self._queued) == _MIN_QUEUED_BATCH:
            self._flush()

    def record(self, outcome: ReplyOutcome) -> None:
        """Queues a correction to a row. It is written before any arrival that is submitted later."""
        self._flush_soon()
        self._outcomes.append(outcome)

    def count_dropped(self) -> None:
        """Counts a request that gets no row."""
        self._flush_soon()
        self._dropped += 1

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
                self.record(ReplyOutcome(message.id, message.response.status, message.response.ok))
                submitter.take_response(message.response, message.id)

    def _relay_batch(self, written: BatchWritten) -> None:
        batch = self._sent.popleft()
        self._flush()  # First, so that the writer works while these are answered.
        for submitter, response, row_id in zip(batch, written.responses, written.ids, strict=True):
            if response.status == PROXIED.status:
                self._proxied[row_id] = submitter
            else:
                submitter.take_response(response, row_id)

    def _flush_soon(self) -> None:
        if not self.busy:
            self._loop.call_soon(self._flush)  # With all else that this turn of the loop reads.

    def _flush(self) -> None:
        """Sends an idle writer whatever is queued, and a busy one a further batch if that is large enough."""
        while len(self._sent) < 2 and (len(self._queued) >= _MIN_QUEUED_BATCH if self._sent else self.busy):
            batch, size = [], 0
            for submitter, arrival in self._queued.items():
                batch.append(submitter)
                size += len(arrival.request.body)
                if size > _MAX_BYTES or len(batch) == _MAX_ARRIVALS:
                    break
            self._sent.append(batch)
            self._channel.send(WriteBatch(list(map(self._queued.pop, batch)), self._outcomes, self._dropped))
            self._outcomes, self._dropped = [], 0
