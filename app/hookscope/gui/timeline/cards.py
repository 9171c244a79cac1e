"""What a timeline's drawing says: a column of events as they happened, and one as they arrived."""

from collections.abc import Iterator
from typing import NamedTuple

from hookscope.gui.theme import Tone
from hookscope.gui.timeline.looks import FINDINGS
from hookscope.gui.widgets.pieces import Piece, state_piece
from hookscope.language import _
from hookscope.model.delivery import Delivery
from hookscope.model.verdict import Flag
from hookscope.text import duration, local_time, shortened, visible
from hookscope.usecases.documents import ABSENCE_NAMES, Document
from hookscope.usecases.rules import next_try
from hookscope.vendors.envelope import is_number
from hookscope.vendors.timeline import Absence, Certainty, Happening


class Line(NamedTuple):
    pieces: list[Piece]
    delivery_id: int | None = None


class Card(NamedTuple):
    lines: list[Line]
    number: int | None = None
    """The event's place in the vendor's order. A line joins the two cards that share it."""
    tone: Tone | None = None
    dashed: bool = False


def happened(document: Document) -> Iterator[Card]:
    timeline, before = document.timeline, None
    for place, happening in enumerate(timeline.happenings):
        absent = [each for each in timeline.absences if each.beside == place]
        yield from (_absent(each) for each in reversed(absent) if not each.same_instant)
        delivery = happening.delivery
        lines = [_title(happening), Line(_when(delivery, before), delivery.id)]
        yield Card(lines, place + 1, Tone.WARNING if happening.late else None)
        yield from (_absent(each) for each in absent if each.same_instant)
        before = delivery


def arrived(document: Document) -> list[Card]:
    timeline = document.timeline
    cards = {
        each.delivery.id: _arrival(document, each, place + 1)
        for place, each in enumerate(timeline.happenings)
    }
    for stray in timeline.strays:
        title = Line([_name(stray, Tone.MUTED), state_piece(stray.verdict)], stray.id)
        cards[stray.id] = Card([title, Line(_facts(stray), stray.id)], tone=Tone.BAD, dashed=True)
    return [cards[delivery_id] for delivery_id in sorted(cards)]


def _name(delivery: Delivery, tone: Tone = Tone.TEXT) -> Piece:
    return Piece(visible(shortened(delivery.title, 80)), tone)


def _title(happening: Happening, *more: Piece) -> Line:
    detail = [Piece(visible(happening.detail), Tone.MUTED, chip=True, mono=True)] if happening.detail else []
    return Line([_name(happening.delivery), *detail, *more], happening.delivery.id)


def _when(delivery: Delivery, before: Delivery | None) -> list[Piece]:
    if delivery.order_value is None or delivery.order_text is None:
        return [Piece(_("No order value"), Tone.MUTED)]
    pieces = [Piece(visible(delivery.order_text), Tone.MUTED, mono=True)]
    if is_number(delivery.order_text):
        return pieces
    if 86400e6 < delivery.order_value < 253e15:  # On the same clock as the arrivals beside it.
        pieces = [Piece(local_time(int(delivery.order_value) // 1000, dated=False), Tone.MUTED, mono=True)]
    if before and before.order_value is not None:
        gap = (delivery.order_value - before.order_value) / 1e6
        pieces.append(Piece(f" +{duration(gap)}" if gap else f" {_('the same instant')}", Tone.MUTED))
    return pieces


def _facts(delivery: Delivery) -> list[Piece]:
    facts = Piece(f"{local_time(delivery.received_at, dated=False)}  #{delivery.id}", Tone.MUTED, mono=True)
    return (
        [facts]
        if delivery.answered
        else [facts, Piece(str(delivery.status or ""), Tone.BAD, "close", mono=True)]
    )


def _arrival(document: Document, happening: Happening, number: int) -> Card:
    lines, before = [_title(happening, *[state_piece(Flag.OUT_OF_ORDER)] * happening.late)], None
    for attempt in happening.attempts:
        delivery = attempt.delivery
        pieces = _facts(delivery)
        if before or attempt.number > 1 or len(happening.attempts) > 1:
            gap = f", +{duration((delivery.received_at - before.received_at) / 1000)}" if before else ""
            pieces.append(Piece(" " + _("attempt {number}").format(number=attempt.number) + gap, Tone.MUTED))
        pieces += map(state_piece, delivery.flags & ~Flag.OUT_OF_ORDER)
        lines.append(Line(pieces, delivery.id))
        before = delivery
    last = happening.attempts[-1]
    if not happening.delivery.answered and (due := next_try(document.profile, last.delivery, last.number)):
        lines.append(Line([Piece(due, Tone.MUTED, "clock")]))
    repeated = Tone.REPEAT if len(happening.attempts) > 1 else None
    return Card(lines, number, Tone.WARNING if happening.late else repeated)


def _absent(absence: Absence) -> Card:
    glyph, tone = FINDINGS[absence.certainty]
    reason = {
        Certainty.MISSING: _("It is subscribed to, and overdue."),
        Certainty.AWAITED: _("The vendor's usual delay has not passed."),
        Certainty.NOT_SEEN: _("It may not be subscribed to."),
    }[absence.certainty]
    title = [
        Piece(absence.event_type, Tone.MUTED),
        Piece(_(ABSENCE_NAMES[absence.certainty]), tone, glyph, chip=True),
    ]
    return Card([Line(title), Line([Piece(reason, Tone.MUTED)])], tone=tone, dashed=True)
