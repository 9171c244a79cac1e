"""An HTTP response: one that the receiver gives, or one that a handler or a vendor's API gave."""

from enum import StrEnum

from msgspec import Struct

from hookscope.model.message import Headers, Message

MAX_RESPONSE = 1 << 20
"""The most bytes of a response's body that are read."""


class SendFailure(StrEnum):
    """Why a request got no response."""

    UNREACHABLE = "unreachable"
    """No connection was made, so nothing was sent."""
    TIMED_OUT = "timed_out"
    CLOSED_EARLY = "closed_early"
    NOT_HTTP = "not_http"
    INVALID = "invalid"
    """The request cannot be written as HTTP, so nothing was sent."""


class Response(Struct, Message, frozen=True, omit_defaults=True):
    status: int | None
    """None if there is no response. `error` then says why none came."""
    headers: Headers = ()
    body: bytes = b""
    seconds: float = 0
    """The time from the request to this response. The receiver holds its own back for that long."""
    error: str | None = None
    failure: SendFailure | None = None
    """The kind of `error`. The log keeps neither this nor `cut`."""
    cut: bool = False
    """The body was over the limit, and only its start is here."""

    @property
    def ok(self) -> bool:
        return is_success(self.status)


def is_success(status: int | None) -> bool:
    return status is not None and 200 <= status < 300
