"""The fields of the filter language. Parsing, completion and help all read this one list."""

import re
import sys
from datetime import datetime
from functools import partial

from msgspec.structs import replace

from hookscope.i18n import N_
from hookscope.model.verdict import REPEAT, Flag, Verdict
from hookscope.store.batches import PARTIAL_REPEATS
from hookscope.store.content_fields import BODY_FILTER, HEADER_FILTER
from hookscope.store.database import REJECTED_VERDICTS, Log
from hookscope.store.document_fields import DOCUMENT_FIELDS
from hookscope.store.filter_field import (
    Condition,
    FilterField,
    FilterValue,
    IndexKeys,
    coded_field,
    like_literal,
)
from hookscope.store.forward_status import SENDING_STATES
from hookscope.store.index_entry import ID_ENDING, ending_word
from hookscope.store.runs import RUN_FILTER

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
MAX_DISTINCT = 1000


def _flagged(wanted: Flag) -> str:
    """Tests flags against a list of values, since an index cannot test a bit."""
    return f"flags IN ({', '.join(str(value) for value in range(2 * max(Flag)) if value & wanted.value)})"


_REFUSED = f"verdict IN {REJECTED_VERDICTS}"

FILTER_STATES = {
    **{flag.codes[0]: _flagged(flag) for flag in Flag},
    "repeat": _flagged(REPEAT),
    "partial_repeat": f"id IN (SELECT id FROM {PARTIAL_REPEATS})",
    "refused": _REFUSED,
    "rejected": _REFUSED,  # Its older name.
    "starred": "starred",
    "noted": "note > ''",
    **SENDING_STATES,
}
"""The values of `is:`."""
OFFERED_STATES = [state for state in FILTER_STATES if state != "rejected"]


def distinct_values(column: str) -> str:
    """Returns a query that hops along a column's index from each value to the next, and ends on NULL."""
    return f"""WITH RECURSIVE seen ({column}) AS (
        SELECT min({column}) FROM deliveries
        UNION ALL
        SELECT (SELECT min({column}) FROM deliveries WHERE {column} > seen.{column})
        FROM seen WHERE {column} NOTNULL LIMIT {MAX_DISTINCT}
    ) SELECT {column} FROM seen"""


def _values_in(column: str, log: Log) -> list[str]:
    return [str(value) for (value,) in log.rows(distinct_values(column)) if value is not None]


def _name_field(key: str, description: str, column: str) -> FilterField:
    """Builds a field for a column of names. Case counts only where it tells two of them apart."""

    def condition(value: FilterValue) -> Condition:
        if not value.has_wildcard:
            spelled_so = f"EXISTS (SELECT 1 FROM deliveries WHERE {column} = ?)"
            sql = f"{column} = ? OR ({column} = ? COLLATE NOCASE AND NOT {spelled_so})"
            return Condition(sql, [value.text] * 3, indexed=False)
        pattern = like_literal(value.text).replace("*", "%")
        return Condition(rf"{column} LIKE ? ESCAPE '\'", [pattern], indexed=False)

    return FilterField(key, description, condition, partial(_values_in, column), column)


def _identifier(column: str, value: FilterValue) -> Condition:
    if not value.has_wildcard:
        return Condition(f"{column} = ?", [value.text])
    if value.text == "*":
        return Condition(f"{column} NOTNULL", indexed=False, opposite=(f"{column} ISNULL", []))
    matches = Condition(f"{column} GLOB ?", [re.sub(r"[?\[]", r"[\g<0>]", value.text)])
    if value.text.startswith("*") and len(value.text.rpartition("*")[2]) >= ID_ENDING:
        return matches._replace(indexed=False, keys=IndexKeys(fields=ending_word(value.text)))
    start, _star, rest = value.text.partition("*")
    outside = f"{column} ISNULL OR {column} < ? OR {column} > ?", [start, start + chr(sys.maxunicode)]
    return matches if rest else matches._replace(opposite=outside)


def _time(comparison: str, value: FilterValue) -> Condition:
    if match := re.fullmatch(r"([0-9]{1,9})([smhdw])", value.text):
        moment = value.now - int(match[1]) * _SECONDS[match[2]] * 1000
    else:
        try:
            moment = round(datetime.fromisoformat(value.text).timestamp() * 1000)
        except (ValueError, OverflowError, OSError):
            raise value.refused("30s, 10m, 2h, 7d, 2026-08-25, 2026-08-25T16:00") from None
    return Condition(f"received_at {comparison} ?", [moment])


def _recent_times(log: Log) -> list[str]:
    return ["10m", "1h", "1d", "7d"]


def _status(value: FilterValue) -> Condition:
    if not re.fullmatch(r"[1-5]([0-9]{2}|xx)", value.code):
        raise value.refused("401, 4xx")
    return Condition("status BETWEEN ? AND ?", [int(value.code.replace("x", digit)) for digit in "09"])


def _method(value: FilterValue) -> Condition:
    # Only methods other than POST have an index, and SQLite must be told when that one serves.
    if value.code == "post":
        return Condition("method = 'POST'", indexed=False, opposite=("method != 'POST'", []))
    return Condition("method = ? AND method != 'POST'", [value.text.upper().replace("_", "-")])


def _id(value: FilterValue) -> Condition:
    if not (match := re.fullmatch(r"#?([0-9]{1,18})(?:\.\.([0-9]{1,18}))?", value.text)):
        raise value.refused("41, 41..50")
    return Condition("id BETWEEN ? AND ?", [int(match[1]), int(match[2] or match[1])])


_VERDICTS = {verdict.value: f"verdict = '{verdict}'" for verdict in Verdict}

FIELDS = {
    field.key: field
    for field in (
        _name_field("source", N_("The source or import"), "source"),
        _name_field("vendor", N_("The vendor"), "vendor"),
        _name_field("type", N_("The event type"), "event_type"),
        FilterField("doc", N_("The document id"), partial(_identifier, "document_id")),
        FilterField("event", N_("The event id"), partial(_identifier, "event_id")),
        BODY_FILTER,
        HEADER_FILTER,
        replace(coded_field("is", N_("A flag or a mark"), FILTER_STATES), choices=lambda log: OFFERED_STATES),
        coded_field("verdict", N_("The verdict"), _VERDICTS, column="verdict"),
        FilterField(
            "status", N_("The HTTP status answered"), _status, partial(_values_in, "status"), "status"
        ),
        FilterField("method", N_("The HTTP method"), _method, lambda log: ["POST", "GET", "PUT"]),
        FilterField("id", N_("The delivery's number"), _id),
        FilterField("since", N_("Arrived at or after a time"), partial(_time, ">="), _recent_times),
        FilterField("until", N_("Arrived before a time"), partial(_time, "<"), _recent_times),
        RUN_FILTER,
        *DOCUMENT_FIELDS,
    )
}
