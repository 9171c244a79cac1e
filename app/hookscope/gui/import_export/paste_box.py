"""A text box that gives back what was pasted into it. Qt's own rewrites line ends and no-break spaces."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QMimeData, Signal
from PySide6.QtGui import QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from hookscope.gui.theme import mono_font
from hookscope.gui.widgets.layout import styled
from hookscope.i18n import _
from hookscope.text import format_size

_MAX_EDITABLE = 20_000
_PREVIEW = 4000


def files_in(data: QMimeData) -> list[Path]:
    return [Path(url.toLocalFile()) for url in data.urls() if url.isLocalFile()]


class PasteBox(QPlainTextEdit):
    changed = Signal()

    def __init__(self, name: str, hint: str, on_file: Callable[[Path], object] | None = None) -> None:
        super().__init__(placeholderText=hint, tabChangesFocus=True)
        self.setAccessibleName(name)
        self.setFont(mono_font())
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        styled(self, role="input")
        self._on_file = on_file
        self._pasted: str | None = None
        self._shown = ""
        self._abridged = False
        self.textChanged.connect(self._on_edit)

    @property
    def text(self) -> str:
        return self._typed() if self._pasted is None else self._pasted

    @property
    def content(self) -> bytes:
        return self.text.encode("utf-8", "replace")

    def set_text(self, text: str) -> None:
        """Sets the exact text. A long one is shown only in part, since Qt takes seconds to lay it out."""
        self._abridged = len(text) > _MAX_EDITABLE
        note = _("… {size} in all. All of it is imported.").format(size=format_size(len(text)))
        self.blockSignals(True)
        self.setPlainText(f"{text[:_PREVIEW]}\n{note}" if self._abridged else text)
        self.blockSignals(False)
        self._pasted, self._shown = text, self._typed()
        self.changed.emit()

    def insertFromMimeData(self, source: QMimeData) -> None:
        cursor, text = self.textCursor(), source.text()
        replaces_all = cursor.selectionEnd() - cursor.selectionStart() == self.document().characterCount() - 1
        if self._on_file and (files := files_in(source)):
            self._on_file(files[0])
        elif replaces_all or self._abridged or len(text) > _MAX_EDITABLE:
            self.set_text(text)
        else:
            self.insertPlainText(text)

    def _typed(self) -> str:
        return self.document().toRawText().replace("\u2029", "\n")

    def _on_edit(self) -> None:
        if self._abridged and not self.document().isEmpty():  # An edit to the preview would drop the rest.
            self.set_text(self.text)
        elif self._typed() != self._shown or self._pasted is None:
            self._pasted, self._abridged = None, False
            self.changed.emit()
