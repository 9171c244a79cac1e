"""Tells a stream of deliveries from those that come one by one."""

import time

_STREAM, _MAX_SCORE = 16, 48


class Pace:
    """Keeps a score. Each arrival adds one, and each pause of `gap` seconds takes one away."""

    def __init__(self, gap: float) -> None:
        self._gap, self._score, self._last_event = gap, 0.0, time.perf_counter()

    @property
    def is_stream(self) -> bool:
        return self._score >= _STREAM

    def arrived(self) -> None:
        now = time.perf_counter()
        score = self._score + 1 - (now - self._last_event) / self._gap
        self._score, self._last_event = 0 if score < 0 else min(score, _MAX_SCORE), now

    def answered(self) -> None:
        """Notes a response. The time that a sender waited for it is no pause of the sender's."""
        self._last_event = time.perf_counter()
