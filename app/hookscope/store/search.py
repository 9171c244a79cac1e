"""Finding the ids of the deliveries that match a filter."""

from array import array
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

import msgspec

from hookscope.model.verdict import Verdict
from hookscope.store.filters import Filter
from hookscope.store.log import Log, Parameters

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
    direction = "DESC" if descending else "ASC"
    tables = "deliveries CROSS JOIN requests USING (id)" if wanted.reads_bytes else "deliveries"
    where = wanted.sql + (f" AND id > {after:d}" if after else "")
    if up_to is not None:
        where += f" AND +id <= {up_to:d}"  # The plus keeps SQLite from walking ids in place of an index.
    order = ", ".join(f"{column} {direction}" for column in dict.fromkeys([sort, Sort.ID]))
    sql = f"SELECT id FROM {tables} WHERE {where} ORDER BY {order} LIMIT {-1 if limit is None else limit:d}"
    return select_ids(log, sql, wanted.parameters)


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
