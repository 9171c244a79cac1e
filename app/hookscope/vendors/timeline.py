"""One document's events, set against what its vendor promises. Nothing here reads the log or a clock."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum

from msgspec import Struct

from hookscope.model.delivery import Delivery
from hookscope.model.request import Request
from hookscope.model.verdict import Flag, Verdict
from hookscope.vendors.expected_events import DocumentState, ExpectedEvent, Promises
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile, Transport
from hookscope.vendors.signing.scheme import first_header


class VendorAttempt(Struct, frozen=True):
    """One delivery of an event, with its attempt number."""

    delivery: Delivery
    number: int


class TimelineEvent(Struct):
    """One event, with every delivery of it."""

    attempts: list[VendorAttempt]
    detail: str | None
    state: DocumentState | None
    expects: list[ExpectedEvent]

    @property
    def delivery(self) -> Delivery:
        """The delivery that counts as the event's arrival: the first answered 2xx, or else the first."""
        return next((each for each in self.attempts if each.delivery.answered), self.attempts[0]).delivery

    @property
    def late(self) -> bool:
        return Flag.OUT_OF_ORDER in self.delivery.flags


class Certainty(StrEnum):
    """How sure it is that an absent event is missing."""

    MISSING = "missing"
    """The subscription includes it, and the vendor's usual delay has passed."""
    AWAITED = "awaited"
    NOT_SEEN = "not_seen"
    """The subscription, or the vendor's usual delay, is unknown."""


class Absence(Struct, frozen=True):
    """An event that the vendor promises, and that has not arrived."""

    event_type: str
    certainty: Certainty
    beside: int
    """The index in `Timeline.events` of the event that calls for it."""
    same_instant: bool


class Timeline(Struct, frozen=True):
    """One document's events in order, with those that are absent or came too often."""

    events: list[TimelineEvent]
    """In the vendor's order where that is known, and equal values in the order they arrived."""
    ordered: bool
    """Every event has an order value. Otherwise nothing can be said of order."""
    absences: list[Absence]
    too_often: list[str]
    """Types that should come once, and came as several events."""
    rejected: list[Delivery]
    """They name the document but did not verify, so they count for nothing."""

    @property
    def state(self) -> DocumentState | None:
        return next((each.state for each in reversed(self.events) if each.state), None)

    def count(self, flag: Flag) -> int:
        return sum(bool(each.delivery.flags & flag) for event in self.events for each in event.attempts)


def attempt_number(transport: Transport, request: Request, counted: int) -> int:
    """Returns the attempt number in the vendor's header, which counts lost tries too, or else `counted`."""
    stated = first_header(request, transport.attempt_header) or b""
    return int(stated) if stated.isdigit() and len(stated) < 6 else counted


def build_timeline(
    profile: Profile | None,
    captured: Iterable[tuple[Delivery, Request]],
    subscribed: Collection[str] | None,
    now: int,
) -> Timeline:
    """Builds the timeline of one document's deliveries.

    `captured` is in arrival order. `subscribed` is None where the subscription is unknown.
    """
    promises, transport = (profile.promises, profile.transport) if profile else (Promises(), Transport())
    by_verdict: dict[Verdict, dict[object, TimelineEvent]] = {Verdict.VERIFIED: {}, Verdict.UNVERIFIED: {}}
    rejected = []
    for delivery, request in captured:
        if delivery.verdict not in by_verdict:
            rejected.append(delivery)
            continue
        by_identity, identity = by_verdict[delivery.verdict], delivery.event_id or delivery.id
        if identity not in by_identity:
            by_identity[identity] = _timeline_event(promises, delivery, Payload(request))
        attempts = by_identity[identity].attempts
        attempts.append(VendorAttempt(delivery, attempt_number(transport, request, len(attempts) + 1)))
    if by_verdict[Verdict.VERIFIED]:
        rejected += [
            each.delivery for event in by_verdict[Verdict.UNVERIFIED].values() for each in event.attempts
        ]
    events = sorted(
        (by_verdict[Verdict.VERIFIED] or by_verdict[Verdict.UNVERIFIED]).values(),
        key=lambda each: each.delivery.id,
    )
    ordered = all(each.delivery.order_value is not None for each in events)
    if ordered:
        events.sort(key=lambda each: each.delivery.order_value or 0)
    types = Counter(each.delivery.event_type for each in events)
    absences = list(_absences(promises, events, subscribed, now))
    return Timeline(events, ordered, absences, [once for once in promises.once if types[once] > 1], rejected)


def _timeline_event(promises: Promises, delivery: Delivery, payload: Payload) -> TimelineEvent:
    state = next((each for each in promises.states if each.fits(delivery.event_type, payload)), None)
    expects = [each for each in promises.expects if each.fits(delivery.event_type, payload)]
    return TimelineEvent([], payload.text(promises.detail), state, expects)


def _absences(
    promises: Promises, events: list[TimelineEvent], subscribed: Collection[str] | None, now: int
) -> Iterator[Absence]:
    seen: set[object] = {each.delivery.event_type for each in events}
    seen |= {(each.delivery.event_type, each.delivery.order_value) for each in events}
    for place, event in enumerate(events):
        for expected in event.expects:
            wanted = (expected.event, event.delivery.order_value) if expected.same_instant else expected.event
            if wanted in seen or (subscribed is not None and expected.event not in subscribed):
                continue
            seen.add(wanted)
            if subscribed is None or promises.usual_delay is None:
                certainty = Certainty.NOT_SEEN
            else:
                overdue = now - event.attempts[0].delivery.received_at > promises.usual_delay * 1000
                certainty = Certainty.MISSING if overdue else Certainty.AWAITED
            yield Absence(expected.event, certainty, place, expected.same_instant)
