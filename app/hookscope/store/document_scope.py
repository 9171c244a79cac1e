"""Turning a filter into a test of the table of documents. A document matches if any delivery of it does."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import or_
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.model.filter_text import Term, parse_terms
from hookscope.model.progress import Progress
from hookscope.store import batches, filters, search
from hookscope.store.batches import IS_BATCH, events_of
from hookscope.store.database import IN_ARRAY, Log, json_array, select_ids
from hookscope.store.document_deliveries import BY_DOCUMENT
from hookscope.store.document_fields import OF_DOCUMENT
from hookscope.store.filter_field import FilterValue
from hookscope.store.filters import Filter
from hookscope.store.runs import expand_runs
from hookscope.store.trait_terms import is_trait

_FEW_MATCHES = 20_000
_SHARED_COLUMNS = ("source", "vendor", "doc")
"""The fields whose SQL tests a document's row as well as a delivery's."""
_OWN_TO_EACH = ("name", "doc")
"""The fields whose values differ from one document to the next, and so are no part of its kind."""


class Scope(NamedTuple):
    """SQL that tests one row of `documents`."""

    sql: str = "1"
    parameters: tuple[object, ...] = ()
    by_kind: bool = False
    """It reads only the columns that `document_kinds` has too."""

    def __and__(self, other: "Scope") -> "Scope":
        return self._joined("AND", other)

    def __or__(self, other: "Scope") -> "Scope":
        return self._joined("OR", other)

    def __invert__(self) -> "Scope":
        return self._replace(sql=f"NOT coalesce({self.sql}, 0)")

    def _joined(self, operator: str, other: "Scope") -> "Scope":
        sql = f"({self.sql}) {operator} ({other.sql})"
        return Scope(sql, (*self.parameters, *other.parameters), self.by_kind and other.by_kind)


EVERY_DOCUMENT = Scope(by_kind=True)


def one_of(keys: Iterable[int], column: str = "id") -> Scope:
    return Scope(f"{column} {IN_ARRAY}", (json_array(keys),))


def scope_of(log: Log, text: str, now: int, progress: Progress) -> Scope:
    """Compile a filter, or raise `FilterError`. Whatever needs a search of deliveries is searched now."""
    text, scope, rest = expand_runs(log, text), EVERY_DOCUMENT, []
    compiler = _Compiler(log, now, progress)
    for term in parse_terms(text):
        if term.key in OF_DOCUMENT or term.key in _SHARED_COLUMNS:
            own = compiler.of_document(replace(term, negated=False))
            scope &= ~own if term.negated else own
        else:
            rest.append(term)
    return scope & compiler.with_a_delivery(rest, scope) if rest else scope


def _of_document(term: Term, now: int) -> Scope:
    conditions = [OF_DOCUMENT[term.key](FilterValue(term, value, now)) for value in term.values]
    return reduce(or_, (Scope(each.sql, tuple(each.parameters)) for each in conditions))


def _on_row(wanted: Filter, received_at: str = "received_at") -> Scope:
    sql = " AND ".join(f"({clause.sql})" for clause in wanted.clauses) or "1"
    return Scope(sql.replace("received_at", received_at), tuple(wanted.parameters))


def _is_bound(term: Term) -> bool:
    return term.key in ("since", "until") and not term.negated


class _Compiler:
    """Finds the documents that have a delivery which passes some terms, without reading every delivery.

    A document's row answers for its deliveries' types, verdicts, flags and times. For any other term the
    search starts from the few deliveries that match it, or from the few that do not.
    """

    def __init__(self, log: Log, now: int, progress: Progress) -> None:
        self._log, self._now, self._progress = log, now, progress
        self._batched = batches.any_logged(log)

    def compiled(self, terms: Iterable[Term]) -> Filter:
        return filters.compile_terms(terms, self._now)

    def of_document(self, term: Term) -> Scope:
        """Compile a term that a document's own row answers."""
        own = _of_document(term, self._now) if term.key in OF_DOCUMENT else _on_row(self.compiled([term]))
        if term.key not in _OWN_TO_EACH:
            return own._replace(by_kind=True)
        few = self._keys(own, _FEW_MATCHES)
        return one_of(few) if len(few) < _FEW_MATCHES else own

    def with_a_delivery(self, terms: Sequence[Term], within: Scope) -> Scope:
        wanted = self.compiled(terms)
        others = [term for term in terms if not (is_trait(term) or _is_bound(term))]
        if not others:
            return self._by_row(terms)
        matches = self._matching(wanted, _FEW_MATCHES)
        if len(matches) >= _FEW_MATCHES and (exceptions := self._exceptions(others)) is not None:
            failing = self._keys(self._named_by(exceptions) & ~self._any_delivery(wanted))
            usual = self._by_row([term for term in terms if term not in others])
            return usual & ~one_of(failing) if failing else usual
        if len(matches) < _FEW_MATCHES:
            found = self._named_by(matches)
        elif wanted.reads_request:  # Only a search can use the text index.
            found = self._named_by(self._matching(wanted))
        else:
            return one_of(self._keys(within & self._any_delivery(wanted)))
        # A batch that matches may do so by an event of another document.
        return one_of(self._keys(found & self._any_delivery(wanted) if self._batched else found))

    def _by_row(self, terms: Sequence[Term]) -> Scope:
        """Only a document that lies across an edge of the period needs a look at its deliveries."""
        traits, bounds = self.compiled(filter(is_trait, terms)), self.compiled(filter(_is_bound, terms))
        scope = self._with_trait(traits) if traits.clauses else EVERY_DOCUMENT
        if not bounds.clauses:
            return scope
        since, until = (
            self.compiled(term for term in terms if term.key == key and _is_bound(term))
            for key in ("since", "until")
        )
        starts, ends = _on_row(bounds, "first_at"), _on_row(bounds, "last_at")
        certain = starts & ends if traits.clauses else starts | ends
        overlaps = _on_row(since, "last_at") & _on_row(until, "first_at")
        return scope & overlaps & (certain | self._any_delivery(self.compiled(terms)))

    def _with_trait(self, wanted: Filter) -> Scope:
        sql = f"SELECT DISTINCT traits AS id FROM document_traits WHERE {wanted.sql()}"
        passing = select_ids(self._log, sql, wanted.parameters)
        if len(passing) == self._log.value("SELECT count(*) FROM trait_sets"):
            return EVERY_DOCUMENT
        return one_of(passing, "+traits")._replace(by_kind=True)

    def _exceptions(self, terms: Sequence[Term]) -> list[int] | None:
        """Return the deliveries that fail any of these terms, or None if they are many."""
        opposites = [filters.opposite(term, self._now) for term in terms]
        return search.exceptions(self._log, opposites, _FEW_MATCHES, self._progress)

    def _matching(self, wanted: Filter, limit: int | None = None) -> Sequence[int]:
        return search.matching(self._log, wanted, limit=limit, progress=self._progress)

    def _named_by(self, ids: Sequence[int]) -> Scope:
        listed, batch = one_of(ids), one_of(ids, "batches.id")
        sql = f"""(document_id, source) IN (SELECT * FROM (
            SELECT document_id, source FROM deliveries WHERE {listed.sql} AND NOT test
            UNION ALL SELECT document_id, source FROM batches
            CROSS JOIN batch_events ON {events_of("batches.id")} WHERE {batch.sql}))"""
        return Scope(sql, listed.parameters * 2)

    def _any_delivery(self, wanted: Filter) -> Scope:
        same = "document_id = documents.document_id AND source = documents.source AND NOT test"
        tests, parameters = f"{wanted.joins} WHERE {same} AND {wanted.sql()}", tuple(wanted.parameters)
        if not self._batched:
            return Scope(f"EXISTS (SELECT 1 FROM {BY_DOCUMENT} {tests})", parameters)
        single = Scope(f"EXISTS (SELECT 1 FROM {BY_DOCUMENT} {tests} AND NOT +id {IS_BATCH})", parameters)
        return single | Scope(f"EXISTS (SELECT 1 FROM batched_deliveries AS deliveries {tests})", parameters)

    def _keys(self, scope: Scope, limit: int = -1) -> Sequence[int]:
        """Run a test now, so that the totals and the list need not each run it."""
        sql = f"SELECT id FROM documents WHERE {scope.sql} LIMIT {limit:d}"
        return select_ids(self._log, sql, scope.parameters)
