"""Keeps a view current as the log changes, with all reading done off the window's thread."""

import time
from collections.abc import Callable
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, QTimer

from hookscope.gui.jobs import Failed, LatestJob
from hookscope.gui.session import Session
from hookscope.model.progress import Progress

T = TypeVar("T")

_CLOCK_MS = 5000
_LONGEST_REST_MS = 1500
_IDLE_REST = 20
"""While the log is unchanged, runs are at least this many times their own length apart."""


class Feed(QObject, Generic[T]):
    """Runs the work that `plan` returns whenever the log changes, and now and then as time passes.

    After each run it rests `rest` times as long as that took, which leaves the receiver room.
    """

    def __init__(
        self,
        parent: QObject,
        session: Session,
        plan: Callable[[], Callable[[Progress], T]],
        then: Callable[[T], object],
        failed: Failed,
        rest: int,
    ) -> None:
        super().__init__(parent)
        self.paused = False
        """What it feeds is out of sight."""
        self.held = False
        """More urgent work is under way."""
        self._plan, self._then, self._failed, self._rest = plan, then, failed, rest
        self._job, self._wanted = LatestJob(session.jobs, self), False
        self._resting = QTimer(self, singleShot=True)
        self._resting.timeout.connect(self._run_if_wanted)
        self._clock = QTimer(self)  # A document becomes unfinished with no delivery at all.
        self._clock.timeout.connect(self.refresh)
        self._clock.start(_CLOCK_MS)
        session.changed.connect(self.refresh)

    def refresh(self) -> None:
        """Runs again once the present run, and the rest after it, are over."""
        self._wanted = True
        self._run_if_wanted()

    def restart(self) -> None:
        """Drops the present run, and runs again at once."""
        self._job.cancel()
        self._resting.stop()
        self.refresh()

    def _run_if_wanted(self) -> None:
        if self.paused or self.held or not self._wanted or self._job.busy or self._resting.isActive():
            return
        self._wanted, started = False, time.monotonic()

        def show(result: T) -> None:
            took = int((time.monotonic() - started) * 1000)
            self._resting.start(min(_LONGEST_REST_MS, took * self._rest))
            self._clock.start(max(_CLOCK_MS, took * _IDLE_REST))
            self._then(result)

        self._job.run(self._plan(), show, failed=self._failed)
