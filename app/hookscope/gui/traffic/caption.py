"""The words beside the chart: its period, and its count of each outcome."""

from collections.abc import Sequence

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from hookscope.gui.timeline.styles import as_runs
from hookscope.gui.widgets.text_runs import RunPainter
from hookscope.usecases.timeline.wording import Span


class ChartCaption(QWidget):
    """Two short lines in a small font. It never narrows, so that the bars beside it keep still."""

    def __init__(self) -> None:
        super().__init__()
        font = self.font()
        font.setPointSizeF(font.pointSizeF() * 0.9)
        self._run_painter, self._lines = RunPainter(font), [as_runs([]), as_runs([])]
        self.setFixedHeight(2 * self.fontMetrics().height())

    def say(self, period: str, counts: Sequence[Span], *, may_widen: bool = True) -> None:
        self._lines = [as_runs(counts), as_runs([Span(period, "muted")])]
        self.setAccessibleName(", ".join([period, *(each.text for each in counts)]))
        if may_widen:
            self.setFixedWidth(max(self.minimumWidth(), *map(self._run_painter.total_width, self._lines)))
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        height = self.height() // 2
        with QPainter(self) as painter:
            for place, runs in enumerate(self._lines):
                self._run_painter.paint(painter, runs, QRect(0, place * height, self.width(), height))
