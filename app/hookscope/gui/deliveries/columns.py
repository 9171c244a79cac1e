"""What each column of the list shows, and how it sorts."""

from datetime import date

from PySide6.QtCore import Qt

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.long_list import Column
from hookscope.gui.widgets.pieces import Piece, state_piece
from hookscope.language import _
from hookscope.model.delivery import Delivery
from hookscope.model.reply import Forward, Manner, is_success
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import Flag
from hookscope.store.search import Sort
from hookscope.text import local_time, shortened, visible
from hookscope.usecases.browsing import Row

HANDLER_COLUMN = 7
_LONGEST = 200


def columns() -> list[tuple[Column[Row], Sort | None]]:
    return [
        (Column("#", 6, lambda row: [Piece(str(row.delivery.id), Tone.MUTED, mono=True)]), Sort.ID),
        (Column(_("Time"), 13, lambda row: [time_piece(row.delivery.received_at)]), Sort.TIME),
        (Column(_("Source"), 13, lambda row: [source_piece(row.delivery.source)]), Sort.SOURCE),
        (Column(_("Event"), 21, _event), Sort.EVENT_TYPE),
        (Column(_("Document"), 11, lambda row: [document_piece(row.delivery.document_id)]), Sort.DOCUMENT),
        (Column(_("Reply"), 5, _reply), Sort.STATUS),
        (Column(_("Verdict"), 15, lambda row: [state_piece(row.delivery.verdict)]), Sort.VERDICT),
        (Column(_("Handler"), 11, _handler), None),
        (Column(_("Flags"), 20, lambda row: flag_pieces(row.delivery)), Sort.FLAGS),
    ]


def time_piece(epoch_ms: int) -> Piece:
    """Today's times stand alone. Others carry their date, and show in full in a wider column."""
    written = local_time(epoch_ms)
    today = written.startswith(date.today().isoformat())  # noqa: DTZ011
    return Piece(written[11:] if today else written[5:], Tone.MUTED, mono=True)


def source_piece(source: str) -> Piece:
    name = source.removeprefix(IMPORT_PREFIX)
    return Piece(visible(name), glyph=None if name == source else "import")


def document_piece(document_id: str | None) -> Piece:
    """Ids that count up differ only at their end."""
    return Piece(visible(document_id or ""), Tone.MUTED, mono=True, elide=Qt.TextElideMode.ElideLeft)


def flag_pieces(delivery: Delivery) -> list[Piece]:
    links = {
        Flag.DUPLICATE: delivery.repeat_of,
        Flag.RETRY: delivery.repeat_of,
        Flag.OUT_OF_ORDER: delivery.late_after,
    }
    return [state_piece(flag, links.get(flag)) for flag in delivery.flags]


def _event(row: Row) -> list[Piece]:
    delivery = row.delivery
    title = Piece(
        visible(shortened(delivery.title, _LONGEST)), Tone.TEXT if delivery.event_type else Tone.MUTED
    )
    before = [Piece(tone=Tone.WARNING, glyph="star")] * delivery.starred
    before += [Piece(tone=Tone.ACCENT, glyph="note")] * bool(delivery.note)
    return [*before, title, *[Piece(f"×{row.repeats + 1}", Tone.REPEAT, chip=True)] * bool(row.repeats)]


def _reply(row: Row) -> list[Piece]:
    delivery = row.delivery
    status = Piece(str(delivery.status or ""), Tone.MUTED if delivery.answered else Tone.BAD, mono=True)
    return [status, *[Piece(tone=Tone.WARNING, glyph="warning")] * delivery.ruled]


def answer_piece(status: int | None) -> Piece:
    """What a handler answered."""
    glyph, tone = ("check", Tone.GOOD) if is_success(status) else ("close", Tone.BAD)
    return Piece(str(status or _("No reply")), tone, glyph, mono=status is not None)


def _handler(row: Row) -> list[Piece]:
    """The latest answer. One to a replay is marked, so that it is not taken for the forward's."""
    if (handling := row.handling) is None:
        return []
    if handling.forward is Forward.DUE:
        return [Piece(_("Waiting"), Tone.MUTED, "clock")]
    if handling.manner is None:
        return [Piece(_("Loop") if handling.forward is Forward.HELD_LOOP else _("Held"), Tone.MUTED, "pause")]
    replayed = [Piece(tone=Tone.MUTED, glyph="play")] * (handling.manner is not Manner.FORWARDED)
    return [answer_piece(handling.status), *replayed]
