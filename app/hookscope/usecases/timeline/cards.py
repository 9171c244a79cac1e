"""What a timeline's drawing says: a heading, the events as they happened, and as they arrived."""

from collections.abc import Iterator
from typing import NamedTuple

from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.document import Problem
from hookscope.model.send_attempt import ForwardState, SendStatus
from hookscope.model.verdict import REJECTED, Flag
from hookscope.text import format_count, format_duration, local_time, shortened, visible
from hookscope.usecases.deliveries.inspection import arrival_time
from hookscope.usecases.diagnosis.verdict_text import state_label
from hookscope.usecases.receiver.reply_rules import next_try
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.timeline.wording import Span, ToneName, problem_spans, problem_title, state_span
from hookscope.vendors.timeline import Absence, Certainty
from hookscope.vendors.timeline_events import TimelineEvent

_FLAG_PROBLEMS = {Flag.CONFLICT: Problem.CONFLICT, Flag.OUT_OF_ORDER: Problem.OUT_OF_ORDER}
_MAX_SENTENCE = 160


class Line(NamedTuple):
    spans: list[Span]
    delivery_id: int | None = None


class Card(NamedTuple):
    lines: list[Line]
    number: int | None = None
    """The event's place in the vendor's order. A line joins the two cards that share it."""
    tone: ToneName | None = None
    dashed: bool = False


def heading(document: Document) -> list[list[Span]]:
    """Returns the lines above the cards: what the document is, how it stands, and what to know of it."""
    timeline, state = document.timeline, document.timeline.state
    name = [Span(visible(f"{document.name_label} {timeline.name}".strip()))] if timeline.name else []
    identity = [Span(visible(document.source), "muted"), Span(visible(document.id), "muted", mono=True)]
    lines = [
        [*name, *identity, state_span(document)._replace(chip=True), *problem_spans(document)],
        *([Span(shortened(each.sentence, _MAX_SENTENCE), "bad", "close")] for each in document.unmet),
    ]
    if state and state.advice:
        lines.append([Span(_(state.advice), icon="idea")])
    if not timeline.events:
        lines.append(
            [Span(_("No delivery of it verified, so nothing shown here is proved."), "muted", "info")]
        )
    if document.fragment:
        note = _("This import may hold only some of its events, so none is called missing.")
        lines.append([Span(note, "muted", "info")])
    drawn = len(timeline.strays) + sum(len(event.attempts) for event in timeline.events)
    if document.total > drawn:
        note = _("{count} of its {total} deliveries are drawn.")
        lines.append([Span(note.format(count=drawn, total=format_count(document.total)), "muted", "info")])
    return lines


def happened(document: Document) -> Iterator[Card]:
    """Yields a card for each event in the vendor's order, and for each expected event that is absent."""
    timeline, before = document.timeline, None
    for position, event in enumerate(timeline.events):
        absent = [each for each in timeline.absences if each.beside == position]
        yield from (_absent(each) for each in reversed(absent) if not each.same_instant)
        lines = [_title(event), Line(_when(event, before), event.delivery.id)]
        yield Card(lines, position + 1, "warning" if event.late else None)
        yield from (_absent(each) for each in absent if each.same_instant)
        before = event


def arrived(document: Document) -> list[Card]:
    """Returns the cards in the order that their deliveries arrived."""
    timeline = document.timeline
    cards = [
        (each.delivery.event_key, _arrival(document, each, position + 1))
        for position, each in enumerate(timeline.events)
    ]
    for stray in timeline.strays:
        title = Line([_name(stray.title, "muted"), _verdict(stray)], stray.id)
        cards.append((stray.event_key, Card([title, Line(_facts(stray), stray.id)], tone="bad", dashed=True)))
    return [card for _id, card in sorted(cards, key=lambda pair: pair[0])]


def _name(title: str, tone: ToneName = "text") -> Span:
    return Span(visible(shortened(title, 80)), tone)


def _verdict(stray: Delivery) -> Span:
    refused = stray.verdict in REJECTED
    return Span(state_label(stray.verdict), "bad" if refused else "warning", "bad" if refused else "unknown")


