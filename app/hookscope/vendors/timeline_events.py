"""One event of a document, and what its vendor's profile reads in it."""

from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct

from hookscope.model.delivery import Delivery
from hookscope.model.request import Request
from hookscope.model.verdict import Flag
from hookscope.vendors.envelope import is_number
from hookscope.vendors.expected_events import ExpectedEvent, Promises, StateRule
from hookscope.vendors.payload import JsonFields, Payload
from hookscope.vendors.profile import Profile, Transport
from hookscope.vendors.signing.scheme import first_header

_MAX_REMEMBERED = 1000
_MAX_PARSED_BYTES = 4 << 20
_DATES_MS = range(86_400_000, 253 * 10**12)
"""The times that every platform can show as a local date."""


class VendorAttempt(Struct, frozen=True, gc=False):
    """One delivery of an event, with its attempt number."""

    delivery: Delivery
    number: int


class TimelineEvent(Struct, gc=False):
    """One event, with every delivery of it."""

    id: str | None
    type: str | None
    order_text: str | None
    order_value: int | float | None
    happened_at: int | None
    """The vendor's time for it, where the order value is a time."""
    delivery: Delivery
    """The delivery that counts as the event's arrival: the first answered 2xx, or else the first."""
    attempts: list[VendorAttempt] = []
    detail: str | None = None
    state: StateRule | None = None
    expects: Sequence[ExpectedEvent] = ()
    name: str | None = None
    """What it calls its document, unless an event that arrived earlier has said."""
    claim: str | None = None
    """The name and scope that no other document may have, where the profile says so."""
    values: dict[str, object] = {}
    """The fields that the reader was asked to keep."""

    @property
    def late(self) -> bool:
        return Flag.OUT_OF_ORDER in self.delivery.flags

    @property
    def first_received_at(self) -> int:
        return self.attempts[0].delivery.received_at


def attempt_number(transport: Transport, request: Request, counted: int) -> int:
    """Returns the attempt number in the vendor's header, which counts lost tries too, or else `counted`."""
    stated = (transport.attempt_header and first_header(request, transport.attempt_header)) or b""
    return int(stated) if stated.isdigit() and len(stated) < 6 else counted


class EventReader:
    """Reads events by one profile, and parses a body only if something in it is wanted.

    `name_field` replaces the profile's name. `keep` gives the fields to keep for each event type.
    """

    def __init__(
        self,
        profile: Profile | None,
        name_field: str | None = None,
        keep: Mapping[str, Collection[str]] | None = None,
    ) -> None:
        self.promises = promises = profile.promises if profile else Promises()
        self.transport = profile.transport if profile else Transport()
        self._id_per_type = bool(profile and profile.envelope.id_per_type)
        self._batches: dict[int, Sequence[JsonFields]] = {}
        """The events of the last few batches, since one batch is about many documents."""
        self._parsed_bytes = 0
        self._name_field, self._keep = name_field, keep or {}
        self._reads_every_body = bool(name_field) or promises != Promises()
        self._deciding = tuple({key for rule in (*promises.states, *promises.expects) for key in rule.where})
        self._decided: dict[tuple[object, ...], tuple[StateRule | None, list[ExpectedEvent]]] = {}

    def identity(self, delivery: Delivery) -> object:
        """Returns what a delivery shares with the repeats of its event, and with no other."""
        if delivery.event_id is None:
            return delivery.event_key
        return (delivery.event_id, delivery.event_type) if self._id_per_type else delivery.event_id

    def fields(self, delivery: Delivery, request: Request) -> JsonFields:
        """Returns the fields of a delivery's event, which may be one member of its body."""
        if not (delivery.batch and delivery.batch.path):
            return Payload(request)
        if (members := self._batches.get(delivery.id)) is None:
            if self._parsed_bytes > _MAX_PARSED_BYTES:
                self._batches, self._parsed_bytes = {}, 0
            payload = Payload(request)
            read = (payload.members(delivery.batch.path) or [])[: delivery.batch.read]
            members = self._batches[delivery.id] = list(map(payload.item, read))
            self._parsed_bytes += len(request.body)
        return members[delivery.place] if delivery.place < len(members) else JsonFields(None)

    def read(self, delivery: Delivery, request: Request, *, named: bool = False) -> TimelineEvent:
        """Returns the event that a delivery carries, with no attempts yet.

        `named` says that its document's name is known already, and need not be read again.
        """
        event = TimelineEvent(
            delivery.event_id,
            delivery.event_type,
            delivery.order_text,
            delivery.order_value,
            _vendor_time(delivery),
            delivery,
        )
        kept = self._keep.get(event.type or "")
        if kept or self._reads_every_body:
            payload = self.fields(delivery, request)
            event.detail = payload.text(self.promises.detail)
            event.state, event.expects = self._rules_for(event.type, payload)
            if kept:
                event.values = {field: payload.value(field) for field in kept}
            if not named:
                event.name, event.claim = self._name_and_claim(payload)
        return event

    def _name_and_claim(self, payload: JsonFields) -> tuple[str | None, str | None]:
        name, scope, claim = payload.text(self.promises.name), self.promises.name_unique_within, None
        if name and scope is not None:
            claim = repr([name, *[payload.text((field,)) for field in scope]])
        return payload.text((self._name_field,)) if self._name_field else name, claim

    def _rules_for(
        self, event_type: str | None, payload: JsonFields
    ) -> tuple[StateRule | None, list[ExpectedEvent]]:
        """Finds the rules that fit an event. Few combinations of values occur, so each is tried once."""
        key = (event_type, *map(repr, map(payload.value, self._deciding)))
        if (found := self._decided.get(key)) is None:
            found = (
                next((each for each in self.promises.states if each.fits(event_type, payload)), None),
                [each for each in self.promises.expects if each.fits(event_type, payload)],
            )
            if len(self._decided) < _MAX_REMEMBERED:
                self._decided[key] = found
        return found


def _vendor_time(delivery: Delivery) -> int | None:
    if delivery.order_value is None or is_number(delivery.order_text or "0"):
        return None
    moment = int(delivery.order_value) // 1000
    return moment if moment in _DATES_MS else None
