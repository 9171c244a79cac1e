"""A small bar chart of how long a handler took over its latest deliveries."""

from collections.abc import Sequence
from statistics import median

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hookscope.gui.theme import Tone, colour
from hookscope.i18n import _
from hookscope.text import format_duration

_BARS = 40
_STEP = 4
_GAP = 8


class ResponseTimes(QWidget):
    """Bars for the latest replies, oldest first, and their median. A refusal hangs below the line."""

    def __init__(self) -> None:
        super().__init__()
        self._replies: Sequence[tuple[float, bool]] = ()
        self._caption = ""
        self.setFixedHeight(28)

    def show_replies(self, replies: Sequence[tuple[float, bool]]) -> None:
        """Takes each reply's seconds, and whether it was a 2xx."""
        self._replies = replies[-_BARS:]
        times = [seconds for seconds, _ok in self._replies]
        self._caption = _("median {time}").format(time=format_duration(median(times))) if times else ""
        self.setAccessibleName(self._caption)
        self.setToolTip(_("How long the latest replies took. Refusals hang below the line."))
        self.setFixedWidth(len(times) * _STEP + _GAP + self.fontMetrics().horizontalAdvance(self._caption))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        longest, line = max((seconds for seconds, _ok in self._replies), default=0) or 1, self.height() * 0.68
        with QPainter(self) as painter:
            painter.fillRect(QRectF(0, line, len(self._replies) * _STEP, 1), colour("faint"))
            for place, (seconds, ok) in enumerate(self._replies):
                height = max(2, (line if ok else self.height() - line) * (seconds / longest) ** 0.5)
                bar = QRectF(place * _STEP, line - height if ok else line + 1, _STEP - 1, height)
                painter.fillRect(bar, colour(Tone.GOOD if ok else Tone.BAD))
            painter.setPen(colour(Tone.MUTED))
            painter.drawText(
                self.rect(), Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, self._caption
            )
