"""The events of one batch: loading them, and saying which are repeats or late."""

from collections.abc import Iterator, Sequence

from hookscope.i18n import N_, _, ngettext
from hookscope.model.delivery import BatchSummary, Delivery
from hookscope.model.verdict import PASSING, Flag
from hookscope.store import delivery_rows
from hookscope.text import format_count
from hookscope.usecases.workspace import Workspace

_MAX_NAMED = 8
_FINDINGS = {
    Flag.DUPLICATE: N_("Received before: {events}."),
    Flag.RETRY: N_("Received before, and not accepted then: {events}."),
    Flag.CONFLICT: N_("Different from when first sent: {events}."),
    Flag.OUT_OF_ORDER: N_("Came after a later event of the same document: {events}."),
    Flag.TEST: N_("The vendor's own test: {events}."),
}


def events_in(workspace: Workspace, delivery: Delivery) -> list[Delivery]:
    """Returns a delivery's events, each as a delivery of its own, or none unless it holds several."""
    return delivery_rows.events_in(workspace.log, delivery.id) if delivery.several_events else []


def batch_record(workspace: Workspace, delivery: Delivery) -> dict[str, object]:
    """Returns the key that `log --json` adds for a delivery with several events. Scripts rely on it."""
    keys = "event_id", "event_type", "document_id", "flags"
    summaries = [event.summary() for event in events_in(workspace, delivery)]
    return {"events": [{key: each[key] for key in keys} for each in summaries]} if summaries else {}


def cause_of(event: Delivery, flag: Flag) -> int | None:
    """Returns the delivery that gave an event one of its flags, unless that is the event's own."""
    links = {Flag.OUT_OF_ORDER: event.late_after, Flag.CONFLICT: event.first_id, Flag.TEST: None}
    link = links.get(flag, event.repeat_of)
    return None if link == event.id else link


def size_text(batch: BatchSummary) -> str:
    return ngettext("{count} event", "{count} events", batch.size).format(count=format_count(batch.size))


def documents_text(batch: BatchSummary) -> str:
    text = ngettext("{count} document", "{count} documents", batch.documents)
    return text.format(count=format_count(batch.documents))


def batch_sentences(
    delivery: Delivery, events: Sequence[Delivery]
) -> Iterator[tuple[Flag | None, str, int | None]]:
    """Yields what there is to say of a batch, each with the flag that it explains and a delivery to go to."""
    if (batch := delivery.several_events) is None:
        return
    words = [_("This delivery holds {count} events.").format(count=format_count(batch.size))]
    if batch.read < batch.size:
        text = _("Only the first {count} were read, so the rest are not flagged or on a timeline.")
        words.append(text.format(count=format_count(batch.read)))
    if delivery.verdict in PASSING and any(event.event_id is None for event in events):
        words.append(_("Those with no id are not checked for repeats."))
    yield None, " ".join(words), None
    for flag, sentence in _FINDINGS.items():
        if flagged := [event for event in events if flag in event.flags]:
            link = next(filter(None, (cause_of(event, flag) for event in flagged)), None)
            yield flag, _(sentence).format(events=_named(flagged, batch.size)), link


def _named(events: Sequence[Delivery], size: int) -> str:
    if len(events) == size:
        return _("every event")
    numbers = ", ".join(str(event.place + 1) for event in events[:_MAX_NAMED])
    if len(events) > _MAX_NAMED:
        text = _("events {numbers} and {count} more")
        return text.format(numbers=numbers, count=format_count(len(events) - _MAX_NAMED))
    return ngettext("event {numbers}", "events {numbers}", len(events)).format(numbers=numbers)
