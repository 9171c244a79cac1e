"""Hands arrivals to the writer in batches. No response is known before its batch is on disk."""

import asyncio
from collections import deque
from collections.abc import Callable

from hookscope.ipc.channel import AsyncChannel
from hookscope.model.delivery import ReplyOutcome
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.receiver.listener.messages import (
    PROXIED,
    FromListener,
    ProxyResponse,
    StopListening,
    ToListener,
    WriteBatch,
)

PendingResponse = asyncio.Future[Response]

_MIN_QUEUED_BATCH = 32
_MAX_ARRIVALS = 256
_MAX_BYTES = 4 << 20


class Batcher:
    """Groups arrivals into batches. It sends the next while the writer is busy, to keep it from idling."""

    def __init__(self, channel: AsyncChannel[ToListener, FromListener]) -> None:
        self._channel, self._loop = channel, asyncio.get_running_loop()
        self.gathered: dict[PendingResponse, Arrival] = {}
        self._sent: deque[list[PendingResponse]] = deque()
        self._proxied: dict[int, PendingResponse] = {}

    def submit(self, arrival: Arrival) -> PendingResponse:
        """Queues an arrival, and returns the future of its response."""
        pending: PendingResponse = self._loop.create_future()
        self.gathered[pending] = arrival
        if len(self.gathered) == _MIN_QUEUED_BATCH:
            self._flush()
        elif len(self.gathered) == 1 and not self._sent:
            self._loop.call_soon(self._flush)  # With all else that this turn of the loop reads.
        return pending

    def withdraw(self, pending: PendingResponse) -> None:
        """Drops an arrival, unless it has been sent to the writer already."""
        if self.gathered.pop(pending, None):
            pending.cancel()

    async def relay_responses(self, on_stop: Callable[[], None]) -> None:
        """Resolves pending responses until the writer is gone. Calls `on_stop` if it asks for a stop."""
        async for message in self._channel:
            if isinstance(message, StopListening):
                on_stop()
                continue
            if isinstance(message, ProxyResponse):
                if (waiting := self._proxied.pop(message.id, None)) and not waiting.done():
                    waiting.set_result(response := message.response)
                    self._sent.append([])
                    self._channel.send(
                        WriteBatch([], [ReplyOutcome(message.id, response.status, response.ok)])
                    )
                continue
            for pending, response, row in zip(
                self._sent.popleft(), message.responses, message.ids, strict=True
            ):
                if response == PROXIED:
                    self._proxied[row] = pending
                elif not pending.done():
                    pending.set_result(response)
            self._flush()

    def _flush(self) -> None:
        """Sends an idle writer whatever is queued, and a busy one a further batch if that is large enough."""
        while len(self._sent) < 2 and len(self.gathered) >= (_MIN_QUEUED_BATCH if self._sent else 1):
            batch, size = [], 0
            for pending, arrival in self.gathered.items():
                batch.append(pending)
                size += len(arrival.request.body)
                if size > _MAX_BYTES or len(batch) == _MAX_ARRIVALS:
                    break
            self._sent.append(batch)
            self._channel.send(WriteBatch(list(map(self.gathered.pop, batch))))
