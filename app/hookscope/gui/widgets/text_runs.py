"""Painting a run of words, icons and chips by hand, for views with too many rows for widgets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from hookscope.gui.icons import appearance_of, icon_renderer
from hookscope.gui.theme import Tone, colour, mono_font, wash
from hookscope.model.verdict import Flag, Verdict
from hookscope.usecases.diagnosis.verdict_text import state_label

_ICON, _GAP, _CHIP_PADDING = 14, 5, 7
_ALIGNMENT = (Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft).value
_NO_PEN = Qt.PenStyle.NoPen


class TextRun(NamedTuple):
    """A stretch of text in one style, with an optional icon. A chip has a rounded background."""

    text: str = ""
    tone: Tone = Tone.TEXT
    icon: str | None = None
    chip: bool = False
    mono: bool = False
    link: int | None = None
    """The delivery that a click on it leads to."""
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight


def state_run(state: Verdict | Flag, link: int | None = None) -> TextRun:
    icon, tone = appearance_of(state)
    text = f"{state_label(state)} · #{link}" if link else state_label(state)
    return TextRun(text, tone, icon, chip=isinstance(state, Flag), link=link)


class RunPainter:
    """Measures and paints text runs side by side on one line."""

    def __init__(self, font: QFont) -> None:
        self._fonts = font, mono_font()
        self._metrics = QFontMetrics(font), QFontMetrics(mono_font())

    def width(self, run: TextRun) -> int:
        words = self._metrics[run.mono].horizontalAdvance(run.text) + 1 if run.text else 0
        return words + self._frame(run)

    def total_width(self, runs: Iterable[TextRun]) -> int:
        return sum(self.width(run) + _GAP for run in runs)

    def boxes(self, runs: Iterable[TextRun], rect: QRect) -> Iterator[tuple[TextRun, QRect]]:
        left, end = rect.left(), rect.right() + 1
        for run in runs:
            width = min(self.width(run), end - left)
            if width < self._frame(run):
                return
            yield run, QRect(left, rect.top(), width, rect.height())
            left += width + _GAP

    def paint(self, painter: QPainter, runs: Iterable[TextRun], rect: QRect) -> None:
        for run, box in self.boxes(runs, rect):
            metrics, middle = self._metrics[run.mono], box.top() + box.height() / 2
            if run.chip:
                height = metrics.height() + 4
                painter.setPen(_NO_PEN)
                painter.setBrush(wash(run.tone))
                painter.drawRoundedRect(QRectF(box.left(), middle - height / 2, box.width(), height), 6, 6)
                box.adjust(_CHIP_PADDING, 0, -_CHIP_PADDING, 0)
            if run.icon:
                square = QRectF(box.left(), middle - _ICON / 2, _ICON, _ICON)
                icon_renderer(run.icon, run.tone, run.icon == "star").render(painter, square)
                box.adjust(_ICON + _GAP, 0, 0, 0)
            if run.text:
                painter.setFont(self._fonts[run.mono])
                painter.setPen(colour(run.tone))
                painter.drawText(box, _ALIGNMENT, metrics.elidedText(run.text, run.elide, box.width()))

    @staticmethod
    def _frame(run: TextRun) -> int:
        return (_ICON + _GAP * bool(run.text)) * bool(run.icon) + 2 * _CHIP_PADDING * run.chip


def utf16_length(text: str) -> int:
    """Returns a text's length as Qt counts it, in UTF-16 units: an emoji is two."""
    return len(text) if text.isascii() else len(text.encode("utf-16-le", "surrogatepass")) // 2
