"""Counting the deliveries that match a filter, by time and outcome."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from hookscope.model.filter_text import Term, parse_terms
from hookscope.model.progress import Progress
from hookscope.model.traffic import DeliveryOutcome, Period
from hookscope.store import filters, search, traffic_index
from hookscope.store.batch_filters import asks_of_batches
from hookscope.store.database import IN_ARRAY, Log, json_array, sql_in
from hookscope.store.failure_streaks import WITH_FIRST_VERDICTS
from hookscope.store.filters import Filter
from hookscope.store.traffic_index import BLOCK, OUTCOME
from hookscope.store.trait_terms import is_trait

_IN_BLOCKS = f"""(SELECT value * {BLOCK} AS low FROM json_each(?)) CROSS JOIN deliveries
    ON deliveries.id BETWEEN low AND low + {BLOCK - 1} LEFT JOIN first_verdicts USING (id)"""


class Buckets(NamedTuple):
    """Equal stretches of time, side by side. Both `start` and `step` are in milliseconds."""

    start: int
    step: int
    length: int

    def period(self, first: int, last: int) -> Period:
        return Period(self.start + first * self.step, self.start + (last + 1) * self.step)


class SplitFilter(NamedTuple):
    """A filter as its period, and the rest of it."""

    period: Period
    rest: Filter
    whole: Filter
    summarised: Filter
    """The terms of `rest` that the summaries can test."""
    opposites: list[Filter]
    """The opposite of each of its other terms."""


def split_filter(text: str, now: int) -> SplitFilter:
    whole, period, rest = filters.parse(text, now), Period(), []
    for term in parse_terms(text):
        if bounds_period(term):
            [moment] = filters.compile_terms([term], now).parameters
            assert isinstance(moment, int)
            period = period.within(Period(**{term.key: moment}))
        else:
            rest.append(term)

    summarised = filters.compile_terms(filter(_is_summarised, rest), now)
    opposites = [filters.opposite(term, now) for term in rest if not _is_summarised(term)]
    return SplitFilter(period, filters.compile_terms(rest, now), whole, summarised, opposites)


def bounds_period(term: Term) -> bool:
    return term.key in Period._fields and not term.negated and len(term.values) == 1


def count_by_time(
    log: Log, wanted: SplitFilter, divide: Callable[[Period], Buckets], progress: Progress
) -> tuple[Buckets, list[list[int]]] | None:
    """Returns each bucket's counts in the order of `DeliveryOutcome`, or None if nothing matches.

    `divide` is given the period that the matches span, and chooses the buckets.
    """
    with traffic_index.snapshot(log), log.cancellable(progress):
        counter = _counter(log, wanted, progress)
        if (span := counter.span()) is None:
            return None
        buckets = divide(span)
        rows = counter.counts(buckets)
    counts = [[0] * len(DeliveryOutcome) for _bucket in range(buckets.length)]
    for bucket, outcome, count in rows:
        counts[bucket][outcome] += count
    return buckets, counts


def _counter(log: Log, wanted: SplitFilter, progress: Progress) -> "_Summaries | _Matches":
    """Chooses the summaries where they can test the filter, but for a few deliveries that it leaves out."""
    batched = asks_of_batches(log, wanted.rest)  # A summary holds only the first event of a batch.
    if batched or wanted.opposites:
        few = search.matching(log, wanted.whole, limit=search.FEW, progress=progress)
        if len(few) < search.FEW:
            return _Matches(log, few)
    excluded = None if batched else search.exceptions(log, wanted.opposites, search.FEW, progress)
    if excluded is None:
        return _Matches(log, search.matching(log, wanted.whole, progress=progress))
    return _Summaries(log, wanted.period, wanted.summarised, excluded)


def _is_summarised(term: Term) -> bool:
    return term.key in ("source", "vendor") or is_trait(term)


def _bucket(column: str, buckets: Buckets) -> str:
    return f"({column} - {buckets.start:d}) / {buckets.step:d}"


class _Matches:
    """Counts by reading each match."""

    def __init__(self, log: Log, ids: Sequence[int]) -> None:
        self._log, self._ids = log, [json_array(ids)]

    def span(self) -> Period | None:
        sql = f"SELECT min(received_at), max(received_at) + 1 FROM deliveries WHERE id {IN_ARRAY}"
        [(since, until)] = self._log.rows(sql, self._ids)
        return None if since is None else Period(since, until)

    def counts(self, buckets: Buckets) -> list[tuple[int, int, int]]:
        return self._log.rows(
            f"""SELECT {_bucket("received_at", buckets)}, {OUTCOME}, count(*)
            FROM {WITH_FIRST_VERDICTS} WHERE id {IN_ARRAY} GROUP BY 1, 2""",
            self._ids,
        )


class _Summaries:
    """Counts from the summaries, where a block has one, lies within one bar, and holds no excluded id."""

    def __init__(self, log: Log, period: Period, rest: Filter, excluded: Sequence[int]) -> None:
        self._log, self._rest, (since, until) = log, rest, period
        self._of_rows = f"""+received_at >= {since:d} AND +received_at < {until:d} AND {rest.sql()}
            AND +id NOT IN {sql_in(excluded)}"""
        loose = {*traffic_index.unsummarised(log), *(each // BLOCK for each in excluded)}
        self._loose = sorted(loose)
        self._inside: list[tuple[int, int, int]] = []
        sql = "SELECT block, first_at, last_at FROM traffic_blocks WHERE last_at >= ? AND first_at < ?"
        for block, first_at, last_at in log.rows(sql, period):
            if block in loose:
                continue
            if since <= first_at and last_at < until:
                self._inside.append((block, first_at, last_at))
            else:
                self._loose.append(block)

    def span(self) -> Period | None:
        inside = [block for block, _first, _last in self._inside]
        rows = self._select(
            "min(first_at), max(last_at)", inside, "min(received_at), max(received_at)", self._loose
        )
        times = [at for row in rows for at in row if at is not None]
        return Period(min(times), max(times) + 1) if times else None

    def counts(self, buckets: Buckets) -> list[tuple[int, int, int]]:
        whole: list[int] = []
        cut = list(self._loose)
        for block, first_at, last_at in self._inside:
            same = (first_at - buckets.start) // buckets.step == (last_at - buckets.start) // buckets.step
            (whole if same else cut).append(block)
        return self._select(
            f"{_bucket('first_at', buckets)}, outcome, sum(count)",
            whole,
            f"{_bucket('received_at', buckets)}, {OUTCOME}, count(*)",
            cut,
            "GROUP BY 1, 2",
        )

    def _select(
        self, of_summaries: str, summarised: list[int], of_rows: str, read: list[int], grouping: str = ""
    ) -> list[tuple[int, int, int]]:
        return self._log.rows(
            f"""SELECT {of_summaries} FROM traffic_counts
            WHERE block {IN_ARRAY} AND {self._rest.sql()} {grouping}
            UNION ALL SELECT {of_rows} FROM {_IN_BLOCKS} WHERE {self._of_rows} {grouping}""",
            [json_array(summarised), *self._rest.parameters, json_array(read), *self._rest.parameters],
        )
