"""Reading the parts of stored requests that hold fields."""

from collections.abc import Iterable, Iterator

from hookscope.store.database import Log
from hookscope.store.filter_registry import distinct_values

_NEWEST = 100
_KINDS = 50
_MAX_SAMPLED = 64 << 10


def headers_and_bodies(log: Log, ids: Iterable[int]) -> Iterator[tuple[int, bytes, bytes]]:
    """Yields each request that still exists, holding only one in memory at a time."""
    for delivery_id in ids:
        yield from log.rows("SELECT id, headers, body FROM requests WHERE id = ?", [delivery_id])


def sample_ids(log: Log) -> list[int]:
    """Returns the newest short deliveries, with the newest of each source and event type, newest first."""
    newest_of_each = (
        f"""SELECT (SELECT max(id) FROM deliveries WHERE {column} = kinds.{column})
        FROM ({distinct_values(column)}) AS kinds LIMIT {_KINDS}"""
        for column in ("source", "event_type")
    )
    samples = (f"SELECT id FROM deliveries ORDER BY id DESC LIMIT {_NEWEST}", *newest_of_each)
    chosen = " UNION ".join(f"SELECT * FROM ({sample})" for sample in samples)
    sql = f"SELECT id FROM deliveries WHERE id IN ({chosen}) AND size <= {_MAX_SAMPLED} ORDER BY id DESC"
    return [delivery_id for (delivery_id,) in log.rows(sql)]
