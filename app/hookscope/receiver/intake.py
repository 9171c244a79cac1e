"""Gathers arrivals into batches for the writer. No response is known before its batch is on disk."""

import asyncio
from collections import deque
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Self

from hookscope.model.request import Arrival
from hookscope.receiver.pending import Pending, judge_all
from hookscope.receiver.response import Response
from hookscope.receiver.roster import Roster
from hookscope.receiver.writer import Writer
from hookscope.store.deliveries import BYTES_A_STATEMENT, ROWS_A_STATEMENT

_WORTH_A_COMMIT = 24


class Intake:
    """While a thread writes one batch, the event loop reads and judges the next, and queues it."""

    def __init__(self, writer: Writer, roster: Roster) -> None:
        self._writer, self._roster = writer, roster
        self._loop = asyncio.get_running_loop()
        self._gathered: list[Pending] = []
        self._queued: deque[Pending] = deque()
        self._unanswered = 0
        """Of those that have been queued."""
        self._disk = ThreadPoolExecutor(1, "disk")  # Its own, so that a stuck keyring cannot take its place.

    async def __aenter__(self) -> Self:
        await self._loop.run_in_executor(self._disk, self._writer.open)
        return self

    async def __aexit__(self, *error: object) -> None:
        self._gathered.clear()  # Their connections have been closed.
        await asyncio.to_thread(self._disk.shutdown)

    def submit(self, arrival: Arrival) -> asyncio.Future[Response]:
        response: asyncio.Future[Response] = self._loop.create_future()
        self._gathered.append(Pending(arrival, response))
        if len(self._gathered) == _WORTH_A_COMMIT:
            self._hand_over()
        elif len(self._gathered) == 1 and not self._unanswered:
            self._loop.call_soon(self._keep_the_writer_busy)  # After all that this turn of the loop has read.
        return response

    def _keep_the_writer_busy(self) -> None:
        if self._gathered and not self._unanswered:
            self._hand_over()

    def _hand_over(self) -> None:
        batch, self._gathered = self._gathered, []
        with suppress(Exception):  # The writer judges what is left, and reports a failure.
            judge_all(batch, self._roster.routes)
        self._unanswered += len(batch)
        self._queued += batch
        self._disk.submit(self._write_queued)

    def _write_queued(self) -> None:
        """On the writer's thread. Batches that have piled up behind a slow disk share a commit."""
        while self._queued:
            batch = [self._queued.popleft()]
            size = len(batch[0].arrival.request.body)
            while self._queued and len(batch) < ROWS_A_STATEMENT and size < BYTES_A_STATEMENT:
                batch.append(self._queued.popleft())
                size += len(batch[-1].arrival.request.body)
            self._loop.call_soon_threadsafe(self._respond, batch, self._writer.write(batch))

    def _respond(self, batch: list[Pending], responses: list[Response]) -> None:
        self._unanswered -= len(batch)
        self._keep_the_writer_busy()
        for each, response in zip(batch, responses, strict=True):
            if not each.response.done():
                each.response.set_result(response)
