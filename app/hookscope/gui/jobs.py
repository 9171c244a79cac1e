"""Work off the window's thread. Results and failures come back on it."""

import logging
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from hookscope.errors import Cancelled, HookscopeError
from hookscope.i18n import _
from hookscope.model.progress import Progress

T = TypeVar("T")
Failed = Callable[[HookscopeError], object]


class Job:
    """A handle on background work, which holds its progress and can cancel it."""

    def __init__(self, label: str | None) -> None:
        self.label = label
        """A job with a label shows in the status bar, with its progress and a way to cancel it."""
        self.done = self.total = 0
        self.cancelled = self.finished = False

    def cancel(self) -> None:
        self.cancelled = True

    def progress(self, done: int, total: int) -> None:
        if self.cancelled:
            raise Cancelled
        self.done, self.total = done, total


class Jobs(QObject):
    """Runs work on a thread pool, and calls back on the window's thread."""

    failed = Signal(object)
    """A `HookscopeError` that the job's starter did not ask to handle."""
    labelled_job_started = Signal()
    _posted = Signal(object)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._closed = False
        self._threads = ThreadPoolExecutor(32, "job")
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def run(
        self,
        work: Callable[[Progress], T],
        then: Callable[[T], object] | None = None,
        *,
        failed: Failed | None = None,
        always: Callable[[], object] | None = None,
        owner: QObject | None = None,
        label: str | None = None,
    ) -> Job:
        """Runs `work` in the background, and passes its result to `then` or its error to `failed`.

        `always` is called first in either case. `then` and `failed` are skipped once the job is cancelled,
        and all three once `owner` is deleted.
        """
        job = Job(label)

        def finish(callback: Callable[[Any], object] | None, outcome: object) -> None:
            job.finished = True
            self.running.remove(job)
            if owner is None or isValid(owner):
                if always:
                    always()
                if callback and not job.cancelled:
                    callback(outcome)

        def attempt() -> None:
            callback: Callable[[Any], object] | None = failed or self.failed.emit
            outcome: object
            try:
                outcome, callback = work(job.progress), then
            except Cancelled:
                outcome = callback = None
            except HookscopeError as error:
                outcome = error
            except Exception as error:
                logging.getLogger(__name__).exception("A job failed")
                fault = _("Hookscope met a fault of its own ({kind}). Its terminal output has the details.")
                outcome = HookscopeError(fault.format(kind=type(error).__name__))
            self.post(lambda: finish(callback, outcome))

        if not self._closed:
            self.running.append(job)
            self._threads.submit(attempt)
        if label:
            self.labelled_job_started.emit()
        return job

    def post(self, call: Callable[[], object], owner: QObject | None = None) -> None:
        """Queues a call on the window's thread. Any thread may use it."""
        if not self._closed:
            self._posted.emit(lambda: (owner is None or isValid(owner)) and call())

    def close(self, *, wait: bool = False) -> None:
        self._closed = True
        for job in self.running:
            job.cancel()
        self._threads.shutdown(wait)

    def _call(self, call: Callable[[], object]) -> None:
        if not self._closed:
            call()


class LatestJob:
    """Runs one job at a time, and cancels it when a newer one starts."""

    def __init__(self, jobs: Jobs, owner: QObject) -> None:
        self._jobs, self._owner = jobs, owner
        self._job: Job | None = None

    @property
    def busy(self) -> bool:
        return self._job is not None and not self._job.finished

    def run(
        self,
        work: Callable[[Progress], T],
        then: Callable[[T], object],
        *,
        failed: Failed | None = None,
        always: Callable[[], object] | None = None,
        stopped: Callable[[], object] | None = None,
        label: str | None = None,
    ) -> None:
        """Cancels the current job, and starts `work` as `Jobs.run` does.

        `stopped` is called if the user cancels the job, but not if a newer one replaces it.
        """

        def finish() -> None:
            if always:
                always()
            if stopped and job.cancelled and job is self._job:
                stopped()

        self.cancel()
        job = self._job = self._jobs.run(
            work, then, failed=failed, always=finish, owner=self._owner, label=label
        )

    def cancel(self) -> None:
        if self._job:
            self._job.cancel()
            self._job = None