def _flag(flag: Flag) -> Span:
    return problem_title(_FLAG_PROBLEMS.get(flag, Problem.REPEAT))._replace(text=state_label(flag), chip=True)


def _title(event: TimelineEvent, *more: Span) -> Line:
    detail = [Span(visible(event.detail), "muted", chip=True, mono=True)] if event.detail else []
    return Line([_name(event.type or event.delivery.title), *detail, *more], event.delivery.id)


def _when(event: TimelineEvent, before: TimelineEvent | None) -> list[Span]:
    if event.order_value is None or event.order_text is None:
        return [Span(_("No order value"), "muted")]
    if event.happened_at is None:
        return [Span(visible(event.order_text), "muted", mono=True)]
    spans = [Span(local_time(event.happened_at), "muted", mono=True)]  # On the same clock as the arrivals.
    if before and before.happened_at is not None and before.order_value is not None:
        gap = (event.order_value - before.order_value) / 1e6
        spans.append(Span(f" +{format_duration(gap)}" if gap else " " + _("the same instant"), "muted"))
    return spans


def _facts(delivery: Delivery) -> list[Span]:
    facts = [Span(f"{arrival_time(delivery)}  #{delivery.id}", "muted", mono=True)]
    if batch := delivery.several_events:
        place = _("event {number} of {count}").format(number=delivery.place + 1, count=batch.size)
        facts.append(Span(f" {place}", "muted"))
    return (
        facts if delivery.answered else [*facts, Span(str(delivery.status or ""), "bad", "close", mono=True)]
    )


def _arrival(document: Document, event: TimelineEvent, number: int) -> Card:
    lines, before = [_title(event, *[_flag(Flag.OUT_OF_ORDER)] * event.late)], None
    for attempt in event.attempts:
        delivery = attempt.delivery
        spans = _facts(delivery)
        if before or attempt.number > 1 or len(event.attempts) > 1:
            gap = (
                f", +{format_duration((delivery.received_at - before.received_at) / 1000)}" if before else ""
            )
            spans.append(Span(" " + _("attempt {number}").format(number=attempt.number) + gap, "muted"))
        spans += map(_flag, delivery.flags & ~Flag.OUT_OF_ORDER)
        lines.append(Line(spans, delivery.id))
        lines += [Line([span], delivery.id) for span in _forwarding(document.sent_on.get(delivery.id))]
        before = delivery
    last = event.attempts[-1]
    if not event.delivery.answered and (due := next_try(document.profile, last.delivery, last.number)):
        lines.append(Line([Span(due, "muted", "clock")]))
    repeated: ToneName | None = "repeat" if len(event.attempts) > 1 else None
    return Card(lines, number, "warning" if event.late else repeated)


def _forwarding(sent: SendStatus | None) -> Iterator[Span]:
    if sent and sent.forward is ForwardState.FAILED:
        words = _("Handler did not answer") if sent.status is None else _("Handler refused it: {status}")
        yield Span(words.format(status=sent.status), "bad", "send")
    elif sent and sent.forward is ForwardState.DUE:
        yield Span(_("Waiting for the handler"), "muted", "clock")


def _absent(absence: Absence) -> Card:
    word, reason = {
        Certainty.MISSING: (_("Missing"), _("It is subscribed to, and overdue.")),
        Certainty.AWAITED: (_("Still to come"), _("The vendor's usual delay has not passed.")),
        Certainty.NOT_SEEN: (_("Not seen"), _("It may not be subscribed to.")),
    }[absence.certainty]
    chip, stray_id = problem_title(Problem(absence.certainty.value))._replace(text=word, chip=True), None
    if absence.stray:
        chip, stray_id = _verdict(absence.stray)._replace(chip=True), absence.stray.id
        reason = _("It came as #{id}, which did not verify.").format(id=stray_id)
    lines = [
        Line([Span(absence.event_type, "muted"), chip], stray_id),
        Line([Span(reason, "muted")], stray_id),
    ]
    return Card(lines, tone=chip.tone, dashed=True)
