"""A delivery as the log holds it, and the result of verifying it."""

from msgspec import Struct

from hookscope.model.response import Response
from hookscope.model.verdict import Flag, Verdict
from hookscope.text import rfc3339

PLACE_BITS = 12
"""An event's key is its delivery's id, shifted by this much, plus its place in the delivery's batch."""


class Envelope(Struct, frozen=True, omit_defaults=True):
    """The values that identify a delivery's event and place it in order. For a batch, its first event's."""

    event_id: str | None = None
    event_type: str | None = None
    document_id: str | None = None
    order_text: str | None = None
    order_value: int | float | None = None
    """A number, or an instant in microseconds."""
    test: bool = False
    id_per_type: bool = False
    """Another event may have the same id, if it has another type."""
    may_differ: str = ""
    """The fields that may change between repeats of the event, one on each line."""
    batch: "EventBatch | None" = None
    handshake: bool = False
    """The request only checks the endpoint. It is never forwarded."""


class BatchMember(Struct, frozen=True):
    """One event of a batch."""

    envelope: Envelope
    digest: bytes
    """A hash of what must stay the same when the event is repeated."""


class EventBatch(Struct, frozen=True):
    """The events of a delivery that holds a list of them."""

    path: str
    """The field that holds the list."""
    size: int
    members: tuple[BatchMember, ...]
    """The events that were read, which are fewer than `size` in a very long list."""


class BatchSummary(Struct, frozen=True):
    """How many events a logged batch holds, and how many of them are repeats or late."""

    path: str
    size: int
    read: int
    types: int
    """How many different event types it has, as `documents` says of documents."""
    documents: int
    repeats: int
    late: int


class Verification(Struct, frozen=True, gc=False):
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
    """One row of the log, without its bytes, or that row as it stands for one event of its batch."""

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
    batch: BatchSummary | None = None
    place: int = 0
    """Which event of the batch it stands for, counted from 0."""
    whole: bool = True
    """False if it stands for only one event of its batch."""

    @property
    def event_key(self) -> int:
        """A number that no other arrival of any event has. It grows in the order of arrival."""
        return self.id << PLACE_BITS | self.place

    @property
    def several_events(self) -> BatchSummary | None:
        """Its batch, unless that holds a single event."""
        return self.batch if self.batch and self.batch.size > 1 else None

    @property
    def flags(self) -> Flag:
        return Flag(self.flag_bits)

    @property
    def title(self) -> str:
        others = ", …" if self.whole and self.batch and self.batch.types > 1 else ""
        return self.event_type + others if self.event_type else f"{self.method} {self.target}"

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
