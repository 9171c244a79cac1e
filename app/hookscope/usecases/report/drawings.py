"""The report's pictures as SVG: the chart, and a document's timeline."""

from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

from hookscope.i18n import _
from hookscope.text import format_count, format_duration
from hookscope.usecases.report.markup import spans_tag, tag
from hookscope.usecases.timeline.cards import heading
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.timeline.layout import Box, Join, PlacedCard, TimelineLayout
from hookscope.usecases.timeline.wording import Span
from hookscope.usecases.traffic.chart import Chart, outcome_spans, outcome_title
from hookscope.usecases.traffic.period import clock_times

_CHART_HEIGHT = 72
_LINE_HEIGHT = 21
_CHANNEL = 50


def chart_figure(chart: Chart) -> Element:
    parts = (
        tag(
            "rect",
            outcome_title(outcome).tone,
            x=bucket + 0.1,
            y=round(_CHART_HEIGHT - base - height, 2),
            width=0.8,
            height=round(height, 2),
        )
        for bucket, outcome, base, height in chart.segments(_CHART_HEIGHT, 3)
    )
    bars = tag(
        "svg",
        "chart",
        *parts,
        viewBox=f"0 0 {len(chart.bars)} {_CHART_HEIGHT}",
        preserveAspectRatio="none",
        role="img",
        aria_label=", ".join(each.text for each in outcome_spans(chart.totals)),
    )
    start, end = clock_times(*chart.period)
    start = f"{start} ({chart.earlier_note})" if chart.earlier else start
    scale = _("Each bar is {length}. The tallest has {count}.").format(
        length=format_duration(chart.buckets.step / 1000), count=format_count(chart.peak)
    )
    return tag(
        "figure", "", bars, tag("figcaption", "", *(tag("span", "", each) for each in (start, scale, end)))
    )


def timeline_figure(document: Document) -> Element:
    """Draws the cards and arrows. The heading is left to the page, where it can wrap."""
    layout = TimelineLayout(document, _estimated_width, _LINE_HEIGHT)
    layout.fit(layout.minimum_width + _CHANNEL)
    titles = layout.labels[len(heading(document)) :]
    top = min(box.top for _spans, box in titles)
    return tag(
        "svg",
        "timeline",
        *(_text(spans, box) for spans, box in titles),
        *map(_arrow, layout.joins),
        *(part for placed in layout.cards for part in _card(placed)),
        viewBox=f"0 {top} {layout.width} {layout.height - top}",
        width=layout.width,
    )


def _estimated_width(spans: Sequence[Span]) -> int:
    """The reader's fonts are not known, so this errs on the wide side."""
    return sum(
        round(len(each.text) * (7 if each.mono else 6.9)) + 6 + 18 * bool(each.icon) + 12 * each.chip
        for each in spans
    )


def _place(box: Box) -> dict[str, int]:
    return {"x": box.left, "y": box.top, "width": box.width, "height": box.height}


def _text(spans: Sequence[Span], box: Box) -> Element:
    return tag("foreignObject", "", spans_tag(spans, "line"), **_place(box))


def _card(placed: PlacedCard) -> Iterator[Element]:
    card, badge = placed.card, placed.badge
    yield tag("rect", f"card {card.tone or 'edge'}{' dashed' * card.dashed}", rx=7, **_place(placed.box))
    if badge:
        radius, tone = badge.width // 2, card.tone or "accent"
        x, y = badge.left + radius, badge.top + radius
        yield tag("circle", f"badge {tone}", cx=x, cy=y, r=radius)
        yield tag("text", tone, str(card.number), x=x, y=y)
    yield from (_text(line.spans, box) for line, box in placed.lines)


def _arrow(join: Join) -> Element:
    (x1, y1), (x2, y2) = join.start, join.end
    middle = (x1 + x2) // 2
    outline = f"M{x1} {y1}C{middle} {y1} {middle} {y2} {x2} {y2}m-7 -4l7 4l-7 4"
    return tag("path", f"arrow {join.tone or 'faint'}", d=outline)
