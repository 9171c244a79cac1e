"""Narrowing a search to the matches of one clause, where they are few."""

from array import array
from itertools import pairwise

from hookscope.model.progress import Progress
from hookscope.store import parallel
from hookscope.store.filters import Clause, Filter
from hookscope.store.log import Log, among, select_ids

FEW = 15_000
FEW_VALUES = 1000


def few_candidates(log: Log, wanted: Filter, span: range, progress: Progress) -> "array[int] | None":
    """None if each clause has many matches: reading in order then soon finds some."""
    for clause in wanted.by_field:
        if not (column := clause.swept_column):
            ids = select_ids(log, *_query(clause))
        elif listed := _as_list_of_values(log, clause, column):
            ids = select_ids(log, *_query(listed))
        else:
            parts = [_query(part) for part in _cut_up(log, clause, column, span)]
            ids = parallel.select_in_parts(log, parts, FEW, progress)
        if len(ids) < FEW:
            return ids
    return None


def _query(clause: Clause) -> tuple[str, list[object]]:
    return f"SELECT id FROM deliveries WHERE {clause.sql} LIMIT {FEW}", clause.parameters


def _as_list_of_values(log: Log, clause: Clause, column: str) -> Clause | None:
    """Hops from each of the column's values to the next, and tries the clause once on each."""
    tried = log.rows(
        f"""WITH RECURSIVE seen ({column}) AS (
            SELECT min({column}) FROM deliveries
            UNION ALL
            SELECT (SELECT min({column}) FROM deliveries WHERE {column} > seen.{column})
            FROM seen WHERE {column} NOTNULL LIMIT {FEW_VALUES}
        ) SELECT {column}, {clause.sql} FROM seen""",
        clause.parameters,
    )
    if len(tried) == FEW_VALUES:
        return None
    passing = [value for value, passes in tried if passes]
    listed = f"{column} IN ({', '.join('?' * len(passing))})"
    if None in passing:  # The hops end on NULL, so that has been tried too.
        return Clause(f"{listed} OR {column} IS ?", [*passing, None])
    return Clause(listed, passing)


def _cut_up(log: Log, clause: Clause, column: str, span: range) -> list[Clause]:
    """Into stretches of the column's index, cut at the values of evenly spaced rows."""
    spaced = among(span[:: parallel.ROWS_A_PART])
    values = f"SELECT DISTINCT {column} AS cut FROM deliveries WHERE id IN {spaced} AND +cut NOTNULL"
    cuts = log.rows(f"{values} ORDER BY +cut")
    edges = [cut for (cut,) in cuts] or [""]
    stretches = [
        Clause(f"{column} IS ?", [None]),
        Clause(f"{column} < ?", edges[:1]),
        *(Clause(f"{column} >= ? AND {column} < ?", list(ends)) for ends in pairwise(edges)),
        Clause(f"{column} >= ?", edges[-1:]),
    ]
    return [
        Clause(f"{stretch.sql} AND +({clause.sql})", stretch.parameters + clause.parameters)
        for stretch in stretches
    ]
