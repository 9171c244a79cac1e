"""The filter language, compiled to SQL. What the user typed only ever travels as a parameter."""

import os
import re
from collections.abc import Callable
from datetime import datetime
from typing import NamedTuple

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.verdict import REJECTED, REPEAT, Flag, Verdict

_TERM = re.compile(
    r"""(?P<negated>-(?=\S))?
        (?:(?P<key>[A-Za-z]+):(?!//))?
        (?:"(?P<quoted>(?:[^"\\]|\\.)*)"(?!\S) | (?P<bare>\S*))""",
    re.VERBOSE,
)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86400, "w": 604800}
_MAX_LENGTH = 2000
_MAX_VALUES = 100

_OF_SENDING = {
    "forwarded": "id IN (SELECT id FROM forwards WHERE state = 'accepted')",
    "forward_failed": "id IN (SELECT id FROM forwards WHERE state = 'failed')",
    "replayed": "id IN (SELECT delivery_id FROM replies WHERE manner != 'forwarded')",
}


def _flagged(wanted: Flag) -> str:
    """As a list of values, since an index cannot test a bit."""
    return f"flags IN ({', '.join(str(value) for value in range(2 * max(Flag)) if value & wanted.value)})"


FILTER_STATES = {
    **{flag.codes[0]: _flagged(flag) for flag in Flag},
    "repeat": _flagged(REPEAT),
    "rejected": f"verdict IN ({', '.join(repr(verdict.value) for verdict in sorted(REJECTED))})",
    "starred": "starred",
    "noted": "note > ''",
    **_OF_SENDING,
}
"""The values of `is:`."""

# LIKE is several times quicker than lower(), but it stops at the first NUL. So does GLOB, which is the
# quickest way to learn of one: it then misses a mark put after the body.
_MARK = f"^{os.urandom(8).hex()}"
_HOLDS_TEXT = rf"""
    CAST(body AS TEXT) LIKE ? ESCAPE '\' OR CAST(headers AS TEXT) LIKE ? ESCAPE '\'
    OR CAST(target AS TEXT) LIKE ? ESCAPE '\'
    OR +id IN (SELECT id FROM deliveries WHERE note > '' AND note LIKE ? ESCAPE '\')
    OR body || '{_MARK}' NOT GLOB '*{_MARK}' AND instr(lower(body), lower(?))"""

# Only methods other than POST have an index, and SQLite must be told when that one serves.
_ODD_METHOD = " AND method != 'POST'"
_BETWEEN_IDS = "id BETWEEN ? AND ?"

_Sql = tuple[str, list[object]]


class FilterError(HookscopeError):
    pass


class Clause(NamedTuple):
    sql: str
    parameters: list[object]
    swept_column: str | None = None
    """The one column that it asks about, if that has an index but the clause gives no place in it to look."""
    in_order_of_ids: bool = False
    """An index lists its matches so."""


class Filter(Struct, frozen=True):
    """A delivery matches if every clause holds."""

    by_field: tuple[Clause, ...] = ()
    by_text: tuple[Clause, ...] = ()

    def sql(self, indexed: Clause | None = None) -> str:
        """A plus keeps SQLite off a clause's index: with no statistics, it would pick one at random."""
        fields = (clause.sql if clause is indexed else f"+({clause.sql})" for clause in self.by_field)
        return " AND ".join([*fields, *(clause.sql for clause in self.by_text)]) or "1"

    @property
    def parameters(self) -> list[object]:
        return [each for clause in self.by_field + self.by_text for each in clause.parameters]

    def without_repeats(self) -> "Filter":
        return Filter((Clause(f"NOT {FILTER_STATES['repeat']}", []), *self.by_field), self.by_text)

    @property
    def joins(self) -> str:
        """What must follow `deliveries` in the query."""
        return "CROSS JOIN requests USING (id)" if self.by_text else ""


def asks_for_repeats(text: str) -> bool:
    return bool(re.search(r"(?<!\S)is:\S*(repeat|duplicate|retry|conflict)", text, re.IGNORECASE))


def asks_about_sending(text: str) -> bool:
    """Whether a handler's reply can change what the filter matches."""
    return bool(re.search(r"is:\S*(forward|replay)", text, re.IGNORECASE))


def parse(text: str, now: int) -> Filter:
    text = text[: _MAX_LENGTH + 1].encode("utf-8", "replace").decode()
    terms = [match for match in _TERM.finditer(text) if match[0]]
    values = sum(1 + (each["bare"] or "").count(",") * bool(each["key"]) for each in terms)
    if len(text) > _MAX_LENGTH or values > _MAX_VALUES:
        raise FilterError(
            _("A filter holds at most {length} characters and {values} values.").format(
                length=_MAX_LENGTH, values=_MAX_VALUES
            )
        )
    return Filter(
        tuple(_clause(each, now) for each in terms if each["key"]),
        tuple(_clause(each, now) for each in terms if not each["key"]),
    )


