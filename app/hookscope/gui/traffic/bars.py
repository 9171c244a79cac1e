"""The chart's bars. Dragging across them, or the arrow keys, chooses a period."""

from PySide6.QtCore import QEvent, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from hookscope.gui.icons import stroke
from hookscope.gui.theme import Tone, colour
from hookscope.gui.widgets.controls import tooltip
from hookscope.i18n import _
from hookscope.model.traffic import DeliveryOutcome
from hookscope.usecases.traffic.chart import Chart, outcome_spans, outcome_title
from hookscope.usecases.traffic.period import period_text

_HEIGHT, _LEAST_HEIGHT = 26, 3
_QUIET = (DeliveryOutcome.VERIFIED, DeliveryOutcome.UNVERIFIED)
_MOVES: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class ChartBars(QWidget):
    chosen = Signal(object)
    """The `Period` that the user chose, or None for all time."""
    pointed = Signal()
    """`marked` has changed."""

    def __init__(self) -> None:
        super().__init__()
        self.chart = self._latest = Chart()
        self._ends: tuple[int, int] | None = None
        """The bucket where the choice began, and the one that it has reached."""
        self.setFixedHeight(_HEIGHT)
        self.setMinimumWidth(120)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setCursor(Qt.CursorShape.IBeamCursor)
        self.setAccessibleName(_("Traffic over time"))

    @property
    def marked(self) -> tuple[int, int] | None:
        """The first and last bucket of the choice that is being made."""
        return (min(self._ends), max(self._ends)) if self._ends else None

    def show_chart(self, chart: Chart) -> None:
        """Shows a chart, once no choice is being made: the bars must not move under the pointer."""
        self._latest = chart
        if self._ends is None:
            self._mark(None)

    def paintEvent(self, event: QPaintEvent) -> None:
        pitch, floor = self._pitch(), self.height() - 1
        gap = 1 if pitch >= 3 else 0
        with QPainter(self) as painter:
            painter.fillRect(0, floor, self.width(), 1, colour("accent" if self.hasFocus() else "border"))
            for bucket, outcome, base, height in self.chart.segments(floor, _LEAST_HEIGHT):
                ink = stroke(Tone(outcome_title(outcome).tone))
                ink.setAlphaF(0.45 if outcome in _QUIET else 1)
                left, right = round(bucket * pitch), round((bucket + 1) * pitch)
                painter.fillRect(QRectF(left, floor - base - height, right - left - gap, height), ink)
            if marked := self.marked:  # Over the bars, which may fill the whole height.
                tint = QColor(colour("accent"))
                painter.setPen(tint)
                tint.setAlphaF(0.25)
                painter.setBrush(tint)
                painter.drawRect(QRectF(marked[0] * pitch, 0, (marked[1] - marked[0] + 1) * pitch - 1, floor))

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.chart.bars:
            bucket = self._bucket_at(event.x())
            lines = [
                period_text(self.chart.buckets.period(bucket, bucket)),
                *(each.text for each in outcome_spans(self.chart.bars[bucket])),
                _("Drag to choose a period."),
            ]
            QToolTip.showText(event.globalPos(), tooltip("\n".join(lines)), self)
            return True
        if event.type() in (QEvent.Type.FocusOut, QEvent.Type.Hide):
            self._mark(None)
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.chart.bars:
            bucket = self._bucket_at(event.position().x())
            self._mark((bucket, bucket))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._ends:
            self._mark((self._ends[0], self._bucket_at(event.position().x())))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self.mouseMoveEvent(event)
            self._choose()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows move, with Shift they extend, Enter chooses, and Escape goes back to all time."""
        last = len(self.chart.bars) - 1
        if event.key() in _MOVES and self.chart.bars:
            reached = max(0, min(last, self._ends[1] + _MOVES[event.key()])) if self._ends else last
            extends = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            self._mark((self._ends[0] if self._ends and extends else reached, reached))
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self._choose()
        elif event.key() == Qt.Key.Key_Escape:
            if self._ends is None:
                self.chosen.emit(None)
            self._mark(None)
        else:
            super().keyPressEvent(event)

    def _pitch(self) -> float:
        return self.width() / max(1, len(self.chart.bars))

    def _bucket_at(self, x: float) -> int:
        return max(0, min(len(self.chart.bars) - 1, int(x / self._pitch())))

    def _mark(self, ends: tuple[int, int] | None) -> None:
        self._ends = ends
        if ends is None:
            self.chart = self._latest
        self.update()
        self.pointed.emit()

    def _choose(self) -> None:
        marked, chart = self.marked, self.chart
        self._mark(None)
        if marked and any(chart.bars[marked[0] : marked[1] + 1]):
            self.chosen.emit(chart.buckets.period(*marked))
