"""Listing and counting the rows of the table of documents."""

from array import array
from collections import Counter
from collections.abc import Collection, Iterator
from typing import NamedTuple

from hookscope.model.clock import now_ms
from hookscope.model.document import SERIOUS, STATE_NUMBERS, DocumentSort, DocumentState, problem_bits
from hookscope.store.database import Log, select_ids
from hookscope.store.document_scope import Scope, one_of

_UNFINISHED = STATE_NUMBERS[DocumentState.UNFINISHED]
_SERIOUS = problem_bits(SERIOUS)
_FOLLOW_THE_ID = (DocumentSort.NAME, DocumentSort.EVENTS, DocumentSort.SOURCE, DocumentSort.TOOK)
_KIND = "problems, state, sequence"
_FEW_TO_SORT = 5000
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
    limit: int | None = None,
    failing: Collection[int] = (),
) -> "array[int]":
    """Return the keys of the documents in the scope. `failing` are those that fail an expectation."""
    failed = one_of(failing, "+id") if failing and sort is DocumentSort.WORST else Scope("0")
    direction = "DESC" if descending else "ASC"
    rank = _ORDER[sort].format(now=now_ms(), failing=failed.sql)
    rows = f"SELECT id, {rank} AS rank FROM documents WHERE {scope.sql}"
    newest_first = descending != (sort is DocumentSort.TOOK)  # An older document has had longer.
    if sort in _FOLLOW_THE_ID and newest_first:
        # Read forwards, every row would displace one of the best so far.
        rows += " ORDER BY id DESC LIMIT -1"
    ties = "DESC" if newest_first else "ASC"
    sql = f"SELECT id FROM ({rows}) ORDER BY rank {direction}, id {ties} LIMIT {limit or -1:d}"
    return select_ids(log, sql, [*failed.parameters, *scope.parameters])


def first_by_problems(
    log: Log, scope: Scope, its_kinds: Collection[Kind], *, descending: bool, limit: int
) -> "array[int]":
    """Return what `keys_in_order` does for `WORST` if none is failing, and sort only the rows returned."""
    totals: Counter[tuple[int, int, int]] = Counter()
    for kind in its_kinds:
        totals[kind.problems & _SERIOUS, kind.state, kind.problems] += kind.total
    whole, edge, room = [], None, limit
    for rank in sorted(totals, reverse=descending):
        if totals[rank] > max(room, _FEW_TO_SORT):
            edge = rank
            break
        whole.append(rank)
        if (room := room - totals[rank]) <= 0:
            break
    keys = array("q")
    if whole:
        listed = ", ".join(f"({problems}, {state})" for _serious, state, problems in whole)
        ranked = Scope(f"(problems, state) IN (SELECT * FROM (VALUES {listed}))")
        keys += keys_in_order(log, scope & ranked, DocumentSort.WORST, descending=descending, limit=limit)
    if edge:  # Its documents tie, and are so many that reading in the order of ids soon meets enough.
        ties = scope & Scope("+state = ? AND +problems = ?", edge[1:])
        keys += keys_in_order(log, ties, DocumentSort.NEWEST, descending=descending, limit=room)
    return keys[:limit]


def kinds(log: Log, scope: Scope) -> list[Kind]:
    """Count the documents in the scope by kind, from the running totals where those can test it."""
    if not scope.by_kind:
        sql = f"SELECT {_KIND}, count(*), max(id) FROM documents WHERE {scope.sql} GROUP BY {_KIND}"
        return [Kind(*row) for row in log.rows(sql, scope.parameters)]
    latest = f"""SELECT id FROM documents INDEXED BY documents_by_kind
        WHERE ({_KIND}, source) = (kind.problems, kind.state, kind.sequence, kind.source) AND ({scope.sql})
        ORDER BY first_at DESC LIMIT 1"""
    sql = f"""SELECT {_KIND}, sum(total), max(({latest})) FROM (
        SELECT {_KIND}, source, sum(total) AS total FROM document_kinds WHERE {scope.sql}
        GROUP BY {_KIND}, source) AS kind GROUP BY {_KIND}"""
    return [Kind(*row) for row in log.rows(sql, scope.parameters * 2)]


def durations(log: Log, scope: Scope) -> "array[int]":
    """Return the milliseconds that each document with an outcome took, the shortest first."""
    ended = ", ".join(str(STATE_NUMBERS[each]) for each in (DocumentState.ACCEPTED, DocumentState.REJECTED))
    sql = f"SELECT took AS id FROM documents WHERE ({scope.sql}) AND state IN ({ended}) ORDER BY took"
    return select_ids(log, sql, scope.parameters)


def candidates(log: Log, scope: Scope, passing: Collection[int], within: int | None) -> Iterator[Candidate]:
    """Yield the documents in the scope, but for those with a passing sequence that were quick enough."""
    passes = one_of(passing, "sequence") & (Scope() if within is None else Scope("took <= ?", (within,)))
    scope &= ~passes
    columns = "id, revision, sequence, state, took, last_at, vendor"
    sql = f"SELECT {columns} FROM documents WHERE {scope.sql} ORDER BY id"
    with log.explained():
        yield from map(Candidate._make, log.connection.execute(sql, scope.parameters))


def identities(log: Log, keys: Collection[int]) -> list[tuple[int, str, str, str | int | None]]:
    """Return the key, source, id and name of each of these documents, oldest first."""
    listed = one_of(keys)
    sql = f"SELECT id, source, document_id, name FROM documents WHERE {listed.sql} ORDER BY id"
    return log.rows(sql, listed.parameters)
