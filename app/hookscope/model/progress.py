"""How a long job reports to whoever started it."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the work done and the total. It raises `Cancelled` to stop the job."""


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a job that nobody watches."""


def fixed_progress(progress: Progress, done: int, total: int) -> Progress:
    """For a search inside a longer job: it can be cancelled, and leaves the job's count as it is."""
    return lambda _done, _total: progress(done, total)
