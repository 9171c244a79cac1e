"""The File menu's entries that export a set-up file, and that preview and apply one."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction, QFont, QTextBlockFormat, QTextCharFormat, QTextCursor
from PySide6.QtWidgets import QTextEdit

from hookscope.gui.theme import Tone, colour
from hookscope.gui.widgets.controls import action
from hookscope.gui.widgets.dialogs import Dialog, choose_file_to_open, choose_file_to_save
from hookscope.gui.widgets.layout import named, styled
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.text import visible
from hookscope.usecases.files import save_file
from hookscope.usecases.setup_file.apply import apply_setup, preview_setup
from hookscope.usecases.setup_file.export import SUGGESTED_NAME, export_setup
from hookscope.usecases.setup_file.preview import SetupPreview
from hookscope.usecases.setup_file.schema import SetupFile, read_setup

_KINDS = "TOML (*.toml);;* (*)"
_INDENT = 14
_MAX_BANNER_LINES = 4


def setup_actions(window: MainWindow) -> list[QAction]:
    apply = partial(choose_file_to_open, window, partial(_preview, window), _KINDS)
    export = partial(choose_file_to_save, window, SUGGESTED_NAME, partial(_export, window), _KINDS)
    return [action(window, _("Apply a set-up file…"), apply), action(window, _("Export the set-up…"), export)]


class SetupDialog(Dialog):
    """Shows what a set-up file would do. Enter cancels, since the file may be anybody's."""

    def __init__(self, window: MainWindow, setup: SetupFile, preview: SetupPreview) -> None:
        if preview.changes:
            words = _(
                "Apply it only if you trust each URL with your deliveries and keys. Nothing is deleted."
            )
        else:
            words = _("Nothing to change: this workspace has all that the file sets up.")
        title = _("Apply {name}").format(name=setup.path.name)
        super().__init__(window, title, words, _("Apply") if preview.changes else None)
        self._window, self._setup, self._preview = window, setup, preview
        self.submit_button.setDefault(False)
        self.cancel_button.setDefault(True)
        if preview.sections():
            self.body.addWidget(text := _preview_text(preview), 1)
            text.setFocus()
            self.resize(780, min(620, window.height()))

    def submit(self) -> None:
        session = self._window.session
        work = partial(apply_setup, session.workspace, self._setup, self._preview)
        self.run_and_close(session.jobs, work, partial(_applied, self._window, self._setup, self._preview))


def _preview_text(preview: SetupPreview) -> QTextEdit:
    """Sets the preview as plain text that wraps anywhere, so that no part of a URL is cut off."""
    view = styled(named(QTextEdit(readOnly=True, tabChangesFocus=True), _("What it does")), role="card")
    view.document().setDocumentMargin(10)
    cursor = QTextCursor(view.document())

    def add(text: str, depth: int, above: int, *, bold: bool = False, tone: Tone | None = None) -> None:
        block, letters = QTextBlockFormat(), QTextCharFormat()
        block.setLeftMargin(depth * _INDENT)
        block.setTopMargin(above)
        letters.setFontWeight(QFont.Weight.DemiBold if bold else QFont.Weight.Normal)
        if tone:
            letters.setForeground(colour(tone))
        if not cursor.atStart():
            cursor.insertBlock(block)
        cursor.insertText(text, letters)

    for heading, entries in preview.sections():
        add(heading, 0, 14, bold=True, tone=Tone.ACCENT)
        for entry in entries:
            add(entry.title, 1, 5, bold=bool(entry.details))
            for detail in entry.details:
                add(detail, 2, 1)
    view.moveCursor(QTextCursor.MoveOperation.Start)
    return view


def _preview(window: MainWindow, path: Path) -> None:
    def read(_progress: Progress) -> tuple[SetupFile, SetupPreview]:
        setup = read_setup(path)
        return setup, preview_setup(window.session.workspace, setup)

    window.session.jobs.run(
        read, lambda found: SetupDialog(window, *found).open(), label=_("Reading the file")
    )


def _applied(window: MainWindow, setup: SetupFile, preview: SetupPreview, _none: None) -> None:
    window.session.refresh()
    _report(window, _("Applied {path}.").format(path=setup.path.name), preview.to_supply)


def _export(window: MainWindow, path: Path) -> None:
    def save(_progress: Progress) -> list[str]:
        exported = export_setup(window.session.workspace)
        save_file(path, [exported.text.encode()])
        return exported.notes

    saved = _("Saved {path}.").format(path=path)
    window.session.jobs.run(save, partial(_report, window, saved), label=_("Exporting"))


def _report(window: MainWindow, outcome: str, notes: list[str]) -> None:
    """Shows an outcome in the status bar or, with the notes that it leaves, in a banner that stays."""
    window.banners.drop("setup")
    if not notes:
        window.session.show_status(outcome)
        return

    def show_all() -> None:
        dialog, text = Dialog(window, outcome), QTextEdit(readOnly=True)
        text.setPlainText("\n".join(map(visible, notes)))
        dialog.body.addWidget(styled(named(text, outcome), role="card"), 1)
        dialog.open()

    buttons = [(_("Dismiss"), partial(window.banners.drop, "setup"))]
    more = [(_("Show all…"), show_all)] if notes[_MAX_BANNER_LINES:] else []
    window.banners.say(
        "setup", " ".join([outcome, *notes[:_MAX_BANNER_LINES]]), Tone.WARNING, [*more, *buttons]
    )
