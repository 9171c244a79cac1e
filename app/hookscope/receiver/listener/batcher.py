"""Hands arrivals to the writer in batches. No response is known before its batch is on disk."""

import asyncio
from collections import deque
from contextlib import suppress

import msgspec

from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.receiver.ipc import LENGTH, framed

PendingResponse = asyncio.Future[Response]

_WORTH_A_COMMIT = 32
_MAX_ARRIVALS = 256
_MAX_BYTES = 4 << 20

_decode = msgspec.msgpack.Decoder(list[Response]).decode


class Batcher:
    """While the writer works on one batch the next is sent, so that it never waits for this process."""

    def __init__(self, link: asyncio.StreamWriter) -> None:
        self._link, self._loop = link, asyncio.get_running_loop()
        self.gathered: dict[PendingResponse, Arrival] = {}
        self._sent: deque[list[PendingResponse]] = deque()

    def submit(self, arrival: Arrival) -> PendingResponse:
        pending: PendingResponse = self._loop.create_future()
        self.gathered[pending] = arrival
        if len(self.gathered) == _WORTH_A_COMMIT:
            self._flush()
        elif len(self.gathered) == 1 and not self._sent:
            self._loop.call_soon(self._flush)  # With all else that this turn of the loop reads.
        return pending

    def withdraw(self, pending: PendingResponse) -> None:
        if self.gathered.pop(pending, None):
            pending.cancel()

    async def relay_responses(self, link: asyncio.StreamReader) -> None:
        """Until the writer is gone."""
        with suppress(EOFError, ConnectionError):
            while True:
                (size,) = LENGTH.unpack(await link.readexactly(LENGTH.size))
                responses = _decode(await link.readexactly(size))
                for pending, response in zip(self._sent.popleft(), responses, strict=True):
                    if not pending.done():
                        pending.set_result(response)
                self._flush()

    def _flush(self) -> None:
        """An idle writer gets whatever there is. A busy one gets one batch more, if it is worth a commit."""
        while len(self._sent) < 2 and len(self.gathered) >= (_WORTH_A_COMMIT if self._sent else 1):
            batch, size = [], 0
            for pending, arrival in self.gathered.items():
                batch.append(pending)
                size += len(arrival.request.body)
                if size > _MAX_BYTES or len(batch) == _MAX_ARRIVALS:
                    break
            self._sent.append(batch)
            self._link.write(framed(list(map(self.gathered.pop, batch))))
