"""A timer that is cheap to put off, as each request does to its connection's."""

import asyncio
import time
from collections.abc import Callable


class DeadlineTimer:
    """Calls `expire` when the time that was last set has passed."""

    def __init__(self, expire: Callable[[], None]) -> None:
        self._expire: Callable[[], None] | None = expire
        self._timer: asyncio.TimerHandle | None = None
        self._due = self._timer_due = 0.0

    def set(self, seconds: float) -> None:
        self._due = time.monotonic() + seconds
        if self._timer is None or self._due < self._timer_due:
            self._start_timer(seconds)

    def cancel(self) -> None:
        """Stops the timer for good."""
        self._expire = None
        if self._timer:
            self._timer.cancel()

    def _start_timer(self, seconds: float) -> None:
        if self._timer:
            self._timer.cancel()
        self._timer, self._timer_due = asyncio.get_running_loop().call_later(seconds, self._check), self._due

    def _check(self) -> None:
        self._timer = None
        if (left := self._due - time.monotonic()) > 0.001:
            self._start_timer(left)
        elif self._expire:
            self._expire()
