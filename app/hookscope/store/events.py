"""Finding an event's deliveries, and the delivery that is last in the vendor's order."""

from hookscope.store.database import PASSING_VERDICTS, Log

_ORDERED = f"source = ? AND +verdict IN {PASSING_VERDICTS} AND NOT test AND order_value IS NOT NULL"


def of_event(log: Log, event_id: str, after: int) -> list[int]:
    """Return the ids of an event's deliveries in any source: a subscription may point at the wrong path."""
    sql = "SELECT id FROM deliveries WHERE event_id = ? AND id > ? ORDER BY id"
    return [found for (found,) in log.rows(sql, [event_id, after])]


def furthest(log: Log, source: str, document_id: str | None = None) -> int | None:
    """Return the passing delivery that is last in the vendor's order, of one document or of them all."""
    tables, where = "deliveries", _ORDERED
    if document_id is not None:
        tables, where = "deliveries INDEXED BY deliveries_by_document", f"{_ORDERED} AND document_id = ?"
    found: int | None = log.value(
        f"SELECT id FROM {tables} WHERE {where} "
        "ORDER BY verdict = 'verified' DESC, order_value DESC, id DESC LIMIT 1",
        [source] if document_id is None else [source, document_id],
    )
    return found
