"""Lets another thread use the time for which the writer waits for the disk."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, Self, TypeVar

from hookscope.errors import Cancelled

T = TypeVar("T")


class Commit:
    """A commit that is under way. The writer enters it around its transaction."""

    def __init__(self) -> None:
        self._succeeded: bool | None = None
        self._lock = threading.Lock()
        self._steps: list[tuple[Callable[[], Any], Future[Any]]] = []

    @property
    def is_running(self) -> bool:
        return self._succeeded is None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, failure: type[BaseException] | None, *_details: object) -> None:
        with self._lock:
            self._succeeded = failure is None
        for step, outcome in self._steps:
            self._run(step, outcome)

    def then(self, step: Callable[[], T]) -> T:
        """Returns what `step` does once the rows are on disk, or raises `Cancelled` if they never are.

        The writer runs it, which saves waking this thread first. Senders wait meanwhile, so it must be brief.
        """
        outcome: Future[T] = Future()
        with self._lock:
            if waits := self.is_running:
                self._steps.append((step, outcome))
        if not waits:
            self._run(step, outcome)
        return outcome.result()

    def wait(self) -> None:
        """Returns once the rows are on disk, or raises `Cancelled` if they never are."""
        self.then(lambda: None)

    def _run(self, step: Callable[[], T], outcome: Future[T]) -> None:
        try:
            if not self._succeeded:
                raise Cancelled
            outcome.set_result(step())
        except Exception as error:
            outcome.set_exception(error)
