"""Narrowing a search to the matches of one clause, where they are few."""

from array import array
from itertools import pairwise

from hookscope.model.progress import Progress
from hookscope.store import parallel
from hookscope.store.database import Log, select_ids, sql_in
from hookscope.store.filters import Clause, Filter

FEW = 15_000
FEW_VALUES = 1000

_Query = tuple[str, list[object]]


def few_candidates(log: Log, wanted: Filter, span: range, progress: Progress) -> "array[int] | None":
    """None if each clause has many matches: reading in order then soon finds some."""
    for clause in wanted.by_field:
        if not (column := clause.swept_column):
            ids = select_ids(log, *_query(clause))
        elif listed := _as_list_of_values(log, clause, column):
            ids = select_ids(log, *_query(listed))
        else:
            ids = parallel.select_in_parts(log, _cut_up(log, clause, column, span), FEW, progress)
        if len(ids) < FEW:
            return ids
    return None


def _query(clause: Clause, order: str = "") -> _Query:
    return f"SELECT id FROM deliveries WHERE {clause.sql} {order} LIMIT {FEW}", clause.parameters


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


def _cut_up(log: Log, clause: Clause, column: str, span: range) -> list[_Query]:
    """A stretch of the column's index for each thread, cut by the values of evenly spaced rows."""
    spaced = f"SELECT {column} FROM deliveries WHERE id IN {sql_in(span[:: parallel.ROWS_A_PART])}"
    sample = [value for (value,) in log.rows(f"{spaced} AND +{column} NOTNULL ORDER BY +{column}")] or [""]
    stretches = max(2, parallel.THREADS)
    cuts = [sample[len(sample) * place // stretches] for place in range(1, stretches)]

    def within(stretch: str, *ends: object, order: str = "") -> _Query:
        return _query(Clause(f"{stretch} AND +({clause.sql})", [*ends, *clause.parameters]), order)

    return [
        # Read from the cut outwards, it need not compare each entry with the cut.
        within(f"{column} < ?", cuts[0], order=f"ORDER BY {column} DESC"),
        *(within(f"{column} >= ? AND {column} < ?", *ends) for ends in pairwise(cuts)),
        within(f"{column} >= ?", cuts[-1]),
        within(f"{column} IS ?", None),
    ]
