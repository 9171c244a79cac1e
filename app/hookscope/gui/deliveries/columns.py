"""What each column of the list shows, and how it sorts."""

from collections.abc import Sequence
from datetime import date

from PySide6.QtCore import Qt

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.long_list import Column
from hookscope.gui.widgets.text_runs import TextRun, state_run
from hookscope.i18n import _, ngettext
from hookscope.model.delivery import BatchSummary, Delivery
from hookscope.model.ordering import Sort
from hookscope.model.response import is_success
from hookscope.model.send_attempt import ForwardState, SendMode
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import REPEAT, Flag
from hookscope.text import local_time, shortened, visible
from hookscope.usecases.deliveries.overview import source_label
from hookscope.usecases.deliveries.query import ListRow
from hookscope.usecases.forwarding.labels import forward_label
from hookscope.usecases.timeline.batch_events import cause_of, documents_text, size_text
from hookscope.vendors.request_fields import ANY_STEP, BODY, steps_of

SORTS = {
    "id": Sort.ID,
    "time": Sort.TIME,
    "source": Sort.SOURCE,
    "event": Sort.EVENT_TYPE,
    "document": Sort.DOCUMENT,
    "reply": Sort.STATUS,
    "verdict": Sort.VERDICT,
    "handler": Sort.HANDLER,
    "flags": Sort.FLAGS,
}
"""The order that each built-in column gives."""

_MAX = 200


def built_in_columns() -> dict[str, Column[ListRow]]:
    return {
        "id": Column("#", 6, lambda row: [TextRun(str(row.delivery.id), Tone.MUTED, mono=True)]),
        "time": Column(_("Time"), 13, _time),
        "source": Column(_("Source"), 13, lambda row: [source_run(row.delivery.source)]),
        "event": Column(_("Event"), 21, _event),
        "document": Column(_("Document"), 11, _document),
        "reply": Column(_("Reply"), 5, _reply),
        "verdict": Column(_("Verdict"), 15, lambda row: [state_run(row.delivery.verdict)]),
        "handler": Column(_("Handler"), 11, _handler),
        "flags": Column(_("Flags"), 20, lambda row: flag_runs(row.delivery)),
    }


def field_heading(field: str, fields: Sequence[str]) -> str:
    """Names a field's column by its last key, or in full if that would not tell it from the others."""
    last, *others = (steps_of(each)[-1:] for each in (field, *fields))
    telling = last and others.count(last) == 1 and not last[0].isdecimal() and last[0] != ANY_STEP
    return visible(shortened(last[0] if telling else field.removeprefix(BODY), 40))


def _time(row: ListRow) -> list[TextRun]:
    timed = row.delivery.timed
    return [time_run(row.delivery.received_at) if timed else TextRun(_("not known"), Tone.MUTED)]


def time_run(epoch_ms: int) -> TextRun:
    """Formats a time of today with its milliseconds, and any other with its date."""
    written = local_time(epoch_ms)
    today = written.startswith(date.today().isoformat())  # noqa: DTZ011
    return TextRun(written[11:] if today else written[5:19], Tone.MUTED, mono=True)


def source_run(source: str) -> TextRun:
    return TextRun(source_label(source), icon="import" if source.startswith(IMPORT_PREFIX) else None)


def _document(row: ListRow) -> list[TextRun]:
    batch = row.delivery.several_events
    if batch and batch.documents > 1:
        return [TextRun(documents_text(batch), Tone.MUTED)]
    return [document_run(row.delivery.document_id)]


def document_run(document_id: str | None) -> TextRun:
    """Formats a document id. It is elided on the left, since sequential ids differ only at the end."""
    return TextRun(visible(document_id or ""), Tone.MUTED, mono=True, elide=Qt.TextElideMode.ElideLeft)


def flag_runs(delivery: Delivery) -> list[TextRun]:
    if batch := delivery.several_events:
        return _batch_flag_runs(delivery, batch)
    links = {
        Flag.DUPLICATE: delivery.repeat_of,
        Flag.RETRY: delivery.repeat_of,
        Flag.OUT_OF_ORDER: delivery.late_after,
    }
    return [state_run(flag, links.get(flag)) for flag in delivery.flags]


def _batch_flag_runs(delivery: Delivery, batch: BatchSummary) -> list[TextRun]:
    """Counts the events that are repeats or late. A batch that is wholly a repeat is flagged as any other."""
    runs = [state_run(flag, cause_of(delivery, flag)) for flag in delivery.flags & ~Flag.OUT_OF_ORDER]
    if batch.repeats and not delivery.flags & REPEAT:
        repeats = ngettext("{count} repeat", "{count} repeats", batch.repeats)
        runs.insert(0, state_run(Flag.DUPLICATE)._replace(text=repeats.format(count=batch.repeats)))
    if batch.late:
        late = _("{count} out of order").format(count=batch.late)
        runs.append(state_run(Flag.OUT_OF_ORDER)._replace(text=late))
    return runs


def _event(row: ListRow) -> list[TextRun]:
    delivery = row.delivery
    title = TextRun(
        visible(shortened(delivery.title, _MAX)), Tone.TEXT if delivery.event_type else Tone.MUTED
    )
    before = [TextRun(tone=Tone.WARNING, icon="star")] * delivery.starred
    before += [TextRun(tone=Tone.ACCENT, icon="note")] * bool(delivery.note)
    if batch := delivery.several_events:
        before.append(TextRun(size_text(batch), Tone.ACCENT, chip=True))
    return [*before, title, *[TextRun(f"×{row.repeats + 1}", Tone.REPEAT, chip=True)] * bool(row.repeats)]


def _reply(row: ListRow) -> list[TextRun]:
    delivery = row.delivery
    status = TextRun(str(delivery.status or ""), Tone.MUTED if delivery.answered else Tone.BAD, mono=True)
    return [status, *[TextRun(tone=Tone.WARNING, icon="warning")] * delivery.ruled]


def status_run(status: int | None) -> TextRun:
    """Formats the HTTP status that a handler returned."""
    icon, tone = ("check", Tone.GOOD) if is_success(status) else ("close", Tone.BAD)
    return TextRun(str(status or _("No reply")), tone, icon, mono=status is not None)


def _handler(row: ListRow) -> list[TextRun]:
    """Formats the handler's latest response. A replay's is marked, to tell it from a forward's."""
    if (send_status := row.send_status) is None:
        return []
    state, replayed = send_status.forward, send_status.mode not in (None, SendMode.FORWARDED)
    if state is ForwardState.DUE:
        return [TextRun(forward_label(state), Tone.MUTED, "clock")]
    if state and state not in (ForwardState.ACCEPTED, ForwardState.FAILED) and not replayed:
        return [
            TextRun(forward_label(state), Tone.MUTED, "check" if state is ForwardState.RECOVERED else "pause")
        ]
    return [status_run(send_status.status), *[TextRun(tone=Tone.MUTED, icon="play")] * replayed]
