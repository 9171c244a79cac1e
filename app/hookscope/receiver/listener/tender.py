"""Decides when the spool's parcels go to the writer, and when the spool can go."""

import asyncio
import time
from collections.abc import Callable

from hookscope.receiver.listener.spooler import Spooler

_GATHER_SECONDS, _GATHER_PARCELS = 0.045, 80
"""Parcels gather to share a commit to the log. A flood's are few and large, and gain most by waiting."""
_PAUSE_SECONDS = 0.002
_LOOK_SECONDS, _DRAIN_SECONDS = 0.012, 0.005
_RETRY_SECONDS = 1
_LINGER_SECONDS = 1
"""How long an idle spool is kept, so that bursts do not each make a new one."""


class SpoolTender:
    """Looks at the spool now and then, for as long as there is one."""

    def __init__(self, spooler: Spooler, advance: Callable[[], None], is_writing: Callable[[], bool]) -> None:
        """`advance` sends the writer a batch if one is due. `is_writing` tells whether it has one."""
        self.parcels_due = False
        self._spooler, self._advance, self._is_writing = spooler, advance, is_writing
        self._task: asyncio.Task[None] | None = None

    def start(self) -> None:
        if self._task is None:
            self._task = asyncio.create_task(self._tend())

    async def _tend(self) -> None:
        spooler, retry_at = self._spooler, 0.0
        while spooler.unlogged or not (spooler.draining or self._has_paused(_LINGER_SECONDS)):
            await asyncio.sleep(_DRAIN_SECONDS if spooler.draining else _LOOK_SECONDS)
            spooler.look_for_drain_mark()
            # Parcels that were sent and answered, and are still not logged, are tried with an empty batch.
            failed = len(spooler.unlogged) > len(spooler.unsent) and not self._is_writing()
            if self._has_gathered() or (failed and time.perf_counter() > retry_at):
                self.parcels_due, retry_at = True, time.perf_counter() + _RETRY_SECONDS
                self._advance()
        spooler.close()
        self._task = None
        self._advance()

    def _has_gathered(self) -> bool:
        """Returns whether the unsent parcels have waited long enough, or no more are about to join them."""
        if not (unsent := self._spooler.unsent):
            return False
        waited = time.perf_counter() - unsent[0].written_at
        return waited >= _GATHER_SECONDS or len(unsent) >= _GATHER_PARCELS or self._has_paused(_PAUSE_SECONDS)

    def _has_paused(self, seconds: float) -> bool:
        return time.perf_counter() - self._spooler.written_at >= seconds
