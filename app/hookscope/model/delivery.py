"""A delivery as the log holds it, and the result of verifying it."""

from msgspec import Struct

from hookscope.model.response import Response
from hookscope.model.verdict import Flag, Verdict
from hookscope.text import rfc3339


class Envelope(Struct, frozen=True):
    """The values that identify a delivery's event and place it in order."""

    event_id: str | None = None
    event_type: str | None = None
    document_id: str | None = None
    order_text: str | None = None
    order_value: int | float | None = None
    """A number, or an instant in microseconds."""
    test: bool = False


class Verification(Struct, frozen=True):
    """The result of verifying one request."""

    vendor: str | None
    verdict: Verdict
    response: Response
    """The response that the verdict calls for."""
    envelope: Envelope
    secret_id: int | None = None
    """The secret that gave the digest."""


class ReplyOutcome(Struct, frozen=True):
    """What became of a reply after its row was written: a handler chose it, or the sender hung up."""

    id: int
    status: int | None
    answered: bool


class Delivery(Struct, frozen=True):
    """One row of the log, without its bytes."""

    id: int
    received_at: int
    source: str
    vendor: str | None
    method: str
    target: str
    size: int
    status: int | None
    """The status that was answered. Verifying again never changes it."""
    answered: bool
    """The sender got a 2xx in time."""
    ruled: bool
    """A reply rule chose the answer."""
    verdict: Verdict
    secret_id: int | None
    event_id: str | None
    event_type: str | None
    document_id: str | None
    order_text: str | None
    order_value: int | float | None
    flag_bits: int
    first_id: int | None
    """For a repeat, the event's first delivery."""
    repeat_of: int | None
    """For a duplicate, the first delivery that was answered 2xx; for a retry, the first delivery."""
    late_after: int | None
    """For a late event, the earlier delivery that had got furthest."""
    starred: bool
    note: str
    timed: bool = True
    """False for an import whose file gave no arrival time. `received_at` is then when it was imported."""

    @property
    def flags(self) -> Flag:
        return Flag(self.flag_bits)

    @property
    def title(self) -> str:
        return self.event_type or f"{self.method} {self.target}"

    def summary(self) -> dict[str, object]:
        """Returns the delivery as `log --json` prints it. Scripts rely on these keys."""
        return {
            "id": self.id,
            "received_at": rfc3339(self.received_at),
            "source": self.source,
            "vendor": self.vendor,
            "method": self.method,
            "target": self.target,
            "status": self.status,
            "verdict": self.verdict.value,
            "flags": self.flags.codes,
            "event_id": self.event_id,
            "event_type": self.event_type,
            "document_id": self.document_id,
            "starred": self.starred,
            "note": self.note,
        }
