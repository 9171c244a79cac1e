"""The chart of deliveries over time, by outcome. The window, the terminal and the report all draw it."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate

from msgspec import Struct
from msgspec.structs import replace

from hookscope.i18n import N_, ngettext
from hookscope.model.clock import now_ms
from hookscope.model.progress import Progress, no_progress
from hookscope.model.traffic import DeliveryOutcome, Period
from hookscope.store import traffic_counts, traffic_index
from hookscope.store.errors import LogError
from hookscope.store.runs import expand_runs
from hookscope.store.traffic_counts import Buckets, SplitFilter
from hookscope.text import format_count, local_instant, rfc3339
from hookscope.usecases.timeline.index import update_for_filter
from hookscope.usecases.timeline.wording import Span
from hookscope.usecases.workspace import Workspace

MAX_BARS = 120
_STRAGGLERS = 0.02
_DAY = 86_400_000
_STEPS = (
    *(10, 20, 50, 100, 200, 500),
    *(count * unit for unit in (1000, 60_000) for count in (1, 2, 5, 10, 15, 30)),
    *(hours * 3_600_000 for hours in (1, 2, 3, 6, 12)),
)
_TITLES = {
    DeliveryOutcome.REFUSED: Span(N_("Refused"), "bad", "bad"),
    DeliveryOutcome.UNANSWERED: Span(N_("Without a 2xx"), "warning", "refresh"),
    DeliveryOutcome.UNVERIFIED: Span(N_("Unverified"), "muted", "unknown"),
    DeliveryOutcome.REPEAT: Span(N_("Repeats"), "repeat", "repeat"),
    DeliveryOutcome.VERIFIED: Span(N_("Verified"), "good", "good"),
}

OutcomeCounts = dict[DeliveryOutcome, int]
"""Deliveries by outcome, in the order of `DeliveryOutcome`. Zeros are left out."""


class Chart(Struct, frozen=True):
    """One bar for each bucket, from the first matching delivery to the last."""

    buckets: Buckets = Buckets(0, 1, 0)
    bars: list[OutcomeCounts] = []
    earlier: OutcomeCounts = {}
    """The stragglers from long before the first bar, where those are not drawn."""

    @property
    def period(self) -> Period:
        return self.buckets.period(0, len(self.bars) - 1)

    @property
    def totals(self) -> OutcomeCounts:
        return summed([self.earlier, *self.bars])

    @property
    def earlier_note(self) -> str:
        count = sum(self.earlier.values())
        note = ngettext("{count} came earlier", "{count} came earlier", count)
        return note.format(count=format_count(count)) if count else ""

    @property
    def peak(self) -> int:
        return max((sum(bar.values()) for bar in self.bars), default=0)

    def segments(self, height: float, least: float) -> Iterator[tuple[int, DeliveryOutcome, float, float]]:
        """Yields each part of each bar: its bucket, its outcome, its distance from the base, and its height.

        No part is lower than `least`, so that one failure among thousands still shows.
        """
        peak = self.peak
        for bucket, bar in enumerate(self.bars):
            heights = {outcome: max(least, count / peak * height) for outcome, count in bar.items()}
            if heights and (excess := sum(heights.values()) - height) > 0:
                heights[max(bar, key=bar.__getitem__)] -= excess
            base = 0.0
            for outcome, own in heights.items():
                yield bucket, outcome, base, own
                base += own


def traffic_chart(
    workspace: Workspace, text: str = "", progress: Progress = no_progress, bars: int = MAX_BARS
) -> Chart:
    """Counts the deliveries that match a filter in at most `bars` buckets, each of a round length."""
    wanted = prepare_traffic(workspace, text, progress)
    found = traffic_counts.count_by_time(workspace.log, wanted, lambda span: _divided(span, bars), progress)
    if found is None:
        return Chart()
    buckets, counts = found
    return Chart(
        buckets, [{each: n for each, n in zip(DeliveryOutcome, row, strict=True) if n} for row in counts]
    )


def overview_chart(workspace: Workspace, text: str, progress: Progress = no_progress) -> Chart:
    """Charts what matches, but only counts a few stragglers that would squeeze the rest into a corner."""
    chart = traffic_chart(workspace, text, progress)
    running = list(accumulate(sum(bar.values()) for bar in chart.bars))
    first = bisect_right(running, running[-1] * _STRAGGLERS) if running else 0
    if first <= len(running) * 3 // 4:
        return chart
    since = rfc3339(chart.buckets.period(first, first).since)
    return replace(
        traffic_chart(workspace, f"since:{since} {text}", progress), earlier=summed(chart.bars[:first])
    )


def summed(bars: Sequence[OutcomeCounts]) -> OutcomeCounts:
    sums = {outcome: sum(bar.get(outcome, 0) for bar in bars) for outcome in DeliveryOutcome}
    return {outcome: count for outcome, count in sums.items() if count}


def prepare_traffic(workspace: Workspace, text: str, progress: Progress) -> SplitFilter:
    """Compiles a filter, and brings the tables that it will be read from up to date."""
    wanted = traffic_counts.split_filter(expand_runs(workspace.log, text), now_ms())
    update_for_filter(workspace, text, progress)
    with suppress(LogError):  # A log that cannot be written is counted without summaries.
        while traffic_index.advance(workspace.log):
            progress(0, 0)
    return wanted


def outcome_title(outcome: DeliveryOutcome) -> Span:
    return _TITLES[outcome].translated()


def outcome_spans(counts: OutcomeCounts) -> list[Span]:
    """Names each outcome with its count, the sound ones first."""
    titles = ((outcome_title(outcome), count) for outcome, count in reversed(counts.items()))
    return [title._replace(text=f"{title.text} {format_count(count)}") for title, count in titles]


def _divided(span: Period, most: int) -> Buckets:
    """Buckets start on round times of the local clock."""
    length = span.until - span.since
    step = next((each for each in _STEPS if length <= each * (most - 1)), 0)
    step = step or _DAY * -(-length // (_DAY * (most - 1)))
    offset = local_instant(span.since).utcoffset()
    start = span.since - (span.since + int(offset.total_seconds() * 1000 if offset else 0)) % min(step, _DAY)
    return Buckets(start, step, -(-(span.until - start) // step))
