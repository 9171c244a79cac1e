"""Dialogs. None blocks: each opens over its window, and calls back."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QFormLayout,
    QHeaderView,
    QLayout,
    QLineEdit,
    QWidget,
)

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
_FIELDS = QLineEdit | QComboBox | QAbstractItemView


class Dialog(QDialog):
    """A dialog with a title, a description, a form and one main button. Override `submit` to act on it."""

    def __init__(
        self, parent: QWidget, title: str, words: str = "", verb: str | None = None, *, danger: bool = False
    ) -> None:
        """Builds the dialog. `verb` is the main button's text; without it there is only a Close button."""
        super().__init__(parent.window())
        self.setWindowTitle(visible(title))
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.words, self.problem = paragraph(visible(words, keep_lines=True)), Notice()
        self.form = QFormLayout(horizontalSpacing=12, verticalSpacing=8)
        self.form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self.body = column(self.form, spacing=12)
        self.buttons = QDialogButtonBox()
        self.cancel_button = button(_("Cancel") if verb else _("Close"), self.reject)
        self.buttons.addButton(self.cancel_button, QDialogButtonBox.ButtonRole.RejectRole)
        self.submit_button = button(verb or "", self.submit, "danger" if danger else "primary")
        if verb:
            self.buttons.addButton(self.submit_button, QDialogButtonBox.ButtonRole.AcceptRole)
        (self.submit_button if verb and not danger else self.cancel_button).setDefault(True)
        heading = paragraph(visible(title), "title")
        parts = heading, self.words, (self.body, 1), self.problem, self.buttons
        self._outer = column(*parts, margins=20, spacing=12)
        self.setLayout(self._outer)
        self.words.setVisible(bool(words))
        self.setMinimumWidth(520)
        self._job: Job | None = None

    def add_row(self, name: str, control: QWidget | QLayout, advice: str = "") -> QWidget | QLayout:
        """Adds a labelled row to the form, and returns the handle that `form.setRowVisible` takes."""
        caption = label(name)
        caption.setFixedHeight(self.fontMetrics().height() + _FIELD_FRAME)  # Level with its field's text.
        if isinstance(control, QWidget):
            caption.setBuddy(control)
        if advice:
            control = column(control, paragraph(advice, tone=Tone.MUTED), spacing=3)
        self.form.addRow(caption, control)
        return control

    def open(self) -> None:
        """Shows the dialog. Unless told otherwise, it fits its contents and starts on its first control."""
        if not self.testAttribute(Qt.WidgetAttribute.WA_Resized):
            self._fit_exactly()
        super().open()
        if self.focusWidget() is None:  # Qt would choose the main button, even one that deletes.
            self._first_control().setFocus()

    def _first_control(self) -> QWidget:
        fields = (each for each in self.findChildren(QWidget) if isinstance(each, _FIELDS))
        usable = (each for each in fields if each.isVisible() and each.isEnabled())
        return next(usable, self.submit_button if self.submit_button.isDefault() else self.cancel_button)

    def submit(self) -> None:
        """Handles a click on the main button."""
        self.accept()

    def run_and_close(
        self, jobs: Jobs, work: Callable[[Progress], T], then: Callable[[T], object] | None = None
    ) -> None:
        """Runs `work` in the background, and closes if it succeeds.

        Otherwise it shows the error and stays open.
        """

        def succeeded(result: T) -> None:
            self.accept()
            if then:
                then(result)

        self.problem.hide()
        self.submit_button.setEnabled(False)
        self._job = jobs.run(
            work,
            succeeded,
            failed=self.show_error,
            always=lambda: self.submit_button.setEnabled(True),
            owner=self,
            label=self.windowTitle(),
        )

    def show_error(self, error: Exception) -> None:
        self.problem.fail(error)
        self.fit()

    def fit(self) -> None:
        """Makes the dialog tall enough for its contents."""
        least = self._outer.minimumHeightForWidth(self.width())  # Editors and tables can give up some height.
        with self.staying_centred():
            self.resize(self.width(), max(self.height(), least))

    def show_rows(self, rows: Iterable[tuple[QWidget | QLayout, object]]) -> None:
        """Shows each row of the form whose condition is true, hides the others, and fits the dialog."""
        with self.staying_centred():
            for handle, shown in rows:
                self.form.setRowVisible(handle, bool(shown))
            self._fit_exactly()

    def _fit_exactly(self) -> None:
        self.form.invalidate()
        self.adjustSize()
        self.resize(self.width(), self.heightForWidth(self.width()))

    @contextmanager
    def staying_centred(self) -> Iterator[None]:
        """Keeps an open dialog centred while the block resizes it, or it could grow off the screen."""
        before = self.size()
        yield
        if self.isVisible() and self.size() != before:
            shift, top = (before - self.size()) / 2, self.screen().availableGeometry().top()
            self.move(self.x() + shift.width(), max(self.y() + shift.height(), top))

    def reject(self) -> None:
        if self._job:
            self._job.cancel()
        super().reject()


def ask(
    parent: QWidget,
    title: str,
    words: str,
    verb: str,
    then: Slot,
    *,
    danger: bool = True,
    option: QWidget | None = None,
) -> None:
    """Opens a confirmation dialog, and calls `then` if the user confirms. `option` goes under the words."""
    dialog = Dialog(parent, title, words, verb, danger=danger)
    if option:
        dialog.body.addWidget(option)
    dialog.accepted.connect(lambda: then())
    dialog.open()


def ask_before_sending(parent: QWidget, url: str, then: Slot) -> None:
    """Calls `then` at once for a URL on this machine, and after a confirmation for any other.

    Raises `HookscopeError` if the URL is invalid.
    """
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


def choose_folder(parent: QWidget, then: Callable[[Path], object], start: Path) -> None:
    dialog = _file_dialog(parent, then, "")
    dialog.setDirectory(str(start if start.is_dir() else Path.home()))
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    dialog.setOption(QFileDialog.Option.ShowDirsOnly)
    dialog.open()


def _file_dialog(parent: QWidget, then: Callable[[Path], object], kinds: str) -> QFileDialog:
    dialog = QFileDialog(parent.window(), filter=kinds)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    dialog.resize(820, 500)
    for header in dialog.findChildren(QHeaderView):  # Qt's own dialog cuts off its sizes and dates.
        header.setSectionResizeMode(QHeaderView.ResizeMode.ResizeToContents)
    dialog.fileSelected.connect(lambda name: then(Path(name)))
    return dialog
