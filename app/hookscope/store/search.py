"""Finding the ids of the deliveries that match a filter."""

from array import array
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import msgspec

from hookscope.model.verdict import Verdict
from hookscope.store.filters import Filter
from hookscope.store.log import Log, Parameters

_FEW = 15_000
_DECODED_AT_ONCE = 1 << 18


class Sort(StrEnum):
    """The values are the log's columns."""

    ID = "id"
    TIME = "received_at"
    SOURCE = "source"
    EVENT_TYPE = "event_type"
    DOCUMENT = "document_id"
    STATUS = "status"
    VERDICT = "verdict"
    FLAGS = "flags"


class Bounds(NamedTuple):
    """A part of the matches: the `first` or `last` few, among ids `after` one and `up_to` another."""

    first: int | None = None
    last: int | None = None
    after: int = 0
    up_to: int | None = None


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
) -> "array[int]":
    """`after` and `up_to` bound the ids, so that a live view can ask only for what is new."""
    where, indexed = f"id > {after:d}" if after else "1", None
    if not after and (few := _few_candidates(log, wanted)) is not None:
        where = f"id IN (SELECT value FROM json_each('{few.tolist()}'))"
    elif not after and sort is Sort.ID:  # Under one value, an index is in the order of ids.
        indexed = next((clause for clause in wanted.by_field if clause.is_equality), None)
    if up_to is not None:
        where += f" AND {'' if sort is Sort.ID else '+'}id <= {up_to:d}"
    order = ", ".join(
        f"{column} {'DESC' if descending else 'ASC'}" for column in dict.fromkeys([sort, Sort.ID])
    )
    sql = f"SELECT id FROM deliveries {wanted.joins} WHERE {where} AND {wanted.sql(indexed)} ORDER BY {order}"
    return select_ids(log, f"{sql} LIMIT {-1 if limit is None else limit:d}", wanted.parameters)


def _few_candidates(log: Log, wanted: Filter) -> "array[int] | None":
    """The matches of any one clause that has few. If each has many, reading in order soon finds some."""
    for clause in wanted.by_field:
        ids = select_ids(log, f"SELECT id FROM deliveries WHERE {clause.sql} LIMIT {_FEW}", clause.parameters)
        if len(ids) < _FEW:
            return ids
    return None


def of_source(log: Log, source: str, verdicts: Sequence[Verdict] = ()) -> "array[int]":
    """With one of these verdicts, or with any."""
    where = f"+source = ? AND verdict IN ({', '.join('?' * len(verdicts))})" if verdicts else "source = ?"
    return select_ids(log, f"SELECT id FROM deliveries WHERE {where} ORDER BY id", [source, *verdicts])


def select_ids(log: Log, sql: str, parameters: Parameters = ()) -> "array[int]":
    """SQLite joins the ids itself: a million rows fetched one by one would hold up the window's thread."""
    joined: str = log.value(f"SELECT group_concat(id) FROM ({sql})", parameters) or ""
    ids, start = array("q"), 0
    while start < len(joined):
        end = joined.find(",", start + _DECODED_AT_ONCE)
        end = len(joined) if end < 0 else end
        ids.extend(msgspec.json.decode(f"[{joined[start:end]}]"))
        start = end + 1
    return ids
