"""Finding the ids of the deliveries that match a filter."""

import time
from array import array
from collections.abc import Sequence

import msgspec

from hookscope.model.ordering import Sort
from hookscope.model.progress import Progress, no_progress
from hookscope.model.verdict import Verdict
from hookscope.store import candidates, parallel
from hookscope.store.database import Log, select_ids
from hookscope.store.filters import Clause, Filter

_BYTES_A_PART = 16 << 20
_MAX_PARTS = 2000
_MAX_LISTED = 300_000
"""Matches that are sorted from a list of their ids. More are quicker to meet by reading in order."""


def newest_id(log: Log) -> int:
    return int(log.value("SELECT max(id) FROM deliveries") or 0)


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
    span, ending = _span(log, after, up_to), _ending(sort, descending, limit)
    plus = "" if sort is Sort.ID else "+"  # Keeps SQLite on the index that gives the order.
    bounded = "1" if up_to is None else f"{plus}id <= {up_to:d}"

    def select(where: str, wanted: Filter, indexed: Clause | None = None) -> "array[int]":
        sql = f"SELECT id FROM deliveries {wanted.joins} WHERE {where} AND {bounded}"
        return select_ids(log, f"{sql} AND {wanted.sql(indexed)} {ending}", wanted.parameters)

    if sort is Sort.ID and wanted == Filter() and _has_no_gaps(log, span):
        return _every((span[::-1] if descending else span)[:limit])
    few = None if after else candidates.few_candidates(log, wanted, span, progress)
    if few is not None:
        return select(_one_of(few), wanted)
    if wanted.by_text and len(span) > (size := _ids_a_part(log, span)):
        if sort is Sort.ID:
            return _by_text(log, wanted, _parts(span[::-1] if descending else span, size), limit, progress)
        most = candidates.FEW if limit else _MAX_LISTED
        found = _by_text(log, wanted, _parts(span, size), most, progress)
        if len(found) < most:
            return select(_one_of(found), Filter())
    if after:
        return select(f"id > {after:d}", wanted)
    in_order = (clause for clause in wanted.by_field if clause.in_order_of_ids and sort is Sort.ID)
    return select("1", wanted, next(in_order, None))


def _ending(sort: Sort, descending: bool, limit: int | None) -> str:
    order = (f"{column} {'DESC' if descending else 'ASC'}" for column in dict.fromkeys([sort, Sort.ID]))
    return f"ORDER BY {', '.join(order)} LIMIT {-1 if limit is None else limit:d}"


def _one_of(ids: "array[int]") -> str:
    return f"id IN (SELECT value FROM json_each('{msgspec.json.encode(ids.tolist()).decode()}'))"


def _span(log: Log, after: int, up_to: int | None) -> range:
    oldest = log.value("SELECT min(id) FROM deliveries") or 1
    return range(max(oldest, after + 1), (newest_id(log) if up_to is None else up_to) + 1)


def _has_no_gaps(log: Log, span: range) -> bool:
    """The ids are then known without reading the log, which takes seconds from a cold disk."""
    oldest, newest = (f"(SELECT {end}(id) FROM deliveries)" for end in ("min", "max"))
    sql = f"SELECT sum(count) = {newest} - {oldest} + 1 AND {oldest} <= ? AND {newest} >= ? FROM tallies"
    return bool(log.value(sql, [span.start, span.stop - 1]))


def _every(span: range) -> "array[int]":
    ids = array("q")
    for part in _parts(span, parallel.ROWS_A_PART):
        if ids:
            time.sleep(0.004)  # The window needs the GIL to draw its first rows.
        ids.extend(part)
    return ids


def _parts(span: range, size: int) -> list[range]:
    return [span[start : start + size] for start in range(0, len(span), size)]


def _ids_a_part(log: Log, span: range) -> int:
    """Fewer where bodies are large, so that first rows, progress and cancelling are as prompt."""
    mean_size = log.value("SELECT sum(size) / sum(count) FROM tallies") or 1
    return max(min(parallel.ROWS_A_PART, _BYTES_A_PART // int(mean_size)), len(span) // _MAX_PARTS, 1)


def _by_text(
    log: Log, wanted: Filter, parts: list[range], limit: int | None, progress: Progress
) -> "array[int]":
    """In the order of `parts`. Each is read forwards even so, or the disk would not read ahead."""
    tables = f"deliveries {wanted.joins}" if wanted.by_field else "requests"
    forwards = f"SELECT id FROM {tables} WHERE id BETWEEN ? AND ? AND {wanted.sql()}"
    sql = f"{forwards} ORDER BY +id {'DESC' if parts[0].step < 0 else 'ASC'}"
    queries = [(sql, [*sorted((part[0], part[-1])), *wanted.parameters]) for part in parts]
    return parallel.select_in_parts(log, queries, limit, progress)


def of_source(log: Log, source: str, verdicts: Sequence[Verdict] = ()) -> "array[int]":
    """With one of these verdicts, or with any."""
    where = f"+source = ? AND verdict IN ({', '.join('?' * len(verdicts))})" if verdicts else "source = ?"
    return select_ids(log, f"SELECT id FROM deliveries WHERE {where} ORDER BY id", [source, *verdicts])
