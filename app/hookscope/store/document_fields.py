"""The filter fields that ask about a delivery's document: its state, problems, name and sequence."""

import re
from collections.abc import Callable
from functools import partial

from hookscope.i18n import N_
from hookscope.model.document import SERIOUS, STATE_NUMBERS, DocumentState, Problem, problem_bits
from hookscope.store.filter_field import Condition, FilterField, FilterValue, coded_condition, like_literal

_WHOLE_NUMBER = re.compile(r"0|[1-9][0-9]{0,17}")
_PROBLEM_SQL = {
    **{problem.value: f"problems & {problem_bits([problem])}" for problem in Problem},
    "serious": f"problems & {problem_bits(SERIOUS)}",
    "any": "problems > 0",
    "none": "problems = 0",
}
# Without the plus, SQLite would no longer count documents by kind in the order of their index.
_STATE_SQL = {state.value: f"+state = {STATE_NUMBERS[state]}" for state in DocumentState}


def stored_name(name: str | None) -> str | int | None:
    """Return a name as the table holds it: a whole number as a number, so that it sorts as one."""
    return int(name) if name and _WHOLE_NUMBER.fullmatch(name) else name


def _name(value: FilterValue) -> Condition:
    if not value.has_wildcard:
        return Condition("name COLLATE NOCASE = ?", [stored_name(value.text)])
    return Condition(r"name LIKE ? ESCAPE '\'", [like_literal(value.text).replace("*", "%")])


def _sequence(value: FilterValue) -> Condition:
    if not re.fullmatch(r"[0-9a-f]{12}", value.code):
        raise value.refused("3fa85f64b2c1")
    return Condition("+sequence = ?", [int(value.code, 16)])


OF_DOCUMENT: dict[str, Callable[[FilterValue], Condition]] = {
    "state": partial(coded_condition, _STATE_SQL),
    "problem": partial(coded_condition, _PROBLEM_SQL),
    "name": _name,
    "sequence": _sequence,
}
"""For each field, the test of one row of `documents`."""


def _field(key: str, description: str, *choices: str) -> FilterField:
    def condition(value: FilterValue) -> Condition:
        own = OF_DOCUMENT[key](value)
        sql = f"(document_id, source) IN (SELECT document_id, source FROM documents WHERE {own.sql})"
        return Condition(sql, own.parameters)

    return FilterField(key, description, condition, lambda log: choices, volatile=True)


DOCUMENT_FIELDS = (
    _field("state", N_("The document's state"), *_STATE_SQL),
    _field("problem", N_("A problem of the document"), *_PROBLEM_SQL),
    _field("name", N_("The document's name, such as its folio")),
    _field("sequence", N_("The document's sequence of events")),
)
