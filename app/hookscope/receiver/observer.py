"""What the writer tells the work that runs beside it, such as the forwarder."""

from collections.abc import Callable, Mapping, Sequence
from enum import Enum, auto

from msgspec import Struct

from hookscope.model.delivery import Verification
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import Flag
from hookscope.receiver.commit import Commit


class Committed(Struct, frozen=True, gc=False):
    """A delivery that has just been written to the log."""

    id: int
    source: str
    arrival: Arrival
    verification: Verification
    status: int | None
    """The status that the sender gets, or None while it waits for a handler's."""
    flag_bits: int
    first_id: int | None
    """For a repeat, the event's first delivery."""
    respond: Callable[[Response], None] | None = None
    """Set for a proxied delivery. Call it once, from any thread, with the response for the waiting sender.

    It does not block. A response with no status becomes 502.
    """

    @property
    def flags(self) -> Flag:
        return Flag(self.flag_bits)


class RefusalReason(Enum):
    """Why a request got 429 or 503."""

    UNSIGNED_FULL = auto()
    COPIES_FULL = auto()
    OVERLOADED = auto()
    LOG_FAILED = auto()
    SECRET_UNREADABLE = auto()
    """Unlike the others, such a request gets a row."""


class Refusal(Struct, frozen=True):
    """A kind of request that got 429 or 503."""

    reason: RefusalReason
    source: str | None = None


class Observer:
    """Follows the writer. Every sender waits while a method runs, so each must return at once."""

    def settings_changed(self) -> None:
        """Hears that the log's settings may have changed, before any delivery is logged by the new ones."""

    def proxies(self, source: str) -> bool:
        """Returns whether this observer may supply the response to a delivery of this source."""
        return False

    def will_proxy(self, source: str, arrival: Arrival, verification: Verification) -> bool:
        """Returns whether this observer will supply the response. It may be asked twice for one arrival."""
        return False

    def committing(self, delivery_id: int, source: str, commit: Commit) -> None:
        """Hears of a small delivery that came alone, while only this thread can read its row."""

    def committed(self, deliveries: Sequence[Committed]) -> None:
        """Takes the deliveries of one commit, in order of id."""

    def refused(self, counts: Mapping[Refusal, int]) -> None:
        """Takes the number of requests of one batch that were not stored."""
