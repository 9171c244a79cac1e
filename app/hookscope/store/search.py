"""Finding the ids of the deliveries that match a filter."""

import time
from array import array
from collections.abc import Sequence

from hookscope.model.ordering import Sort
from hookscope.model.progress import Progress, no_progress
from hookscope.model.verdict import Verdict
from hookscope.store.batch_filters import reaching_batches, widened
from hookscope.store.database import IN_ARRAY, Log, json_array, select_ids
from hookscope.store.filter_registry import MAX_DISTINCT, distinct_values
from hookscope.store.filters import Clause, Filter
from hookscope.store.forward_status import BY_URGENCY
from hookscope.store.id_span import id_span
from hookscope.store.search_scan import scan

FEW = 15_000
"""Matches that are quicker to list and then sort than to meet by reading in order."""

_IDS_A_PAUSE = 25_000
_LISTED = f"id {IN_ARRAY}"


def newest_id(log: Log) -> int:
    return int(log.value("SELECT max(id) FROM deliveries") or 0)


def among(log: Log, wanted: Filter, ids: Sequence[int]) -> "array[int]":
    """Returns those of these deliveries that match, oldest first."""
    wanted = reaching_batches(log, wanted)
    sql = f"SELECT id FROM deliveries {wanted.joins} WHERE {_LISTED} AND {wanted.sql()} ORDER BY id"
    return select_ids(log, sql, [json_array(ids), *wanted.parameters])


def matching(
    log: Log,
    wanted: Filter,
    sort: Sort = Sort.ID,
    *,
    sort_field: str = "",
    descending: bool = False,
    limit: int | None = None,
    after: int = 0,
    up_to: int | None = None,
    progress: Progress = no_progress,
) -> "array[int]":
    """Returns the matches in order. `after` and `up_to` bound the ids, for a view that wants what is new."""
    logged = id_span(log)
    span = range(max(logged.start, after + 1), logged.stop if up_to is None else up_to + 1)

    def select(where: str, parameters: Sequence[object], rest: Filter) -> "array[int]":
        if sort is not Sort.HANDLER:
            return select_by(sort, where, parameters, rest)
        ids = array("q")
        for group in BY_URGENCY[::-1] if descending else BY_URGENCY:  # An index lists each.
            if limit is None or len(ids) < limit:
                ids += select_by(Sort.ID, f"{where} AND {group}", parameters, rest)
        return ids[:limit]

    def select_by(sort: Sort, where: str, parameters: Sequence[object], rest: Filter) -> "array[int]":
        by_field = sort is Sort.FIELD
        joins = "CROSS JOIN requests USING (id)" if by_field else rest.joins
        keys = dict.fromkeys(["field_order(?, headers, body)" if by_field else sort, Sort.ID])
        order = ", ".join(f"{key} {'DESC' if descending else 'ASC'}" for key in keys)
        plus = "" if where == "1" and (sort is Sort.ID or after) else "+"  # Keeps SQLite on the better index.
        return select_ids(
            log,
            f"""SELECT id FROM deliveries {joins}
            WHERE {plus}id BETWEEN {span.start} AND {span.stop - 1} AND {where} AND {rest.sql()}
            ORDER BY {order} LIMIT {-1 if limit is None else limit:d}""",
            [*parameters, *rest.parameters, *[sort_field] * by_field],
        )

    if sort is Sort.ID and not wanted.clauses and _has_no_gaps(log, span):
        return _every((span[::-1] if descending else span)[:limit])
    asked, wanted = () if after else wanted.clauses, reaching_batches(log, wanted)
    lookups = [widened(log, found, clause) for clause in asked if (found := _lookup(log, clause))]
    for lookup in lookups:
        ids = select_ids(log, f"SELECT id FROM deliveries WHERE {lookup.sql} LIMIT {FEW}", lookup.parameters)
        if len(ids) < (FEW // 4 if wanted.index_keys else FEW):
            return select(_LISTED, [json_array(ids)], wanted)
    if wanted.reads_request or wanted.index_keys:
        if sort is Sort.ID:
            return scan(log, wanted, span, descending, limit, progress)
        most = None if limit is None or sort is Sort.FIELD else FEW // 4
        if len(ids := scan(log, wanted, span, False, most, progress)) != most:
            return select(_LISTED, [json_array(ids)], Filter())
    leading = next(filter(_lists_by_id, lookups), None) if sort is Sort.ID else None
    return select(f"({leading.sql})", leading.parameters, wanted) if leading else select("1", [], wanted)


def exceptions(log: Log, opposites: Sequence[Filter], limit: int, progress: Progress) -> list[int] | None:
    """Returns the deliveries that match any of these filters, or None unless they are few and quick to list.

    Given the `opposite` of each of some terms, these are the deliveries that the terms rule out.
    """
    found: list[int] = []
    for each in opposites:
        if each.reads_request and not (each.index_keys or each.literal):  # No index lists what lacks a text.
            return None
        found += matching(log, each, limit=limit, progress=progress)
        if len(found) >= limit:
            return None
    return found


def _lookup(log: Log, clause: Clause) -> Clause | None:
    """Restates a clause so that one of the log's indexes can list its matches, if any can.

    A pattern or a negation is tried once on each distinct value of its column.
    """
    if not (column := clause.field.column):
        return clause if clause.indexed else None
    tried = log.rows(f"SELECT {column}, {clause.sql} FROM ({distinct_values(column)})", clause.parameters)
    if len(tried) == MAX_DISTINCT:
        return clause
    values = [value for value, passes in tried if passes]
    marks = ", ".join("?" * len(values))
    if None in values:
        return clause._replace(sql=f"{column} IN ({marks}) OR {column} IS ?", parameters=[*values, None])
    return clause._replace(sql=f"{column} IN ({marks})", parameters=values)


def _lists_by_id(lookup: Clause) -> bool:
    """Says whether a lookup is of one value or one range of ids, which SQLite reads in the order of ids."""
    if lookup.field.column:
        return len(lookup.parameters) == 1
    return lookup.field.key == "id" and len(lookup.parameters) == 2


def _has_no_gaps(log: Log, span: range) -> bool:
    """The ids are then known without reading the log, which takes seconds from a cold disk."""
    oldest, newest = (f"(SELECT {end}(id) FROM deliveries)" for end in ("min", "max"))
    sql = f"SELECT sum(count) = {newest} - {oldest} + 1 AND {oldest} <= ? AND {newest} >= ? FROM tallies"
    return bool(log.value(sql, [span.start, span.stop - 1]))


def _every(span: range) -> "array[int]":
    ids = array("q")
    for start in range(0, len(span), _IDS_A_PAUSE):
        if ids:
            time.sleep(0.004)  # The window needs the GIL to draw its first rows.
        ids.extend(span[start : start + _IDS_A_PAUSE])
    return ids


def of_source(log: Log, source: str, verdicts: Sequence[Verdict] = ()) -> "array[int]":
    """With one of these verdicts, or with any."""
    where = f"+source = ? AND verdict IN ({', '.join('?' * len(verdicts))})" if verdicts else "source = ?"
    return select_ids(log, f"SELECT id FROM deliveries WHERE {where} ORDER BY id", [source, *verdicts])
