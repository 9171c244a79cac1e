"""What the listener's connections share: the limits on their number, and on the memory of their bodies."""

import asyncio
from contextlib import suppress
from typing import Protocol

from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.batcher import Batcher
from hookscope.receiver.memory import release_free_memory

_FINISH_TIMEOUT = 1
_WORTH_RELEASING = 4 << 20


class Abortable(Protocol):
    def abort(self) -> None: ...


class CaptureServer:
    """Keeps track of the open connections."""

    def __init__(self, batcher: Batcher, limits: Limits) -> None:
        self.batcher, self.limits = batcher, limits
        self.stopping = False
        self.idle: dict[Abortable, None] = {}
        """The connections that may give way to a new one, the longest idle first."""
        self._open: set[Abortable] = set()
        self._large_bodies: dict[Abortable, int] = {}
        self._bytes_in_flight = 0

    def opened(self, connection: Abortable) -> None:
        self._open.add(connection)
        self.idle[connection] = None
        if len(self._open) > self.limits.connections:  # Idle strangers must not lock the vendor out.
            longest_idle = next(iter(self.idle))
            self.closed(longest_idle)
            asyncio.get_running_loop().call_soon(longest_idle.abort)

    def closed(self, connection: Abortable) -> None:
        self._open.discard(connection)
        self.idle.pop(connection, None)

    def has_room(self, connection: Abortable, body_size: int) -> bool:
        """Notes how much of a body a connection holds, and returns whether it may go on."""
        if body_size <= self.limits.small_body:
            return True
        self._bytes_in_flight += body_size - self._large_bodies.get(connection, 0)
        self._large_bodies[connection] = body_size
        return self._bytes_in_flight <= self.limits.bytes_in_flight

    def release(self, connection: Abortable) -> None:
        """Notes that a connection's request has been answered, and its body let go."""
        size = self._large_bodies.pop(connection, 0)
        self._bytes_in_flight -= size
        if size > _WORTH_RELEASING:
            release_free_memory()

    async def finish(self) -> None:
        """Gives the requests that have been read a moment to be answered, and closes every connection."""
        self.stopping = True
        with suppress(TimeoutError):
            async with asyncio.timeout(_FINISH_TIMEOUT):
                while self.batcher.busy or len(self._open) > len(self.idle):
                    await asyncio.sleep(0.01)
        for connection in list(self._open):
            connection.abort()
