"""A delivery that was forwarded or replayed to a handler, and what the handler answered."""

from enum import StrEnum

from msgspec import Struct

from hookscope.model.response import Response


class SendMode(StrEnum):
    """How a delivery was sent on."""

    FORWARDED = "forwarded"
    REPLAYED = "replayed"
    RESIGNED = "resigned"
    EDITED = "edited"


class SendAttempt(Struct, frozen=True):
    """One forward or replay of a delivery, with the handler's response."""

    mode: SendMode
    sent_at: int
    url: str
    response: Response


class ForwardState(StrEnum):
    """Where a delivery stands with its source's forwarding. The log stores these values."""

    DUE = "due"
    ACCEPTED = "accepted"
    FAILED = "failed"
    HELD_REPEAT = "held_repeat"
    HELD_LOOP = "held_loop"


class SendStatus(Struct, frozen=True):
    """In brief, what became of a delivery after it was logged."""

    forward: ForwardState | None
    mode: SendMode | None
    """How it was last sent, if it ever was."""
    status: int | None