def _clause(match: re.Match[str], now: int) -> Clause:
    key, quoted, bare = (match["key"] or "").lower(), match["quoted"], match["bare"]
    if bare and bare.startswith('"') and bare.count('"') == 1:
        raise FilterError(_("The quote before {text} is never closed.").format(text=bare[1:] or "…"))
    value = bare if quoted is None else re.sub(r'\\(["\\])', r"\1", quoted)
    sql, parameters = _field(key, value, quoted is not None, now) if key else _free_text(value)
    if match["negated"]:
        odd_method = _ODD_METHOD if key == "method" and "POST" in parameters else ""
        return Clause(f"NOT coalesce({sql}, 0){odd_method}", parameters, _INDEXED.get(key))
    starts_with_wildcard = quoted is None and ",*" in f",{value}"
    swept_column = _INDEXED.get(key) if starts_with_wildcard else None
    return Clause(f"({sql})", parameters, swept_column, sql in (f"{_INDEXED.get(key)} = ?", _BETWEEN_IDS))


def _free_text(text: str) -> _Sql:
    pattern = "%" + re.sub(r"[%_\\]", r"\\\g<0>", text) + "%"
    return _HOLDS_TEXT, [*[pattern] * 4, text]


def _field(key: str, value: str, literal: bool, now: int) -> _Sql:
    if key not in FILTER_KEYS:
        raise FilterError(
            _("{key}: is not a filter. Use one of {known}, or put the text in quotes.").format(
                key=key, known=", ".join(FILTER_KEYS)
            )
        )
    choices = [value] if literal else value.split(",")
    if not all(choices):
        raise FilterError(_("{key}: needs a value after it.").format(key=key))
    clauses = []
    for choice in choices:
        if key in _TEXT_COLUMNS:
            clauses.append(_text(_TEXT_COLUMNS[key], choice, literal))
        elif key in _TIME_COMPARISONS:
            clauses.append((f"received_at {_TIME_COMPARISONS[key]} ?", [_moment(key, choice, now)]))
        else:
            clauses.append(_CODED[key](choice.lower().replace("-", "_")))
    return " OR ".join(sql for sql, _values in clauses), [each for _sql, values in clauses for each in values]


def _text(column: str, value: str, literal: bool) -> _Sql:
    if literal or "*" not in value:
        return f"{column} = ?", [value]
    return f"{column} GLOB ?", [re.sub(r"[?\[]", r"[\g<0>]", value)]


def _moment(key: str, value: str, now: int) -> int:
    if match := re.fullmatch(r"([0-9]{1,9})([smhdw])", value):
        return now - int(match[1]) * _SECONDS[match[2]] * 1000
    try:
        return round(datetime.fromisoformat(value).timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        raise _expected(key, "30s, 10m, 2h, 7d, 2026-08-25, 2026-08-25T16:00", value) from None


def _state(value: str) -> _Sql:
    if value not in FILTER_STATES:
        raise _expected("is", ", ".join(FILTER_STATES), value)
    return FILTER_STATES[value], []


def _verdict(value: str) -> _Sql:
    if value not in list(Verdict):
        raise _expected("verdict", ", ".join(Verdict), value)
    return "verdict = ?", [value]


def _status(value: str) -> _Sql:
    if not re.fullmatch(r"[1-5]([0-9]{2}|xx)", value):
        raise _expected("status", "401, 4xx", value)
    if "x" not in value:
        return "status = ?", [int(value)]
    return "status BETWEEN ? AND ?", [int(value.replace("x", "0")), int(value.replace("x", "9"))]


def _method(value: str) -> _Sql:
    return "method = ?" + _ODD_METHOD * (value != "post"), [value.upper().replace("_", "-")]


def _id(value: str) -> _Sql:
    if not (match := re.fullmatch(r"#?([0-9]{1,18})(?:\.\.([0-9]{1,18}))?", value)):
        raise _expected("id", "41, 41..50", value)
    return _BETWEEN_IDS, [int(match[1]), int(match[2] or match[1])]


def _expected(key: str, examples: str, value: str) -> FilterError:
    return FilterError(
        _("{key}: takes a value such as {examples}; not {value}.").format(
            key=key, examples=examples, value=value
        )
    )


_TEXT_COLUMNS = {
    "source": "source",
    "vendor": "vendor",
    "type": "event_type",
    "doc": "document_id",
    "event": "event_id",
}
_INDEXED = {**_TEXT_COLUMNS, "verdict": "verdict", "status": "status"}
_TIME_COMPARISONS = {"since": ">=", "until": "<"}
_CODED: dict[str, Callable[[str], _Sql]] = {
    "is": _state,
    "verdict": _verdict,
    "status": _status,
    "method": _method,
    "id": _id,
}
FILTER_KEYS = (*_TEXT_COLUMNS, *_CODED, *_TIME_COMPARISONS)
