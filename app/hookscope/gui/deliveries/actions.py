"""Stars, notes, copying and deleting, for the selected deliveries."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from hookscope.gui.widgets.controls import action, editor
from hookscope.gui.widgets.dialogs import Dialog, ask
from hookscope.gui.window import MainWindow
from hookscope.i18n import _, ngettext
from hookscope.model.delivery import Delivery
from hookscope.model.filter_text import filter_term
from hookscope.model.list_settings import BUILT_IN_COLUMNS
from hookscope.model.progress import Progress
from hookscope.text import format_count, local_time, shortened, spreadsheet_text, visible
from hookscope.usecases.deliveries.columns import field_cells
from hookscope.usecases.deliveries.delete import delete_deliveries, deletion_warning
from hookscope.usecases.deliveries.query import set_note, set_starred, stream_deliveries

_MAX_COPIED = 10_000


def install(window: MainWindow) -> None:
    """Adds these actions to the Delivery menu and the detail pane."""
    pane = window.deliveries
    pane.menu.addSeparator()
    star = pane.add_action(_("Star"), partial(_toggle_star, window), "Ctrl+D", "star")
    note = pane.add_action(
        _("Note…"), partial(_edit_note, window), "Ctrl+M", "note", lambda count: count == 1
    )
    pane.detail.add_tool(star, with_text=False)
    pane.detail.add_tool(note, with_text=False)
    copy, delete = QKeySequence.StandardKey.Copy, QKeySequence.StandardKey.Delete
    pane.add_action(
        _("Copy rows"),
        partial(_copy_rows, window),
        copy,
        "copy",
        lambda count: 0 < count <= _MAX_COPIED,
        in_list_only=True,
    )
    alike = pane.menu.addMenu(_("Show only"))
    alike.aboutToShow.connect(partial(_offer_filters, window, alike))
    pane.add_action(_("Go to what caused the flag"), lambda _ids: _follow_flag(window), "Ctrl+J", "arrow")
    pane.menu.addSeparator()
    pane.add_action(_("Delete…"), partial(_delete, window), delete, "delete", in_list_only=True)
    everything = action(window, _("Delete all that are listed…"), lambda: _delete(window, pane.model.ids[:]))
    pane.menu.aboutToShow.connect(lambda: everything.setEnabled(pane.model.complete and bool(pane.model.ids)))
    pane.menu.addAction(everything)


def _toggle_star(window: MainWindow, ids: Sequence[int]) -> None:
    workspace = window.session.workspace
    window.session.jobs.run(
        lambda _progress: set_starred(
            workspace, ids, not all(each.starred for each in stream_deliveries(workspace, ids))
        )
    )


def _edit_note(window: MainWindow, ids: Sequence[int]) -> None:
    for delivery in stream_deliveries(window.session.workspace, ids):
        _NoteDialog(window, delivery.id, delivery.note).open()


class _NoteDialog(Dialog):
    def __init__(self, window: MainWindow, delivery_id: int, note: str) -> None:
        super().__init__(window, _("Note on #{id}").format(id=delivery_id), verb=_("Save"))
        self._session, self._delivery_id = window.session, delivery_id
        self._editor = editor(_("Note"), note)
        self.body.addWidget(self._editor)
        self._editor.setFocus()

    def submit(self) -> None:
        session, note = self._session, self._editor.toPlainText()
        self.run_and_close(
            session.jobs, lambda _progress: set_note(session.workspace, self._delivery_id, note)
        )


def _copy_rows(window: MainWindow, ids: Sequence[int]) -> None:
    workspace, columns = window.session.workspace, window.deliveries.header.columns
    fields = [each.key for each in columns if not each.hidden and each.key not in BUILT_IN_COLUMNS]

    def as_text(progress: Progress) -> str:
        cells = field_cells(workspace, ids, fields, progress)
        rows = stream_deliveries(workspace, ids)
        return "\n".join(_as_line(row, cells.get(row.id, {}).values()) for row in rows)

    window.session.jobs.run(as_text, window.session.copy)


def _as_line(row: Delivery, fields: Iterable[str]) -> str:
    cells = [
        str(row.id),
        local_time(row.received_at) if row.timed else "",
        row.source,
        row.title,
        row.document_id or "",
        row.verdict,
    ]
    return "\t".join(spreadsheet_text(visible(cell)) for cell in (*cells, ",".join(row.flags.codes), *fields))


def _offer_filters(window: MainWindow, menu: QMenu) -> None:
    menu.clear()
    if inspection := window.deliveries.detail.inspection:
        delivery = inspection.delivery
        known = {"doc": delivery.document_id, "event": delivery.event_id, "type": delivery.event_type}
        for key, value in {**known, "source": delivery.source, "verdict": delivery.verdict}.items():
            if value:
                text = shortened(visible(filter_term(key, value)), 60).replace("&", "&&")
                menu.addAction(action(menu, text, partial(window.show_only, filter_term(key, value))))


def _follow_flag(window: MainWindow) -> None:
    inspection = window.deliveries.detail.inspection
    if inspection and (link := inspection.delivery.repeat_of or inspection.delivery.late_after):
        window.deliveries.reveal(link)


def _delete(window: MainWindow, ids: Sequence[int]) -> None:
    session = window.session
    title = ngettext("Delete {count} delivery?", "Delete {count} deliveries?", len(ids))
    ask(
        window,
        title.format(count=format_count(len(ids))),
        deletion_warning(session.workspace, ids),
        _("Delete"),
        lambda: session.jobs.run(partial(delete_deliveries, session.workspace, ids), label=_("Deleting")),
    )
