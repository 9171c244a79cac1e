"""One document's events, set against what its vendor promises. Nothing here reads the log or a clock."""

from collections.abc import Collection, Iterable, Iterator
from enum import StrEnum
from itertools import groupby
from operator import attrgetter

from msgspec import Struct

from hookscope.model.delivery import Delivery
from hookscope.model.request import Request
from hookscope.model.verdict import Verdict
from hookscope.vendors.expected_events import Promises, StateRule
from hookscope.vendors.timeline_events import EventReader, TimelineEvent, VendorAttempt, attempt_number

_ORDER_VALUE = attrgetter("order_value")
_BY_ARRIVAL = attrgetter("delivery.id", "delivery.place")
_BY_ORDER = attrgetter("order_value", "delivery.id", "delivery.place")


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
    due_at: int | None
    """When an awaited event becomes a missing one."""
    stray: Delivery | None
    """A delivery that claims to be this event, but did not verify."""


class Timeline(Struct, frozen=True):
    """One document's events in order, with those that are absent or came too often."""

    events: list[TimelineEvent]
    """In the vendor's order where that is known, and equal values in the order they arrived."""
    verified: bool
    """The events are verified ones. Unchecked events count only for a document with none of those."""
    ordered: bool
    """Every event has an order value. Otherwise nothing can be said of order."""
    absences: list[Absence]
    too_often: list[str]
    """Types that should come once, and came as several events."""
    strays: list[Delivery]
    """They name the document but did not verify, so they count for nothing."""
    name: str | None
    unfinished: bool
    changes_at: int | None
    """When time alone will next change what is said here."""

    @property
    def state(self) -> StateRule | None:
        return _latest_state(self.events)

    @property
    def instants(self) -> list[list[TimelineEvent]]:
        """The events, with those of one instant together."""
        if not self.ordered:
            return [[event] for event in self.events]
        return [list(same) for _value, same in groupby(self.events, _ORDER_VALUE)]

    @property
    def times(self) -> list[int]:
        """Each event's time: by the vendor's clock if it dates them all, or else by first arrival."""
        dated = [each.happened_at for each in self.events if each.happened_at is not None]
        return dated if len(dated) == len(self.events) else [each.first_received_at for each in self.events]

    @property
    def contradiction(self) -> tuple[TimelineEvent, TimelineEvent] | None:
        """The first event that accepts the document and the first that rejects it, in their order."""
        firsts: dict[str, TimelineEvent] = {}
        for event in self.events:
            if event.state and event.state.outcome in ("accepted", "rejected"):
                firsts.setdefault(event.state.outcome, event)
        if len(firsts) < 2:
            return None
        earlier, later = firsts.values()
        return earlier, later


def build_timeline(
    reader: EventReader,
    captured: Iterable[tuple[Delivery, Request]],
    subscribed: Collection[str] | None,
    now: int | None,
) -> Timeline:
    """Builds the timeline of one document's deliveries.

    `captured` is in arrival order. `subscribed` is None where the subscription is unknown. `now` is the
    time up to which all that arrived is known, or None for a fragment, which proves no absence.
    """
    promises = reader.promises
    events, strays, claimed_name = _fold(reader, captured)
    ordered = None not in map(_ORDER_VALUE, events)
    events.sort(key=_BY_ORDER if ordered else _BY_ARRIVAL)
    types = [each.type for each in events]
    absences = []
    if now is not None and promises.expects:
        absences = list(_absences(promises, events, strays, subscribed, now))
    unfinished_at = None if now is None else _unfinished_at(promises, events, subscribed)
    moments = [unfinished_at, *[each.due_at for each in absences]]
    return Timeline(
        events,
        verified=bool(events) and events[0].delivery.verdict is Verdict.VERIFIED,
        ordered=ordered,
        absences=absences,
        too_often=[once for once in promises.once if types.count(once) > 1],
        strays=strays,
        name=next((each.name for each in events if each.name), None) if events else claimed_name,
        unfinished=unfinished_at is not None and unfinished_at <= (now or 0),
        changes_at=min([each for each in moments if each is not None and each > (now or 0)], default=None),
    )


def _fold(
    reader: EventReader, captured: Iterable[tuple[Delivery, Request]]
) -> tuple[list[TimelineEvent], list[Delivery], str | None]:
    """Returns the events that count, the deliveries that do not, and the name that those give."""
    verified: dict[object, TimelineEvent] = {}
    unchecked: dict[object, TimelineEvent] = {}
    by_verdict = {Verdict.VERIFIED: verified, Verdict.UNVERIFIED: unchecked}
    named: set[Verdict] = set()
    strays, claimed_name = [], None
    for delivery, request in captured:
        if (by_identity := by_verdict.get(delivery.verdict)) is None:
            strays.append(delivery)
            claimed_name = claimed_name or reader.read(delivery, request).name
            continue
        identity = reader.identity(delivery)
        if (event := by_identity.get(identity)) is None:
            event = by_identity[identity] = reader.read(delivery, request, named=delivery.verdict in named)
            if event.name and (event.claim or reader.promises.name_unique_within is None):
                named.add(delivery.verdict)
        elif delivery.answered and not event.delivery.answered:
            event.delivery = delivery
        number = attempt_number(reader.transport, request, len(event.attempts) + 1)
        event.attempts.append(VendorAttempt(delivery, number))
    if verified:
        strays += [each.delivery for event in unchecked.values() for each in event.attempts]
    return list((verified or unchecked).values()), strays, claimed_name


def _latest_state(events: list[TimelineEvent]) -> StateRule | None:
    return next((each.state for each in reversed(events) if each.state), None)


def _unfinished_at(
    promises: Promises, events: list[TimelineEvent], subscribed: Collection[str] | None
) -> int | None:
    """Returns when the document counts as unfinished, or None if it waits for no outcome."""
    if not events or promises.unfinished_after is None:
        return None
    if (state := _latest_state(events)) and (state.final or state.outcome != "open"):
        return None
    if (
        subscribed is not None
        and promises.outcome_events
        and set(promises.outcome_events).isdisjoint(subscribed)
    ):
        return None
    last_news = max(
        min(each.happened_at or each.first_received_at, each.first_received_at) for each in events
    )
    return last_news + promises.unfinished_after * 1000


def _absences(
    promises: Promises,
    events: list[TimelineEvent],
    strays: list[Delivery],
    subscribed: Collection[str] | None,
    now: int,
) -> Iterator[Absence]:
    seen: set[object] = {each.type for each in events}
    seen |= {(each.type, each.order_value) for each in events}
    for place, event in enumerate(events):
        for expected in event.expects:
            wanted = (expected.event, event.order_value) if expected.same_instant else expected.event
            if wanted in seen or (subscribed is not None and expected.event not in subscribed):
                continue
            seen.add(wanted)
            certainty, due_at = Certainty.NOT_SEEN, None
            if subscribed is not None and promises.usual_delay is not None:
                due_at = event.first_received_at + promises.usual_delay * 1000
                certainty = Certainty.MISSING if due_at <= now else Certainty.AWAITED
            claims = (
                each for each in strays if wanted in (each.event_type, (each.event_type, each.order_value))
            )
            yield Absence(expected.event, certainty, place, expected.same_instant, due_at, next(claims, None))
