"""The functions that filters and sorts call from SQL."""

import fnmatch
import operator
import re
import sqlite3
from collections.abc import Callable
from functools import lru_cache

from hookscope.content.search_text import fold, inflated, may_hold, request_holds
from hookscope.vendors.payload import Number
from hookscope.vendors.request_fields import as_number, field_reader

_COMPARISONS = {">": operator.gt, ">=": operator.ge, "<": operator.lt, "<=": operator.le}
_SORTED_CHARACTERS = 48
_INTEGER_DIGITS = 18


def register_functions(connection: sqlite3.Connection) -> None:
    connection.create_function("fold", 1, fold, deterministic=True)
    connection.create_function("request_holds", 4, request_holds, deterministic=True)
    connection.create_function("may_hold", 4, may_hold, deterministic=True)
    connection.create_function("field_matches", 5, _field_matches, deterministic=True)
    connection.create_function("field_order", 3, _field_order, deterministic=True)


def _field_matches(field: str, relation: str, wanted: str, headers: bytes, body: bytes) -> bool:
    values = field_reader(field)(headers, inflated(headers, body) or body)
    return any(map(_value_test(relation, wanted), values))


@lru_cache(maxsize=128)
def _value_test(relation: str, wanted: str) -> Callable[[str], bool]:
    """Builds the test of one value. `relation` is `=`, a comparison, or `*` for a pattern."""
    number = as_number(wanted)
    if relation == "*":
        match = re.compile(fnmatch.translate(wanted.replace("[", "[[]").replace("?", "[?]"))).match
        return lambda value: match(fold(value)) is not None
    if relation == "=":  # 1180 is 1180.00 as a number, but the text "007" is not 7.
        return lambda value: (
            fold(value) == wanted
            or (number is not None and type(value) is Number and as_number(value) == number)
        )
    compare = _COMPARISONS[relation]
    if number is None:
        return lambda value: value[:4].isdecimal() and value[4:5] == "-" and compare(fold(value), wanted)
    return lambda value: (found := as_number(value)) is not None and compare(found, number)


def _field_order(field: str, headers: bytes, body: bytes) -> float | str | None:
    """Gives SQLite what it sorts by: no value first, then numbers, then text."""
    if not (values := field_reader(field)(headers, inflated(headers, body) or body)):
        return None
    if (text := values[0]).isascii() and text.isdecimal() and len(text) <= _INTEGER_DIGITS:
        return int(text)
    if (number := as_number(text)) is None:
        return fold(text[:_SORTED_CHARACTERS])
    return int(number) if abs(number) < 1 << 63 and number == int(number) else float(number)
