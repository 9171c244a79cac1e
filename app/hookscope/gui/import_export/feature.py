"""Adds the import and export actions to the menus and the sidebar."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QMimeData, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QKeySequence

from hookscope.formats.names import Format
from hookscope.gui.import_export.drop_paste import DropPasteFilter
from hookscope.gui.import_export.export_dialog import ExportDialog, copy_as
from hookscope.gui.import_export.import_dialog import ImportDialog
from hookscope.gui.import_export.paste_box import PasteBox, files_in
from hookscope.gui.import_export.reverify_dialog import ReverifyDialog
from hookscope.gui.widgets.controls import Slot, action, tool
from hookscope.gui.widgets.dialogs import Dialog, ask, choose_file_to_open
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.provenance import VerdictBasis
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import AUTHENTIC
from hookscope.text import visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.import_export.imports import remove_import
from hookscope.usecases.import_export.pasted_text import pasted_text

_MAX_COPIED = 1000


def install(window: MainWindow) -> None:
    pane = window.deliveries
    open_any = action(window, _("Import…"), lambda: _import_dialog(window), "Ctrl+Shift+O", "import")
    export = action(
        window, _("Export…"), lambda: _export(window, pane.list.selected_ids()), "Ctrl+E", "export"
    )
    entries = [
        open_any,
        action(
            window,
            _("Import a file…"),
            lambda: choose_file_to_open(window, lambda path: _import_files(window, [path])),
            QKeySequence.StandardKey.Open,
            "document",
        ),
        action(
            window,
            _("Import from the clipboard…"),
            lambda: _take(window, QGuiApplication.clipboard().mimeData()),
            QKeySequence.StandardKey.Paste,
        ),
        action(
            window, _("Import headers and body…"), lambda: _import_dialog(window).take_parts(), "Ctrl+Shift+V"
        ),
        export,
    ]
    window.file_menu.addActions(entries)
    window.file_menu.insertSeparator(export)
    window.file_menu.addSeparator()
    window.sidebar_foot.addWidget(tool(open_any))

    pane.menu.addSeparator()
    for text, kind, shortcut in (
        (_("Copy as cURL"), Format.CURL, "Ctrl+Shift+C"),
        (_("Copy as PowerShell"), Format.POWERSHELL, "Ctrl+Shift+P"),
        (_("Copy for a ticket"), Format.TICKET, "Ctrl+Shift+E"),
    ):
        pane.add_action(
            text, partial(copy_as, window, kind), shortcut, "copy", lambda count: 0 < count <= _MAX_COPIED
        )
    pane.menu.addAction(export)
    pane.menu.addSeparator()
    pane.detail.add_tool(export, with_text=False)
    pane.detail.link_providers.append(partial(_verdict_links, window))
    _install_for_groups(window)
    DropPasteFilter(window, partial(_take, window), export.shortcut())


def _install_for_groups(window: MainWindow) -> None:
    def chosen() -> str:
        return window.sidebar.entry.source or ""

    entries = [
        action(window, _("Check the import again…"), lambda: _check_again(window, chosen()), icon="key"),
        action(window, _("Export the import…"), lambda: _export(window, ()), icon="export"),
        action(window, _("Remove the import…"), lambda: _ask_to_remove(window, chosen()), icon="delete"),
    ]

    def fit_choice() -> None:
        on_import, policy = chosen().startswith(IMPORT_PREFIX), Qt.ContextMenuPolicy
        for each in entries:
            each.setVisible(on_import)
        # An import does not grow, and most are of one delivery, with much to say about it.
        window.deliveries.limit_list(window.sidebar.entry.total if on_import else None)
        window.sidebar.setContextMenuPolicy(
            policy.ActionsContextMenu if on_import else policy.CustomContextMenu
        )

    window.file_menu.addActions(entries)
    window.file_menu.addSeparator()
    window.sidebar.addActions(entries)
    window.sidebar.chosen.connect(fit_choice)
    fit_choice()


def _take(window: MainWindow, data: QMimeData | None) -> None:
    if data and (files := files_in(data)):
        _import_files(window, files)
    elif data and (text := data.text()):
        _import_dialog(window).take_text(text)
    else:
        _import_dialog(window)


def _import_dialog(window: MainWindow) -> ImportDialog:
    dialog = ImportDialog(window)
    dialog.open()
    return dialog


def _import_files(window: MainWindow, paths: list[Path]) -> None:
    """Opens the import dialog for each file in turn, until the user cancels one."""
    dialog = _import_dialog(window)
    dialog.take_file(paths[0])
    if paths[1:]:
        dialog.accepted.connect(
            lambda: QTimer.singleShot(0, window, partial(_import_files, window, paths[1:]))
        )


def _export(window: MainWindow, selected: Sequence[int]) -> None:
    ExportDialog(window, selected).open()


def _check_again(window: MainWindow, group: str, focus: int | None = None) -> None:
    ReverifyDialog(window, group, focus).open()


def _verdict_links(window: MainWindow, inspection: Inspection) -> list[tuple[str, Slot]]:
    delivery = inspection.delivery
    links: list[tuple[str, Slot]] = []
    if (provenance := inspection.provenance) is None:
        return links
    if delivery.verdict not in AUTHENTIC or provenance.basis is VerdictBasis.FILE:
        links.append((_("Check with a secret…"), partial(_check_again, window, delivery.source, delivery.id)))
    if provenance.has_pasted_text:
        links.append((_("As pasted…"), partial(_show_as_pasted, window, delivery.id)))
    return links


def _show_as_pasted(window: MainWindow, delivery_id: int) -> None:
    def show(text: bytes | None) -> None:
        dialog = Dialog(window, _("#{id} as it was pasted").format(id=delivery_id))
        box = PasteBox(_("Pasted text"), "")
        box.setReadOnly(True)
        box.set_text(visible(text or b"", keep_lines=True))
        dialog.body.addWidget(box, 1)
        dialog.resize(760, 480)
        dialog.open()

    window.session.jobs.run(lambda _progress: pasted_text(window.session.workspace, delivery_id), show)


def _ask_to_remove(window: MainWindow, group: str) -> None:
    session = window.session

    def remove(progress: Progress) -> None:
        remove_import(session.workspace, group, progress)

    ask(
        window,
        _("Remove {group}?").format(group=group),
        _("Its deliveries are deleted, with their notes and replies. The file that they came from stays."),
        _("Remove"),
        lambda: session.jobs.run(remove, label=_("Deleting")),
    )
