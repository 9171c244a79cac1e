"""The drawing on screen. A click, or the arrow keys and Enter, opens a delivery."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from hookscope.gui.timeline.drawing import TimelineDrawing
from hookscope.i18n import _
from hookscope.usecases.timeline.cards import heading
from hookscope.usecases.timeline.documents import Document

_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class Canvas(QWidget):
    opened = Signal(object)
    moved = Signal(QPoint)
    """The keyboard has gone to a line, which should be scrolled into view."""

    def __init__(self) -> None:
        super().__init__()
        self.drawing: TimelineDrawing | None = None
        self._highlighted: int | None = None
        self.setAccessibleName(_("Timeline"))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_document(self, document: Document) -> None:
        if self.drawing is None or self.drawing.document != document:
            self.drawing = TimelineDrawing(document, self.font())
            self.drawing.layout.fit(self.width())
            self.setMinimumSize(self.drawing.layout.minimum_width, self.drawing.size.height())
            self.setAccessibleDescription(", ".join(span.text for line in heading(document) for span in line))
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.drawing:
            self.drawing.layout.fit(self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.drawing:
            with QPainter(self) as painter:
                self.drawing.paint(painter, event.rect(), self._highlighted)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._highlight(self._delivery_at(event))

    def leaveEvent(self, event: QEvent) -> None:
        self._highlight(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (delivery_id := self._delivery_at(event)):
            self.opened.emit(delivery_id)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        rects = dict(reversed(list(self.drawing.targets()))) if self.drawing else {}
        ids = sorted(rects, key=lambda each: rects[each].top())
        if (step := _STEPS.get(Qt.Key(event.key()))) and ids:
            position = (ids.index(self._highlighted) + step) % len(ids) if self._highlighted in ids else 0
            self._highlight(ids[position])
            self.moved.emit(rects[ids[position]].center())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._highlighted:
            self.opened.emit(self._highlighted)
        else:
            super().keyPressEvent(event)

    def _delivery_at(self, event: QMouseEvent) -> int | None:
        targets = self.drawing.targets() if self.drawing else ()
        return next((each for each, rect in targets if rect.contains(event.position().toPoint())), None)

    def _highlight(self, delivery_id: int | None) -> None:
        if delivery_id != self._highlighted:
            self._highlighted = delivery_id
            self.setCursor(Qt.CursorShape.PointingHandCursor if delivery_id else Qt.CursorShape.ArrowCursor)
            self.update()
