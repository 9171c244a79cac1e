"""Turning a filter into a test of the table of documents. A document matches if any delivery of it does."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from hookscope.model.document import Problem, problem_bits
from hookscope.model.filter_text import Term, parse_terms
from hookscope.model.progress import Progress
from hookscope.store import filters, search
from hookscope.store.database import Log, select_ids, sql_in
from hookscope.store.document_deliveries import BY_DOCUMENT
from hookscope.store.document_fields import OF_DOCUMENT
from hookscope.store.filter_field import FilterValue
from hookscope.store.filters import Filter
from hookscope.store.runs import expand_runs

_FEW_MATCHES = 20_000
_SHARED_COLUMNS = ("source", "vendor", "doc")
"""The fields whose SQL tests a document's row as well as a delivery's."""
_IRREGULAR = (
    f"problems & {problem_bits([Problem.STRAY, Problem.UNVERIFIED, Problem.CONFLICT])} OR sequence = 0"
)
"""The documents that may have deliveries of a type or verdict that their sequence does not show."""


class Scope(NamedTuple):
    """SQL that tests one row of `documents`."""

    sql: str = "1"
    parameters: tuple[object, ...] = ()

    def __and__(self, other: "Scope") -> "Scope":
        return Scope(f"({self.sql}) AND ({other.sql})", (*self.parameters, *other.parameters))

    def __or__(self, other: "Scope") -> "Scope":
        return Scope(f"({self.sql}) OR ({other.sql})", (*self.parameters, *other.parameters))


def one_of(keys: Iterable[int], column: str = "id") -> Scope:
    return Scope(f"{column} IN (SELECT value FROM json_each(?))", (msgspec.json.encode(list(keys)).decode(),))


def scope_of(log: Log, text: str, now: int, progress: Progress) -> Scope:
    """Compile a filter, or raise `FilterError`. Whatever needs a search of deliveries is searched now."""

    def compiled(terms: Sequence[Term]) -> Filter:
        return filters.parse(" ".join(text[term.start : term.end] for term in terms), now)

    text, scope, rest = expand_runs(log, text), Scope(), []
    for term in parse_terms(text):
        if term.key in OF_DOCUMENT:
            scope &= _of_document(term, now)
        elif term.key in _SHARED_COLUMNS:
            scope &= _on_row(compiled([term]))
        else:
            rest.append(term)
    if not rest:
        return scope
    if all(term.key in ("since", "until") and not term.negated for term in rest):
        since, until = (compiled([term for term in rest if term.key == key]) for key in ("since", "until"))
        return scope & _in_period(compiled(rest), since, until)
    if all(term.key in ("type", "verdict") for term in rest):
        return scope & _by_example(log, compiled(rest))
    return scope & _searched(log, compiled(rest), scope, progress)


def _of_document(term: Term, now: int) -> Scope:
    conditions = [OF_DOCUMENT[term.key](FilterValue(term, value, now)) for value in term.values]
    sql = " OR ".join(f"({each.sql})" for each in conditions)
    parameters = tuple(value for each in conditions for value in each.parameters)
    return Scope(f"NOT coalesce({sql}, 0)" if term.negated else sql, parameters)


def _on_row(wanted: Filter, received_at: str = "received_at") -> Scope:
    sql = " AND ".join(f"({clause.sql})" for clause in wanted.clauses) or "1"
    return Scope(sql.replace("received_at", received_at), tuple(wanted.parameters))


def _any_delivery(wanted: Filter) -> Scope:
    same = "document_id = documents.document_id AND source = documents.source AND NOT test"
    sql = f"EXISTS (SELECT 1 FROM {BY_DOCUMENT} {wanted.joins} WHERE {same} AND {wanted.sql()})"
    return Scope(sql, tuple(wanted.parameters))


def _in_period(period: Filter, since: Filter, until: Filter) -> Scope:
    """Only a document that starts before the period and ends after it needs a look at its deliveries."""
    overlaps = _on_row(since, "last_at") & _on_row(until, "first_at")
    return overlaps & (_on_row(period, "first_at") | _on_row(period, "last_at") | _any_delivery(period))


def _by_example(log: Log, wanted: Filter) -> Scope:
    """Regular documents with one sequence have the same types and verdict, so one answers for the rest."""

    def matching(column: str, among: Scope) -> Scope:
        found = among & _any_delivery(wanted)
        sql = f"SELECT {column} AS id FROM documents WHERE {found.sql}"
        return one_of(select_ids(log, sql, found.parameters), f"+{column}")

    rows = log.rows(f"SELECT problems, {_IRREGULAR}, id FROM documents GROUP BY problems, state, sequence")
    regular = matching("sequence", one_of(key for _problems, irregular, key in rows if not irregular))
    suspect = sql_in([problems for problems, irregular, _key in rows if irregular])
    others = matching("id", Scope(f"problems IN {suspect} AND ({_IRREGULAR})"))
    return Scope(f"iif({_IRREGULAR}, {others.sql}, {regular.sql})", (*others.parameters, *regular.parameters))


def _searched(log: Log, wanted: Filter, within: Scope, progress: Progress) -> Scope:
    """From few matches, it is quicker to go to their documents than to try every document."""
    matches = search.matching(log, wanted, limit=_FEW_MATCHES, progress=progress)
    if len(matches) >= _FEW_MATCHES and wanted.reads_request:  # Only a search can use the text index.
        matches = search.matching(log, wanted, progress=progress)
    if len(matches) < _FEW_MATCHES or wanted.reads_request:
        listed = one_of(matches)
        named = f"SELECT document_id, source FROM deliveries WHERE {listed.sql} AND NOT test"
        found = Scope(f"(document_id, source) IN ({named})", listed.parameters)
    else:
        found = within & _any_delivery(wanted)
    return one_of(select_ids(log, f"SELECT id FROM documents WHERE {found.sql}", found.parameters))
