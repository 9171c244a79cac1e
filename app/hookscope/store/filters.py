"""Compiling a filter's tree of terms to SQL."""

from collections.abc import Iterable
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hookscope.i18n import _
from hookscope.model.filter_text import FilterError, Term, parse_terms, read_terms
from hookscope.store.content_fields import FREE_TEXT
from hookscope.store.filter_field import FilterField, FilterValue, IndexKeys
from hookscope.store.filter_registry import FIELDS, FILTER_STATES
from hookscope.store.forward_status import SENDING_STATES

FILTER_KEYS = tuple(field.usage for field in FIELDS.values())


class Clause(NamedTuple):
    """One term, compiled."""

    field: FilterField
    sql: str
    parameters: list[object]
    indexed: bool = False
    """SQLite can list its matches without reading every delivery."""
    keys: tuple[IndexKeys, ...] = ()
    """A match has one of these in the search index. If there are none, that index cannot help."""
    literal: str = ""
    """As in `Condition`."""


class Filter(Struct, frozen=True):
    """A compiled filter, for `SELECT … FROM deliveries {joins} WHERE {sql()}` with `parameters`."""

    clauses: tuple[Clause, ...] = ()

    def sql(self) -> str:
        """Returns the test of one row.

        Inside `iif`, SQLite picks no clause's index at random, and still stops at the first `OR` that holds.
        """
        return " AND ".join(f"iif({clause.sql}, 1, 0)" for clause in self.clauses) or "1"

    @property
    def parameters(self) -> list[object]:
        return [each for clause in self.clauses for each in clause.parameters]

    @property
    def reads_request(self) -> bool:
        return any(clause.field.reads_request for clause in self.clauses)

    @property
    def index_keys(self) -> list[tuple[IndexKeys, ...]]:
        return [clause.keys for clause in self.clauses if clause.keys]

    @property
    def literal(self) -> str:
        """The longest text that a match must hold, as in `Condition`."""
        return max((clause.literal for clause in self.clauses), key=len, default="")

    @property
    def joins(self) -> str:
        return "CROSS JOIN requests USING (id)" if self.reads_request else ""

    def without_repeats(self) -> "Filter":
        return Filter((Clause(FIELDS["is"], f"NOT {FILTER_STATES['repeat']}", []), *self.clauses))


def parse(text: str, now: int) -> Filter:
    """Compiles a filter, or raises `FilterError`."""
    return compile_terms(parse_terms(text), now)


def compile_terms(terms: Iterable[Term], now: int) -> Filter:
    """Compiles terms that must all hold. The clauses that read no request are tried first."""
    clauses = [_clause(term, now) for term in terms]
    return Filter(tuple(sorted(clauses, key=lambda clause: clause.field.reads_request)))


def opposite(term: Term, now: int) -> Filter:
    """Compiles the filter that matches exactly what a term does not."""
    return compile_terms([replace(term, negated=not term.negated)], now)


def _clause(term: Term, now: int) -> Clause:
    field = _field_of(term)
    conditions = [field.condition(FilterValue(term, value, now)) for value in term.values]
    sql = " OR ".join(f"({condition.sql})" for condition in conditions)
    parameters = [each for condition in conditions for each in condition.parameters]
    if term.negated:
        negation = Clause(field, f"iif({sql}, 0, 1)", parameters)
        if others := next((each.opposite for each in conditions if each.opposite), None):
            listed, bounds = others
            return Clause(field, f"({listed}) AND {negation.sql}", [*bounds, *parameters], indexed=True)
        return negation
    keys = tuple(condition.keys for condition in conditions if any(condition.keys))
    indexed = all(condition.indexed for condition in conditions)
    literal = conditions[0].literal if len(conditions) == 1 else ""
    return Clause(field, sql, parameters, indexed, keys if len(keys) == len(conditions) else (), literal)


def _field_of(term: Term) -> FilterField:
    if not term.key:
        return FREE_TEXT
    field = FIELDS.get(term.key)
    if field is None:
        problem = _("{key}: is not a filter. Use one of {known}, or put the text in quotes.")
        raise FilterError(
            problem.format(key=term.key, known=", ".join(each.usage for each in FIELDS.values()))
        )
    if field.named and not term.name:
        raise FilterError(
            _("{key}: needs a name, as in {usage}:VALUE.").format(key=term.key, usage=field.usage)
        )
    if not all(term.values) and not (field.named and term.quoted):
        raise FilterError(_("{key}: needs a value after it.").format(key=term.field))
    return field


def _states_asked(text: str) -> set[str]:
    terms = (term for term in read_terms(text) if term.key == "is")
    return {FilterValue(term, value, 0).code for term in terms for value in term.values}


def asks_for_repeats(text: str) -> bool:
    return not _states_asked(text).isdisjoint({"repeat", "duplicate", "retry", "conflict"})


def asks_about_sending(text: str) -> bool:
    """Whether a handler's reply can change what the filter matches."""
    return not _states_asked(text).isdisjoint(SENDING_STATES)


def is_volatile(text: str) -> bool:
    """Whether a new delivery can change which of the older ones match."""
    return any(FIELDS[term.key].volatile for term in read_terms(text) if term.key in FIELDS)
