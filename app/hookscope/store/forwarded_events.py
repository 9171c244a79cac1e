"""Which events a destination has accepted, whichever deliveries brought them."""

from collections.abc import Sequence
from typing import NamedTuple

from hookscope.model.delivery import PLACE_BITS
from hookscope.store.batches import IS_BATCH, events_of
from hookscope.store.database import Log


class QueuedEvent(NamedTuple):
    """One event of a delivery, as forwarding tells it from others."""

    id: str | None
    type: str | None
    """None unless the type is part of the event's identity."""
    accepted: bool
    """The destination has accepted a delivery of it."""
    digest: bytes | None = None
    """For a member of a batch, a hash of its content."""


def _others(table: str, delivery_id: str) -> str:
    """Return SQL for the arrivals of the event `own`, each with its forward `its` to destination ?1."""
    return f"""
        {table} AS other INDEXED BY {table}_by_event CROSS JOIN forwards AS its ON its.id = {delivery_id}
        WHERE other.event_id = own.event_id AND other.source = own.source AND its.destination_id = ?1
        AND (NOT own.id_per_type OR other.event_type IS own.event_type)"""


def _event_columns(others: str) -> str:
    # As with flags, a delivery that did not verify never stands for one that did.
    return f"""own.event_id, iif(own.id_per_type, own.event_type, NULL), EXISTS (
        SELECT 1 FROM {others} AND +its.state = 'accepted' AND other.verdict IN ('verified', own.verdict))"""


_SINGLES, _IN_BATCHES = (
    _others("deliveries", "other.id"),
    _others("batch_events", f"other.id >> {PLACE_BITS}"),
)

SINGLE_EVENT = _event_columns(_SINGLES)
"""The first columns of a `QueuedEvent`, for the row `own` of `deliveries`."""

# A member that has changed may hold something new, as one of Meta's does when it gains a second message.
_OF_BATCH = f"""
    SELECT {_event_columns(f"{_IN_BATCHES} AND other.digest = own.digest")}, own.digest
    FROM batch_events AS own WHERE {events_of("?2", "own.id")}"""
_FAILED_SINGLES = f"""
    SELECT its.id FROM deliveries AS own CROSS JOIN {_SINGLES} AND own.id = ?2
    AND +its.state = 'failed' AND own.verdict IN ('verified', other.verdict) AND NOT +its.id {IS_BATCH}"""
_FAILED_BATCHES = f"""
    SELECT DISTINCT its.id FROM batch_events AS own CROSS JOIN {_IN_BATCHES}
    AND {events_of("?2", "own.id")} AND +its.state = 'failed'"""


def of_batch(log: Log, destination_id: int, delivery_id: int) -> list[QueuedEvent]:
    """Return a batch's events. One with no id stands for all those that were not read."""
    events = [QueuedEvent(*row) for row in log.rows(_OF_BATCH, [destination_id, delivery_id])]
    unread = log.value("SELECT listed > read FROM batches WHERE id = ?", [delivery_id])
    return [*events, QueuedEvent(None, None, accepted=False)] if unread else events


def made_good_by(log: Log, destination_id: int, accepted: Sequence[int]) -> list[int]:
    """Return the failed forwards all of whose events a destination has, now that it has accepted these."""
    singles, batches = (
        {failed for each in accepted for (failed,) in log.rows(sql, [destination_id, each])}
        for sql in (_FAILED_SINGLES, _FAILED_BATCHES)
    )
    whole = (each for each in batches if all(event.accepted for event in of_batch(log, destination_id, each)))
    return [*singles, *whole]
