"""Counting the logged deliveries of one event."""

from typing import NamedTuple

from hookscope.model.delivery import PLACE_BITS
from hookscope.model.verdict import Verdict
from hookscope.store.database import Log


class EventIdentity(NamedTuple):
    """What the attempts at one event have in common."""

    event_id: str
    source: str
    verdict: Verdict
    event_type: str | None
    """Given only where the type is part of the event's identity."""


def attempts_so_far(log: Log, event: EventIdentity, limit: int, *, batched: bool) -> int:
    """Count the stored deliveries of an event, up to `limit`. `batched` looks inside batches."""
    table, shift = ("batch_events", PLACE_BITS) if batched else ("deliveries", 0)
    return int(
        log.value(
            f"SELECT count(*) FROM (SELECT DISTINCT id >> {shift} FROM {table} INDEXED BY {table}_by_event "
            "WHERE event_id = ? AND source = ? AND verdict = ? "
            "AND event_type IS coalesce(?, event_type) LIMIT ?)",
            [*event, limit],
        )
    )
