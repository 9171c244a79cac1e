"""A rule that makes the receiver fail or answer late on purpose."""

from msgspec import Struct


class ReplyRule(Struct, frozen=True, forbid_unknown_fields=True, rename={"first_attempts": "first"}):
    """Changes the reply to deliveries that would have got 2xx, to provoke the vendor's retries."""

    status: int | None = None
    delay: float = 0
    """Seconds to hold the reply back."""
    first_attempts: int | None = None
    """Apply only to this many attempts of each event."""
