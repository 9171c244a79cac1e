"""Takes a file, pasted text, or headers and body apart. It says what it found before importing anything."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence, QShortcut
from PySide6.QtWidgets import QStackedWidget

from hookscope.errors import HookscopeError
from hookscope.formats.capture import ParsedFile
from hookscope.formats.names import Format
from hookscope.gui.import_export.found_request import FoundRequestPanel, captioned
from hookscope.gui.import_export.paste_box import PasteBox
from hookscope.gui.import_export.progress_dialog import ProgressDialog
from hookscope.gui.import_export.verify_form import VerifyWithForm
from hookscope.gui.jobs import LatestJob
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button, button_group, field
from hookscope.gui.widgets.dialogs import choose_file_to_open
from hookscope.gui.widgets.layout import STRETCH, column, panel, row
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.text import shortened, visible
from hookscope.usecases.import_export.import_file import group_name, import_requests
from hookscope.usecases.import_export.import_preview import ImportPreview, preview_import
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import ImportSummary
from hookscope.usecases.import_export.read_input import arrived_at, read_file, read_parts, read_text

_TEXT, _PARTS, _FILE = range(3)
_TYPING_MS = 250


class ImportDialog(ProgressDialog):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, _("Import"), verb=_("Import"))
        self._window, self._session = window, window.session
        self._path: Path | None = None
        self._found: ParsedFile | None = None
        self._latest_job, self._pause = LatestJob(self._session.jobs, self), QTimer(self, singleShot=True)

        hint = _("Paste what the customer sent: a command, a log, a mail or a chat. Or drop a file.")
        self._text = PasteBox(_("Request"), hint, self.take_file)
        self._headers, self._body = PasteBox(_("Headers"), _("Name: value")), PasteBox(_("Body"), "")
        apart = row((captioned(self._headers), 1), (captioned(self._body), 1), spacing=12)
        self._file = EmptyState("document", "", "", button(_("Choose a file…"), self.choose_file))
        self._pages = QStackedWidget()
        self._modes = button_group(self, _("Paste"), _("Headers and body"), _("File"))
        for page in (self._text, panel(apart), panel(column(self._file), "card")):
            self._pages.addWidget(page)
        self._finding, self._name = Notice(), field(_("Name"))
        self.body.insertWidget(0, panel(row(*self._modes.buttons(), STRETCH, spacing=2)))
        self.body.insertWidget(1, self._pages, 1)
        self.body.insertWidget(2, self._finding)
        self._request = FoundRequestPanel()
        self.body.insertWidget(3, self._request, 1)
        self._form = VerifyWithForm(self, window, optional=True)
        self._time = field(
            _("Arrived"), hint=_("Not known. To check the clock, type it as 2026-08-25 16:11:34")
        )
        self._time_found = ""
        self.add_row(_("Arrived"), self._time)
        self.form.setRowVisible(self._time, False)
        self.add_row(_("Name"), self._name)
        self._file.say(_("No file chosen"), _("A HAR or case file, a log, or any text that holds a request."))

        self._pause.timeout.connect(self._read)
        self._modes.idClicked.connect(self._show_page)
        for box in (self._text, self._headers, self._body):
            box.changed.connect(partial(self._read_after, _TYPING_MS))
        QShortcut(QKeySequence("Ctrl+Return"), self).activated.connect(self.submit_button.click)
        self.resize(860, 670)
        self._show_page(_TEXT)

    def take_text(self, text: str) -> None:
        self._text.set_text(text)
        self._show_page(_TEXT)
        self._form.basis.setFocus()

    def take_parts(self) -> None:
        self._show_page(_PARTS)

    def take_file(self, path: Path) -> None:
        self._path = path
        self._file.say(shortened(visible(path.name), 60), visible(str(path.parent)))
        self._show_page(_FILE)
        self._form.basis.setFocus()

    def choose_file(self) -> None:
        choose_file_to_open(self, self.take_file)

    def submit(self) -> None:
        if (found := self._found) is None or self.working:
            return
        name = self._name.text().strip() or self._name.placeholderText()
        try:
            check = self._form.choice()
            found = self._request.with_corrections(found)
            if (time := self._time.text().strip()) != self._time_found and self._time.isVisible():
                found = arrived_at(found, time)
        except HookscopeError as error:
            self.show_error(error)
            return
        work = partial(import_requests, self._session.workspace, found, name, check)
        self.run_and_close(self._session.jobs, work, partial(_show, self._window))

    def reject(self) -> None:
        self._latest_job.cancel()
        super().reject()

    def _show_page(self, page: int) -> None:
        self._modes.button(page).setChecked(True)
        self._pages.setCurrentIndex(page)
        named = group_name(self._path.stem) if page == _FILE and self._path else _("pasted")
        self._name.setPlaceholderText(named)
        (self._text, self._headers, self._form.basis)[page].setFocus()
        self._read_after(0)

    def _read_after(self, delay: int) -> None:
        self._latest_job.cancel()
        self._found = None
        self.submit_button.setEnabled(False)
        self.problem.hide()
        self._pause.start(delay)

    def _reader(self) -> Callable[[Progress], ParsedFile] | None:
        """Returns a function that parses the current page's input, or None if that is empty."""
        page = self._pages.currentIndex()
        if page == _FILE and self._path:
            return partial(read_file, self._path, vendors=self._session.workspace.vendors)
        if page == _TEXT and self._text.text:
            return partial(read_text, self._text.content, vendors=self._session.workspace.vendors)
        if page == _PARTS and (self._headers.text or self._body.text):
            headers, body = self._headers.content, self._body.content
            return lambda _progress: read_parts(headers, body)
        return None

    def _read(self) -> None:
        if (reader := self._reader()) is None:
            self._finding.hide()
            self._request.show_capture(None)
            return

        def read(progress: Progress) -> tuple[ParsedFile, ImportPreview]:
            found = reader(progress)
            return found, preview_import(self._session.workspace, found)

        self._finding.say(_("Reading…"), Tone.MUTED)
        self._latest_job.run(
            read, lambda result: self._on_read(*result), failed=self._on_read_error, label=_("Reading")
        )

    def _on_read_error(self, error: HookscopeError) -> None:
        self._request.show_capture(None)
        may_be_a_body = self._pages.currentIndex() == _TEXT and self._text.text.lstrip().startswith("{")
        self._finding.say(
            str(error), Tone.BAD, [(_("Use it as the body"), self._use_as_body)] * may_be_a_body
        )

    def _use_as_body(self) -> None:
        self._body.set_text(self._text.text)
        self._show_page(_PARTS)

    def _on_read(self, found: ParsedFile, preview: ImportPreview) -> None:
        self._found, self._time_found = found, preview.time
        self._finding.say(preview.description, Tone.WARNING if preview.lacks_a_part else Tone.GOOD)
        self._request.show_capture(None if self._pages.currentIndex() == _PARTS else preview.correctable)
        if not self._time.isModified():
            self._time.setText(preview.time)
        self.form.setRowVisible(self._time, preview.takes_a_time)
        if self._pages.currentIndex() != _FILE:
            self._name.setPlaceholderText(preview.name)
        self._form.suggest(VerifyWith(vendor=preview.vendor), has_verdicts=found.format is Format.CASE)
        self.submit_button.setEnabled(True)
        if self.focusWidget() is self._form.basis and self._form.missing_field:
            self._form.secret.setFocus()


def _show(window: MainWindow, imported: ImportSummary) -> None:
    window.session.refresh()
    window.show_only("")
    window.sidebar.choose(imported.group)
    window.reveal((imported.failed or imported.ids)[0])
    window.session.show_status(imported.summary)
