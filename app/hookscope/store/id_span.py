"""The range of ids that the log's deliveries lie in."""

from hookscope.store.database import Log


def id_span(log: Log) -> range:
    """Returns the ids from the oldest delivery to the newest. Some between them may have been deleted."""
    [(oldest, newest)] = log.rows("SELECT (SELECT min(id) FROM deliveries), (SELECT max(id) FROM deliveries)")
    return range(1, 1) if oldest is None else range(oldest, newest + 1)
