"""A delivery that was forwarded or replayed to a handler, and what the handler answered."""

from enum import StrEnum

from msgspec import Struct

from hookscope.model.response import Response

FORWARD_HEADER = b"Hookscope-Forward"
"""Marks each forward, so that one which comes back is known."""


class SendMode(StrEnum):
    """How a delivery was sent on."""

    FORWARDED = "forwarded"
    REPLAYED = "replayed"
    RESIGNED = "resigned"
    EDITED = "edited"
    VARIANT = "variant"
    """A diagnosis signed it wrongly on purpose, so a 2xx says nothing good of the handler."""


class Resigning(StrEnum):
    """Why a forward was signed as it left. The log stores these values."""

    EXPIRED = "expired"
    DESTINATION_SECRET = "destination_secret"
    OTHER_URL = "other_url"


class SendAttempt(Struct, frozen=True):
    """One forward or replay of a delivery, with the handler's response."""

    mode: SendMode
    sent_at: int
    url: str
    response: Response
    destination_id: int | None = None
    resigning: Resigning | None = None


class ForwardState(StrEnum):
    """Where a delivery stands with one destination, the most pressing first. The log stores these values."""

    FAILED = "failed"
    DUE = "due"
    HELD_REMOVED = "held_removed"
    HELD_UNVERIFIED = "held_unverified"
    SKIPPED = "skipped"
    ACCEPTED = "accepted"
    RECOVERED = "recovered"
    """It failed, and the destination has since accepted another delivery of its event."""
    HELD_LOOP = "held_loop"
    HELD_REPEAT = "held_repeat"
    FILTERED = "filtered"


HELD = (
    ForwardState.HELD_REMOVED,
    ForwardState.HELD_UNVERIFIED,
    ForwardState.SKIPPED,
    ForwardState.HELD_LOOP,
    ForwardState.HELD_REPEAT,
)
"""The states of a delivery that was queued, and then not sent."""


class ForwardOutcome(Struct, frozen=True):
    """What became of a delivery at a destination."""

    delivery_id: int
    state: ForwardState
    attempt: SendAttempt | None = None
    """None if it was held back."""


class SendStatus(Struct, frozen=True):
    """In brief, what became of a delivery after it was logged."""

    forward: ForwardState | None
    """Its most pressing state at any destination."""
    mode: SendMode | None
    """How it was last sent, if it ever was. While a forward has failed, this and `status` are of that."""
    status: int | None
