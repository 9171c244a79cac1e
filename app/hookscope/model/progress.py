"""How a long job reports to whoever started it."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Called with the work done and the total. It raises `Cancelled` to stop the job."""


def unwatched(done: int, total: int) -> None:
    """The `Progress` of a job that nobody watches."""
