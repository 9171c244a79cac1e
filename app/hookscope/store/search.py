"""Finding the ids of the deliveries that match a filter."""

from array import array
from collections.abc import Sequence

import msgspec

from hookscope.model.ordering import Sort
from hookscope.model.progress import Progress, no_progress
from hookscope.model.verdict import Verdict
from hookscope.store.database import Log, select_ids
from hookscope.store.filters import Filter


def newest_id(log: Log) -> int:
    return int(log.value("SELECT max(id) FROM deliveries") or 0)


def among(log: Log, wanted: Filter, ids: Sequence[int]) -> "array[int]":
    """Returns those of these deliveries that match, oldest first."""
    where = f"id IN (SELECT value FROM json_each(?)) AND {wanted.sql()}"
    listed = msgspec.json.encode(list(ids)).decode()
    sql = f"SELECT id FROM deliveries {wanted.joins} WHERE {where} ORDER BY id"
    return select_ids(log, sql, [listed, *wanted.parameters])


def matching(
    log: Log,
    wanted: Filter,
    sort: Sort = Sort.ID,
    *,
    descending: bool = False,
    limit: int | None = None,
    after: int = 0,
    up_to: int | None = None,
    progress: Progress = no_progress,
) -> "array[int]":
    """`after` and `up_to` bound the ids, so that a live view can ask only for what is new."""
    order = (f"{column} {'DESC' if descending else 'ASC'}" for column in dict.fromkeys([sort, Sort.ID]))
    where = f"id > {after:d} AND id <= {newest_id(log) if up_to is None else up_to:d} AND {wanted.sql()}"
    ending = f"ORDER BY {', '.join(order)} LIMIT {-1 if limit is None else limit:d}"
    return select_ids(
        log, f"SELECT id FROM deliveries {wanted.joins} WHERE {where} {ending}", wanted.parameters
    )


def of_source(log: Log, source: str, verdicts: Sequence[Verdict] = ()) -> "array[int]":
    """With one of these verdicts, or with any."""
    where = f"+source = ? AND verdict IN ({', '.join('?' * len(verdicts))})" if verdicts else "source = ?"
    return select_ids(log, f"SELECT id FROM deliveries WHERE {where} ORDER BY id", [source, *verdicts])
