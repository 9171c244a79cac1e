"""Listing and counting the rows of the table of documents."""

from array import array
from collections.abc import Collection, Iterator
from typing import NamedTuple

from hookscope.model.document import SERIOUS, STATE_NUMBERS, DocumentSort, DocumentState, problem_bits
from hookscope.store.database import Log, select_ids, sql_in
from hookscope.store.document_scope import Scope, one_of

_UNFINISHED = STATE_NUMBERS[DocumentState.UNFINISHED]
_SERIOUS = problem_bits(SERIOUS)
_FOLLOW_THE_ID = (DocumentSort.NAME, DocumentSort.EVENTS, DocumentSort.SOURCE, DocumentSort.TOOK)
_ORDER = {
    DocumentSort.NEWEST: "id",
    DocumentSort.NAME: "coalesce(name, document_id)",
    DocumentSort.SOURCE: "source",
    DocumentSort.STATE: "state",
    DocumentSort.EVENTS: "events",
    DocumentSort.TOOK: f"iif(state = {_UNFINISHED}, {{now}} - started_at, took)",
    DocumentSort.LAST_ARRIVAL: "last_at",
    # Serious problems, then a failed expectation, then the state, then what a handler absorbs.
    DocumentSort.WORST: f"((problems & {_SERIOUS}) << 24) | (({{failing}}) << 23) | (state << 16) | problems",
}


class Kind(NamedTuple):
    """The documents that have the same problems, state and sequence."""

    problems: int
    state: int
    sequence: int
    total: int
    example: int


class Candidate(NamedTuple):
    """What judging a document against an expectation needs of its row."""

    key: int
    revision: int
    sequence: int
    state: int
    took: int | None
    last_at: int
    vendor: str | None


def keys_in_order(
    log: Log,
    scope: Scope,
    sort: DocumentSort,
    *,
    descending: bool,
    now: int,
    limit: int | None = None,
    failing: Collection[int] = (),
) -> "array[int]":
    """Return the keys of the documents in the scope. `failing` are those that fail an expectation."""
    failed = one_of(failing, "+id") if failing and sort is DocumentSort.WORST else Scope("0")
    direction = "DESC" if descending else "ASC"
    rank = _ORDER[sort].format(now=now, failing=failed.sql)
    rows = f"SELECT id, {rank} AS rank FROM documents WHERE {scope.sql}"
    newest_first = descending != (sort is DocumentSort.TOOK)  # An older document has had longer.
    if sort in _FOLLOW_THE_ID and newest_first:
        # Read forwards, every row would displace one of the best so far.
        rows += " ORDER BY id DESC LIMIT -1"
    ties = "DESC" if newest_first else "ASC"
    sql = f"SELECT id FROM ({rows}) ORDER BY rank {direction}, id {ties} LIMIT {limit or -1:d}"
    return select_ids(log, sql, [*failed.parameters, *scope.parameters])


def worst_of(all_kinds: Collection[Kind], count: int) -> Scope:
    """Return a test that the index serves, and that the `count` worst documents pass if none is failing."""
    problems = set()
    for kind in sorted(
        all_kinds, key=lambda kind: (kind.problems & _SERIOUS, kind.state, kind.problems), reverse=True
    ):
        problems.add(kind.problems)
        if (count := count - kind.total) <= 0:
            return Scope(f"problems IN {sql_in(sorted(problems))}")
    return Scope()


def kinds(log: Log, scope: Scope) -> list[Kind]:
    columns = "problems, state, sequence, count(*), max(id)"
    sql = f"SELECT {columns} FROM documents WHERE {scope.sql} GROUP BY 1, 2, 3"
    return [Kind(*row) for row in log.rows(sql, scope.parameters)]


def durations(log: Log, scope: Scope) -> "array[int]":
    """Return the milliseconds that each document with an outcome took, the shortest first."""
    ended = ", ".join(str(STATE_NUMBERS[each]) for each in (DocumentState.ACCEPTED, DocumentState.REJECTED))
    sql = f"SELECT took AS id FROM documents WHERE ({scope.sql}) AND state IN ({ended}) ORDER BY took"
    return select_ids(log, sql, scope.parameters)


def candidates(log: Log, scope: Scope, passing: Collection[int], within: int | None) -> Iterator[Candidate]:
    """Yield the documents in the scope, but for those with a passing sequence that were quick enough."""
    passes = one_of(passing, "sequence") & (Scope() if within is None else Scope("took <= ?", (within,)))
    columns = "id, revision, sequence, state, took, last_at, vendor"
    sql = f"SELECT {columns} FROM documents WHERE ({scope.sql}) AND NOT coalesce({passes.sql}, 0) ORDER BY id"
    with log.explained():
        yield from map(Candidate._make, log.connection.execute(sql, [*scope.parameters, *passes.parameters]))


def identities(log: Log, keys: Collection[int]) -> list[tuple[int, str, str, str | int | None]]:
    """Return the key, source, id and name of each of these documents, oldest first."""
    listed = one_of(keys)
    sql = f"SELECT id, source, document_id, name FROM documents WHERE {listed.sql} ORDER BY id"
    return log.rows(sql, listed.parameters)
