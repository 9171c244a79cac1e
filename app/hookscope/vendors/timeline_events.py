"""One event of a document, and what its vendor's profile reads in it."""

from collections.abc import Collection

from msgspec import Struct

from hookscope.model.delivery import Delivery
from hookscope.model.request import Request
from hookscope.model.verdict import Flag
from hookscope.vendors.envelope import is_number
from hookscope.vendors.expected_events import ExpectedEvent, Promises, StateRule
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile, Transport
from hookscope.vendors.signing.scheme import first_header

_MAX_REMEMBERED = 1000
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
    detail: str | None
    state: StateRule | None
    expects: list[ExpectedEvent]
    name: str | None
    """What it calls its document."""
    claim: str | None
    """The name and scope that no other document may have, where the profile says so."""
    values: dict[str, object]
    """The fields that the reader was asked to keep."""
    delivery: Delivery
    """The delivery that counts as the event's arrival: the first answered 2xx, or else the first."""
    attempts: list[VendorAttempt]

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
    """Reads events by one profile. `name_field` replaces the profile's, and `keep` names fields to keep."""

    def __init__(
        self, profile: Profile | None, name_field: str | None = None, keep: Collection[str] = ()
    ) -> None:
        self.promises = profile.promises if profile else Promises()
        self.transport = profile.transport if profile else Transport()
        self._name_field, self._keep = name_field, keep
        rules = (*self.promises.states, *self.promises.expects)
        self._deciding = tuple({field for rule in rules for field in rule.where})
        self._decided: dict[tuple[object, ...], tuple[StateRule | None, list[ExpectedEvent]]] = {}

    def read(self, delivery: Delivery, request: Request) -> TimelineEvent:
        """Returns the event that a delivery carries, with no attempts yet."""
        promises, payload = self.promises, Payload(request)
        name, claim = payload.text(promises.name), None
        if name and promises.name_unique_within is not None:
            claim = repr([name, *[payload.text((field,)) for field in promises.name_unique_within]])
        return TimelineEvent(
            delivery.event_id,
            delivery.event_type,
            delivery.order_text,
            delivery.order_value,
            _vendor_time(delivery),
            payload.text(promises.detail),
            *self._rules_for(delivery.event_type, payload),
            payload.text((self._name_field,)) if self._name_field else name,
            claim,
            {field: payload.value(field) for field in self._keep},
            delivery,
            [],
        )

    def _rules_for(
        self, event_type: str | None, payload: Payload
    ) -> tuple[StateRule | None, list[ExpectedEvent]]:
        """Finds the rules that fit an event. Few combinations of values occur, so each is tried once."""
        key = (event_type, *[repr(payload.value(field)) for field in self._deciding])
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
