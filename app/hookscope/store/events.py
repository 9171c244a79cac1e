"""Finding an event's deliveries, and telling the vendor's own events from those that Hookscope sent."""

from collections.abc import Iterable

from hookscope.store.database import PASSING_VERDICTS, Log

# A replay arrives while its attempt is under way. An edit may have given it another event id.
# CROSS JOIN fixes the order, or SQLite reads every delivery.
_REPLAYED = """
    SELECT copy.id FROM replies
    CROSS JOIN deliveries AS original ON original.id = replies.delivery_id
    CROSS JOIN deliveries AS copy INDEXED BY deliveries_by_time
        ON copy.received_at BETWEEN sent_at AND sent_at + 1000 * seconds + 1000
    WHERE manner != 'forwarded' AND copy.id > original.id AND copy.status = replies.status
        AND (manner = 'edited' OR copy.event_id = original.event_id)
"""
# Before they were recorded, Hookscope's events had a random (version 4) UUID, where Notta's page shows
# version 7, and no Accept header, which the sandbox sends.
_LOOKS_MADE_UP = """
    id <= (SELECT after_id FROM own_events_start)
    AND coalesce(event_id, '') GLOB '*????????-????-4???-[89ab]???-????????????'
    AND NOT (SELECT instr(lower(char(10) || headers), char(10) || 'accept:') FROM requests
             WHERE requests.id = deliveries.id)
"""
_FROM_THE_VENDOR = f"""
    source = ?1 AND +verdict IN {PASSING_VERDICTS} AND NOT test AND order_value IS NOT NULL
    AND coalesce(event_id, '') NOT IN own_events AND id NOT IN ({_REPLAYED}) AND NOT ({_LOOKS_MADE_UP})
"""


def of_event(log: Log, event_id: str, after: int) -> list[int]:
    """Return the ids of an event's deliveries in any source: a subscription may point at the wrong path."""
    sql = "SELECT id FROM deliveries WHERE event_id = ? AND id > ? ORDER BY id"
    return [found for (found,) in log.rows(sql, [event_id, after])]


def record_own(log: Log, event_ids: Iterable[str]) -> None:
    """Note that Hookscope made these events up."""
    with log.writing() as db:
        db.conn.executemany("INSERT OR IGNORE INTO own_events VALUES (?)", [[each] for each in event_ids])


def furthest(
    log: Log, source: str, *, document_id: str | None = None, arrived_by: int | None = None
) -> int | None:
    """Return the vendor's delivery that is last in its order, of one document or of them all."""
    tables, where = "deliveries", "(?2 IS NULL AND (?3 IS NULL OR +received_at <= ?3))"
    if document_id is not None:
        tables, where = "deliveries INDEXED BY deliveries_by_document", "document_id = ?2 AND ?3 IS NULL"
    found: int | None = log.value(
        f"SELECT id FROM {tables} WHERE {where} AND {_FROM_THE_VENDOR} "
        "ORDER BY verdict = 'verified' DESC, order_value DESC, id DESC LIMIT 1",
        [source, document_id, arrived_by],
    )
    return found


def first_silence(log: Log, source: str, longer_than: int, ended_after: int) -> int | None:
    """Return when the first long pause in the vendor's deliveries began, of those that ended after a time."""
    began: int | None = log.value(
        "SELECT min(before) FROM (SELECT received_at, lag(received_at) OVER (ORDER BY received_at) AS before "
        f"FROM deliveries WHERE {_FROM_THE_VENDOR}) WHERE received_at - before > ?2 AND received_at > ?3",
        [source, longer_than, ended_after],
    )
    return began
