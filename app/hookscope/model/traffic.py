"""Traffic over time: periods, runs, and what became of a delivery."""

from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

END_OF_TIME = 1 << 62


class Period(NamedTuple):
    """The milliseconds from `since` up to, but without, `until`."""

    since: int = -END_OF_TIME
    until: int = END_OF_TIME

    def within(self, other: "Period") -> "Period":
        return Period(max(self.since, other.since), min(self.until, other.until))


class Run(Struct, frozen=True):
    """A period with a name. It holds the deliveries of one source or import, or else of them all."""

    name: str
    since: int
    until: int
    source: str | None = None


class DeliveryOutcome(StrEnum):
    """What became of a delivery. A chart stacks these from the bottom up."""

    REFUSED = "refused"
    UNANSWERED = "unanswered"
    UNVERIFIED = "unverified"
    REPEAT = "repeat"
    VERIFIED = "verified"


class FailureKind(StrEnum):
    """How the deliveries of an incident failed."""

    REFUSED = "refused"
    """Hookscope turned them away when they arrived."""
    INVALID = "invalid"
    """They fail verification, but were not turned away: they were imported, or answered 2xx."""
    UNANSWERED = "unanswered"
    """They got no 2xx for any other reason."""
