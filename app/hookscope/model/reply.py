"""What a handler answered to a delivery that was sent on."""

from enum import StrEnum

from msgspec import Struct

from hookscope.model.request import Headers


class Outcome(Struct, frozen=True):
    """A reply or, with no status, the reason why none came."""

    seconds: float
    status: int | None = None
    headers: Headers = ()
    body: bytes = b""
    error: str | None = None

    @property
    def ok(self) -> bool:
        return is_success(self.status)


class Manner(StrEnum):
    """How a delivery was sent on."""

    FORWARDED = "forwarded"
    REPLAYED = "replayed"
    RESIGNED = "resigned"
    EDITED = "edited"


class Reply(Struct, frozen=True):
    manner: Manner
    sent_at: int
    url: str
    outcome: Outcome


class Forward(StrEnum):
    """Where a delivery stands with its source's forwarding. The log stores these values."""

    DUE = "due"
    ACCEPTED = "accepted"
    FAILED = "failed"
    HELD_REPEAT = "held_repeat"
    HELD_LOOP = "held_loop"


class Handling(Struct, frozen=True):
    """In brief, what became of a delivery after it was logged."""

    forward: Forward | None
    manner: Manner | None
    """Of its latest reply, if it has one."""
    status: int | None


def is_success(status: int | None) -> bool:
    return status is not None and 200 <= status < 300
