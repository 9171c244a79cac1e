"""What a timeline's drawing says: a column of events as they happened, and one as they arrived."""

from collections.abc import Iterator
from typing import NamedTuple

from hookscope.gui.theme import Tone
from hookscope.gui.timeline.styles import FINDINGS
from hookscope.gui.widgets.text_runs import TextRun, state_run
from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.verdict import Flag
from hookscope.text import format_duration, local_time, shortened, visible
from hookscope.usecases.receiver.reply_rules import next_try
from hookscope.usecases.timeline.documents import ABSENCE_NAMES, Document
from hookscope.vendors.envelope import is_number
from hookscope.vendors.timeline import Absence, Certainty, TimelineEvent


class Line(NamedTuple):
    runs: list[TextRun]
    delivery_id: int | None = None


class Card(NamedTuple):
    lines: list[Line]
    number: int | None = None
    """The event's place in the vendor's order. A line joins the two cards that share it."""
    tone: Tone | None = None
    dashed: bool = False


def happened(document: Document) -> Iterator[Card]:
    """Yields a card for each event in the vendor's order, and for each expected event that is absent."""
    timeline, before = document.timeline, None
    for position, timeline_event in enumerate(timeline.events):
        absent = [each for each in timeline.absences if each.beside == position]
        yield from (_absent(each) for each in reversed(absent) if not each.same_instant)
        delivery = timeline_event.delivery
        lines = [_title(timeline_event), Line(_when(delivery, before), delivery.id)]
        yield Card(lines, position + 1, Tone.WARNING if timeline_event.late else None)
        yield from (_absent(each) for each in absent if each.same_instant)
        before = delivery


def arrived(document: Document) -> list[Card]:
    """Returns the cards in the order that their deliveries arrived."""
    timeline = document.timeline
    cards = {
        each.delivery.id: _arrival(document, each, position + 1)
        for position, each in enumerate(timeline.events)
    }
    for stray in timeline.rejected:
        title = Line([_name(stray, Tone.MUTED), state_run(stray.verdict)], stray.id)
        cards[stray.id] = Card([title, Line(_facts(stray), stray.id)], tone=Tone.BAD, dashed=True)
    return [cards[delivery_id] for delivery_id in sorted(cards)]


def _name(delivery: Delivery, tone: Tone = Tone.TEXT) -> TextRun:
    return TextRun(visible(shortened(delivery.title, 80)), tone)


def _title(timeline_event: TimelineEvent, *more: TextRun) -> Line:
    detail = (
        [TextRun(visible(timeline_event.detail), Tone.MUTED, chip=True, mono=True)]
        if timeline_event.detail
        else []
    )
    return Line([_name(timeline_event.delivery), *detail, *more], timeline_event.delivery.id)


def _when(delivery: Delivery, before: Delivery | None) -> list[TextRun]:
    if delivery.order_value is None or delivery.order_text is None:
        return [TextRun(_("No order value"), Tone.MUTED)]
    runs = [TextRun(visible(delivery.order_text), Tone.MUTED, mono=True)]
    if is_number(delivery.order_text):
        return runs
    if 86400e6 < delivery.order_value < 253e15:  # On the same clock as the arrivals beside it.
        runs = [TextRun(local_time(int(delivery.order_value) // 1000, dated=False), Tone.MUTED, mono=True)]
    if before and before.order_value is not None:
        gap = (delivery.order_value - before.order_value) / 1e6
        runs.append(TextRun(f" +{format_duration(gap)}" if gap else " " + _("the same instant"), Tone.MUTED))
    return runs


def _facts(delivery: Delivery) -> list[TextRun]:
    facts = TextRun(f"{local_time(delivery.received_at, dated=False)}  #{delivery.id}", Tone.MUTED, mono=True)
    return (
        [facts]
        if delivery.answered
        else [facts, TextRun(str(delivery.status or ""), Tone.BAD, "close", mono=True)]
    )


def _arrival(document: Document, timeline_event: TimelineEvent, number: int) -> Card:
    lines, before = [_title(timeline_event, *[state_run(Flag.OUT_OF_ORDER)] * timeline_event.late)], None
    for attempt in timeline_event.attempts:
        delivery = attempt.delivery
        runs = _facts(delivery)
        if before or attempt.number > 1 or len(timeline_event.attempts) > 1:
            gap = (
                f", +{format_duration((delivery.received_at - before.received_at) / 1000)}" if before else ""
            )
            runs.append(TextRun(" " + _("attempt {number}").format(number=attempt.number) + gap, Tone.MUTED))
        runs += map(state_run, delivery.flags & ~Flag.OUT_OF_ORDER)
        lines.append(Line(runs, delivery.id))
        before = delivery
    last = timeline_event.attempts[-1]
    if not timeline_event.delivery.answered and (
        due := next_try(document.profile, last.delivery, last.number)
    ):
        lines.append(Line([TextRun(due, Tone.MUTED, "clock")]))
    repeated = Tone.REPEAT if len(timeline_event.attempts) > 1 else None
    return Card(lines, number, Tone.WARNING if timeline_event.late else repeated)


def _absent(absence: Absence) -> Card:
    icon, tone = FINDINGS[absence.certainty]
    reason = {
        Certainty.MISSING: _("It is subscribed to, and overdue."),
        Certainty.AWAITED: _("The vendor's usual delay has not passed."),
        Certainty.NOT_SEEN: _("It may not be subscribed to."),
    }[absence.certainty]
    title = [
        TextRun(absence.event_type, Tone.MUTED),
        TextRun(_(ABSENCE_NAMES[absence.certainty]), tone, icon, chip=True),
    ]
    return Card([Line(title), Line([TextRun(reason, Tone.MUTED)])], tone=tone, dashed=True)
