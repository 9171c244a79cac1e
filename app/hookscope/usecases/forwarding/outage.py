"""Decides when to try a handler again while it is away."""

import time
from collections.abc import Callable

from hookscope.i18n import _
from hookscope.model.response import Response, SendFailure
from hookscope.usecases.replay.response_text import status_line

_UNREACHABLE_SECONDS = 0.2
_BUSY_SECONDS = 1.0
_MAX_DROPS = 3


class Outage:
    """The tries at the delivery that heads a queue, for as long as they find the handler away."""

    def __init__(self, delivery_id: int) -> None:
        self.delivery_id = delivery_id
        self.problem: str | None = None
        """What the last try met, in a sentence."""
        self._seen: set[str] = set()
        self._retry_at, self._drops = 0.0, 0

    @property
    def delivery_is_to_blame(self) -> bool:
        """A running handler keeps dropping the connection on it, so it would hold the rest up for ever."""
        return self._drops >= _MAX_DROPS

    def note(self, response: Response) -> bool:
        """Takes a try's response, and returns whether it is the first of its kind."""
        self._retry_at = time.monotonic() + (_BUSY_SECONDS if response.status else _UNREACHABLE_SECONDS)
        self._drops += response.failure is SendFailure.CLOSED_EARLY
        self.problem = response.error or _("The handler answers {status}.").format(
            status=status_line(response)
        )
        is_first = self.problem not in self._seen
        self._seen.add(self.problem)
        return is_first

    def seconds_to_wait(self, is_served: Callable[[], bool]) -> float:
        """Returns how long until the next try, or 0 to try now.

        After a dropped connection it first makes sure that a handler is there, since the port of a stopped
        container drops them all.
        """
        if (left := self._retry_at - time.monotonic()) > 0:
            return left
        if self._drops and not is_served():
            self._retry_at = time.monotonic() + _UNREACHABLE_SECONDS
            return _UNREACHABLE_SECONDS
        return 0
