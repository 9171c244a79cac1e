"""Painting a run of words, icons and chips by hand, for views with too many rows for widgets."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter

from hookscope.gui.icons import drawing, look_of
from hookscope.gui.theme import Tone, colour, mono_font, wash
from hookscope.model.verdict import Flag, Verdict
from hookscope.usecases.diagnosis.verdict_text import state_label

_ICON, _GAP, _CHIP_PADDING = 14, 5, 7
_ALIGNMENT = (Qt.AlignmentFlag.AlignVCenter | Qt.AlignmentFlag.AlignLeft).value
_NO_PEN = Qt.PenStyle.NoPen


class TextRun(NamedTuple):
    text: str = ""
    tone: Tone = Tone.TEXT
    glyph: str | None = None
    chip: bool = False
    mono: bool = False
    link: int | None = None
    """The delivery that a click on it leads to."""
    elide: Qt.TextElideMode = Qt.TextElideMode.ElideRight


def state_run(state: Verdict | Flag, link: int | None = None) -> TextRun:
    glyph, tone = look_of(state)
    text = f"{state_label(state)} · #{link}" if link else state_label(state)
    return TextRun(text, tone, glyph, chip=isinstance(state, Flag), link=link)


class RunPainter:
    def __init__(self, font: QFont) -> None:
        self._fonts = font, mono_font()
        self._metrics = QFontMetrics(font), QFontMetrics(mono_font())

    def width(self, piece: TextRun) -> int:
        words = self._metrics[piece.mono].horizontalAdvance(piece.text) + 1 if piece.text else 0
        return words + self._frame(piece)

    def run_width(self, pieces: Iterable[TextRun]) -> int:
        return sum(self.width(piece) + _GAP for piece in pieces)

    def places(self, pieces: Iterable[TextRun], room: QRect) -> Iterator[tuple[TextRun, QRect]]:
        left, end = room.left(), room.right() + 1
        for piece in pieces:
            width = min(self.width(piece), end - left)
            if width < self._frame(piece):
                return
            yield piece, QRect(left, room.top(), width, room.height())
            left += width + _GAP

    def paint(self, painter: QPainter, pieces: Iterable[TextRun], room: QRect) -> None:
        for piece, place in self.places(pieces, room):
            metrics, middle = self._metrics[piece.mono], place.top() + place.height() / 2
            if piece.chip:
                height = metrics.height() + 4
                painter.setPen(_NO_PEN)
                painter.setBrush(wash(piece.tone))
                painter.drawRoundedRect(
                    QRectF(place.left(), middle - height / 2, place.width(), height), 6, 6
                )
                place.adjust(_CHIP_PADDING, 0, -_CHIP_PADDING, 0)
            if piece.glyph:
                square = QRectF(place.left(), middle - _ICON / 2, _ICON, _ICON)
                drawing(piece.glyph, piece.tone, piece.glyph == "star").render(painter, square)
                place.adjust(_ICON + _GAP, 0, 0, 0)
            if piece.text:
                painter.setFont(self._fonts[piece.mono])
                painter.setPen(colour(piece.tone))
                painter.drawText(
                    place, _ALIGNMENT, metrics.elidedText(piece.text, piece.elide, place.width())
                )

    @staticmethod
    def _frame(piece: TextRun) -> int:
        return (_ICON + _GAP * bool(piece.text)) * bool(piece.glyph) + 2 * _CHIP_PADDING * piece.chip
