"""Lets the writer give way to the listener, while it logs deliveries that are answered already."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from hookscope.store.database import Log

_SQL_STEPS = 1000
_LONG_TURN, _MAX_LONG_TURNS = 0.001, 0.005
"""In seconds. A turn this long went to some other program, to which the writer must not lose many."""


@contextmanager
def giving_way(log: Log, *, wanted: bool) -> Iterator[Callable[[], None]]:
    """Offers this thread's core to others during the statements inside. Yields a function that does so too.

    With few cores, Linux wakes the writer on the listener's, and senders would wait for the whole batch.
    """
    if sys.platform != "linux" or not wanted:
        yield lambda: None
        return
    lost = 0.0

    def give_way() -> None:
        nonlocal lost
        if lost < _MAX_LONG_TURNS:
            started = time.perf_counter()
            os.sched_yield()
            if (turn := time.perf_counter() - started) > _LONG_TURN:
                lost += turn

    with log.calling(give_way, _SQL_STEPS):
        yield give_way
