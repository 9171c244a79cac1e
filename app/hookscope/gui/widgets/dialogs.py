"""Dialogs. None blocks: each opens over its window, and calls back."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QFileDialog, QFormLayout, QLayout, QWidget

from hookscope.gui.jobs import Job, Jobs
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot, button, label, paragraph
from hookscope.gui.widgets.layout import column
from hookscope.gui.widgets.notices import Notice
from hookscope.http_client.urls import checked_url, is_loopback
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.text import visible

T = TypeVar("T")

_FIELD_FRAME = 12


class Dialog(QDialog):
    """A title, some words, a form, and one main button. Override `proceed` to act on it."""

    def __init__(
        self, parent: QWidget, title: str, words: str = "", verb: str | None = None, *, danger: bool = False
    ) -> None:
        """With no `verb` there is only a button to close it."""
        super().__init__(parent.window())
        self.setWindowTitle(visible(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.words, self.problem = paragraph(visible(words, keep_lines=True)), Notice()
        self.form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.body = column(self.form, spacing=12)
        self.buttons = QDialogButtonBox()
        self.dismiss = button(_("Cancel") if verb else _("Close"), self.reject)
        self.buttons.addButton(self.dismiss, QDialogButtonBox.ButtonRole.RejectRole)
        self.main = button(verb or "", self.proceed, "danger" if danger else "primary")
        if verb:
            self.buttons.addButton(self.main, QDialogButtonBox.ButtonRole.AcceptRole)
        (self.main if verb and not danger else self.dismiss).setDefault(True)
        heading = paragraph(visible(title), "title")
        self.setLayout(
            column(heading, self.words, (self.body, 1), self.problem, self.buttons, margins=20, spacing=12)
        )
        self.words.setVisible(bool(words))
        self.setMinimumWidth(520)
        self._job: Job | None = None

    def add_row(self, name: str, control: QWidget | QLayout, advice: str = "") -> QWidget | QLayout:
        """Returns what `form.setRowVisible` takes."""
        caption = label(name)
        caption.setFixedHeight(self.fontMetrics().height() + _FIELD_FRAME)  # Level with its field's text.
        if isinstance(control, QWidget):
            caption.setBuddy(control)
        if advice:
            control = column(control, paragraph(advice, tone=Tone.MUTED), spacing=3)
        self.form.addRow(caption, control)
        return control

    def proceed(self) -> None:
        self.accept()

    def attempt(
        self, jobs: Jobs, work: Callable[[Progress], T], then: Callable[[T], object] | None = None
    ) -> None:
        """Close if the work succeeds. Otherwise say why, and keep all that was typed."""

        def succeeded(result: T) -> None:
            self.accept()
            if then:
                then(result)

        self.problem.hide()
        self.main.setEnabled(False)
        self._job = jobs.run(
            work,
            succeeded,
            failed=self.complain,
            always=lambda: self.main.setEnabled(True),
            owner=self,
            label=self.windowTitle(),
        )

    def complain(self, error: Exception) -> None:
        self.problem.fail(error)
        self.fit()

    def fit(self) -> None:
        """Grow to hold what has just been shown."""
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def reject(self) -> None:
        if self._job:
            self._job.cancel()
        super().reject()


def ask(parent: QWidget, title: str, words: str, verb: str, then: Slot, *, danger: bool = True) -> Dialog:
    dialog = Dialog(parent, title, words, verb, danger=danger)
    dialog.accepted.connect(lambda: then())
    dialog.open()
    return dialog


def ask_before_sending(parent: QWidget, url: str, then: Slot) -> None:
    """Goes straight on for a URL on this machine. Raises `HookscopeError` for one that is no URL."""
    if is_loopback(url):
        then()
        return
    title = _("Send to {host}, which is not this machine?").format(host=checked_url(url).hostname)
    words = _("Whoever runs it gets these deliveries, and may act on them as if the vendor had sent them.")
    ask(parent, title, words, _("Send"), then, danger=False)


def show_failure(parent: QWidget, error: Exception) -> None:
    Dialog(parent, _("That did not work"), str(error)).open()


def choose_file_to_save(parent: QWidget, name: str, then: Callable[[Path], object], kinds: str = "") -> None:
    dialog = _file_dialog(parent, then, kinds)
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(Path(name).suffix.lstrip("."))
    dialog.selectFile(name)
    dialog.open()


def choose_file_to_open(parent: QWidget, then: Callable[[Path], object], kinds: str = "") -> None:
    dialog = _file_dialog(parent, then, kinds)
    dialog.setFileMode(QFileDialog.FileMode.ExistingFile)
    dialog.open()


def _file_dialog(parent: QWidget, then: Callable[[Path], object], kinds: str) -> QFileDialog:
    dialog = QFileDialog(parent.window(), filter=kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog
