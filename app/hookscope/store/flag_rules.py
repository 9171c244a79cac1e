"""The rules that flag an event as a repeat or late, and a batch by its events."""

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import and_, or_
from typing import NamedTuple

from hookscope.model.delivery import PLACE_BITS
from hookscope.model.verdict import PASSING, REPEAT, Flag, Verdict
from hookscope.store.flag_history import HANDSHAKE, Facts, History

Differs = Callable[[int, Facts], bool]
"""Says whether a repeat differs from the row with this id."""

_COMPARED_WITH: dict[str, frozenset[str]] = {
    Verdict.VERIFIED: frozenset({Verdict.VERIFIED}),  # So that a forgery cannot flag the real event.
    Verdict.UNVERIFIED: PASSING,
}
"""For each verdict that gets flags, the verdicts of the earlier deliveries that count."""


class FlagColumns(NamedTuple):
    """What flagging works out. The names are the log's columns."""

    flags: int = 0
    first_id: int | None = None
    repeat_of: int | None = None
    late_after: int | None = None
    leads: bool = False
    """It got 2xx, and took its document further than any earlier delivery with its verdict."""


_UNFLAGGED = FlagColumns(), FlagColumns(leads=True)
"""What nearly every delivery gets, built once."""
_COLUMNS, _VALUES = f"({', '.join(FlagColumns._fields)})", "(?2, ?3, ?4, ?5, ?6)"
UPDATE_FLAGS = f"UPDATE {{table}} SET {_COLUMNS} = {_VALUES} WHERE id = ?1 AND {_COLUMNS} IS NOT {_VALUES}"


def flags_of(delivery: Facts, history: History, differs: Differs) -> FlagColumns:
    """Work out a delivery's flags from the earlier deliveries of its event and its document."""
    counted = _COMPARED_WITH.get(delivery.verdict)
    if counted is None:
        return FlagColumns()
    if delivery.test == HANDSHAKE:
        return FlagColumns(Flag.HANDSHAKE.value)
    flags = Flag.TEST if delivery.test else 0
    first_id = repeat_of = late_after = None
    leads = duplicate = False

    same_id = history.of_event(delivery)
    if same_id and (same_event := [other for other in same_id if other.verdict in counted]):
        acknowledged = [other for other in same_event if other.answered]
        duplicate = bool(acknowledged)
        flags |= Flag.DUPLICATE if duplicate else Flag.RETRY
        first_id, repeat_of = same_event[0].id, (acknowledged or same_event)[0].id
        if differs(first_id, delivery):
            flags |= Flag.CONFLICT

    if delivery.document_id is not None and delivery.order_value is not None and not delivery.test:
        leads, furthest = bool(delivery.answered), delivery.order_value
        for other in history.of_document(delivery):
            assert other.order_value is not None
            if other.verdict == delivery.verdict and other.order_value >= delivery.order_value:
                leads = False
            if other.verdict in counted and other.order_value > furthest and not duplicate:
                flags |= Flag.OUT_OF_ORDER
                late_after, furthest = other.id, other.order_value

    if not flags:
        return _UNFLAGGED[leads]
    return FlagColumns(int(flags), first_id, repeat_of, late_after, leads)


def flag_in_order(history: History, differs: Differs) -> Iterator[FlagColumns]:
    """Yield the flags of each of the rows that a history was read for."""
    for delivery in history.walk():
        columns = flags_of(delivery, history, differs)
        history.add(delivery, columns.leads)
        yield columns


class BatchFlags(NamedTuple):
    """The flags of a delivery that holds a batch, and how many of its events are repeats or late."""

    columns: FlagColumns
    repeats: int
    late: int


def flags_of_batch(size: int, events: Sequence[FlagColumns]) -> BatchFlags:
    """A batch is a repeat or a test only if all its events are. It is late or in conflict if any is."""
    bits = [event.flags for event in events]
    repeats = sum(1 for each in bits if each & REPEAT.value)
    late = [event.late_after for event in events if event.late_after]
    flags = reduce(or_, bits) & (Flag.CONFLICT | Flag.OUT_OF_ORDER).value
    flags |= reduce(and_, bits) & Flag.TEST.value
    first_id = repeat_of = None
    if repeats == size:
        flags |= (Flag.DUPLICATE if reduce(and_, bits) & Flag.DUPLICATE.value else Flag.RETRY).value
        first_id, repeat_of = _delivery_of(events[0].first_id), _delivery_of(events[0].repeat_of)
    columns = FlagColumns(flags, first_id, repeat_of, _delivery_of(min(late, default=None)))
    return BatchFlags(columns, repeats, len(late))


def _delivery_of(event_key: int | None) -> int | None:
    return event_key and event_key >> PLACE_BITS
