"""The dialog that shows a correct handler to start from, and can point to the lines that fix a mistake."""

import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from PySide6.QtGui import QTextCursor, QTextFormat
from PySide6.QtWidgets import QDialogButtonBox, QTextEdit, QWidget

from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone, wash
from hookscope.gui.widgets.code import CodeView
from hookscope.gui.widgets.controls import button, combo_box, label, set_options
from hookscope.gui.widgets.dialogs import Dialog, choose_file_to_save
from hookscope.gui.widgets.layout import STRETCH, column, row, rule
from hookscope.gui.widgets.notices import Notice
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.files import save_file
from hookscope.usecases.snippets.handlers import FRAMEWORKS, HandlerPart, Snippet, write_handler
from hookscope.usecases.snippets.templates import has_templates
from hookscope.vendors.profile import Profile

_LAST_FRAMEWORK = "starter/framework"
_STRING_OR_COMMENT = re.compile(r"""(["'`])(?:\\.|(?!\1)[^\\])*+\1|(?:^| )(?://|#)(?: .*|$)""")


class StarterDialog(Dialog):
    """Shows a vendor's handler in the chosen language, to copy or save. `part` is marked, if it is given."""

    def __init__(
        self, parent: QWidget, session: Session, vendor: str | None, part: HandlerPart | None = None
    ) -> None:
        words = _("It verifies the raw body in constant time, and shows where your own work goes.")
        super().__init__(parent, _("A handler to start from"), words, _("Copy"))
        self._session, self._part, self._latest = session, part, LatestJob(session.jobs, self)
        self._snippet: Snippet | None = None
        last = str(session.layout.value(_LAST_FRAMEWORK, ""))
        self._vendor = combo_box(_("Vendor"))
        self._framework = combo_box(
            _("Written for"), [(key, each.title) for key, each in FRAMEWORKS.items()], last
        )
        self._code, self._marked, self._caveats = CodeView(_("Handler")), label(tone=Tone.ACCENT), Notice()
        self._code.setLineWrapMode(CodeView.LineWrapMode.NoWrap)
        choices = label(_("Vendor")), self._vendor, label(_("Written for")), self._framework
        self.body.addLayout(row(*choices, STRETCH, self._marked))
        self.body.addLayout(column(rule(), (self._code, 1), rule(), spacing=0), 1)
        self.body.addWidget(self._caveats)
        self._save = button(_("Save…"), self._choose_file)
        self.buttons.addButton(self._save, QDialogButtonBox.ButtonRole.ActionRole)
        self.cancel_button.setText(_("Close"))
        self._show(None)
        self._framework.setFocus()
        self.resize(980, 640)

        def vendors(_progress: object) -> list[tuple[str, Profile]]:
            listed = session.workspace.vendors.by_title()
            # The one that was asked for stays, so that its refusal is seen.
            return [(name, each) for name, each in listed if has_templates(each) or name == vendor]

        self._latest.run(vendors, partial(self._offer, vendor), failed=self.show_error)

    def submit(self) -> None:
        if self._snippet:
            self._session.copy(self._snippet.text)
            self.accept()

    def _offer(self, chosen: str | None, vendors: list[tuple[str, Profile]]) -> None:
        set_options(self._vendor, [(name, visible(each.title)) for name, each in vendors], chosen)
        for box in (self._vendor, self._framework):
            box.currentIndexChanged.connect(self._write)
        self._write()

    def _write(self) -> None:
        vendor, framework = self._vendor.currentData(), self._framework.currentData()
        self._session.layout.setValue(_LAST_FRAMEWORK, framework)
        vendors = self._session.workspace.vendors
        self._show(None)
        self._latest.run(
            lambda _progress: write_handler(vendors.require(vendor), framework),
            self._show,
            failed=self.show_error,
        )

    def _show(self, snippet: Snippet | None) -> None:
        self._snippet = snippet
        for hidden in (self.problem, self._caveats, self._marked):
            hidden.hide()
        for control in (self.submit_button, self._save):
            control.setEnabled(snippet is not None)
        self._code.setExtraSelections([])
        self._code.show_text(snippet.text if snippet else "", _source_spans)
        if snippet and snippet.caveats:
            self._caveats.say(visible(" ".join(snippet.caveats)), Tone.WARNING)
        if snippet and self._part in snippet.parts:
            self._mark(snippet.parts[self._part])

    def _mark(self, lines: range) -> None:
        marks = []
        for index in lines:
            mark = QTextEdit.ExtraSelection()
            mark.cursor = QTextCursor(self._code.document().findBlockByNumber(index))
            mark.format.setBackground(wash(Tone.ACCENT))
            mark.format.setProperty(QTextFormat.Property.FullWidthSelection, True)
            marks.append(mark)
        self._code.setExtraSelections(marks)
        self._code.verticalScrollBar().setValue(lines.start - 3)
        self._marked.setText(
            _("The fix is in lines {first} to {last}.").format(first=lines[0] + 1, last=lines.stop)
        )
        self._marked.show()

    def _choose_file(self) -> None:
        if snippet := self._snippet:
            choose_file_to_save(self, snippet.file_name, partial(self._save_to, snippet))

    def _save_to(self, snippet: Snippet, path: Path) -> None:
        self.run_and_close(self._session.jobs, lambda _progress: save_file(path, [snippet.text.encode()]))


def _source_spans(line: str) -> Iterator[tuple[int, int, Tone]]:
    for match in _STRING_OR_COMMENT.finditer(line):
        yield *match.span(), Tone.GOOD if match[1] else Tone.MUTED
