"""The drawing on screen. A click, or the arrow keys and Enter, opens a delivery."""

from PySide6.QtCore import QEvent, QPoint, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from hookscope.gui.timeline.drawing import TimelineDrawing
from hookscope.i18n import _
from hookscope.usecases.timeline.documents import Document

_STEPS = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}


class Canvas(QWidget):
    opened = Signal(object)
    moved = Signal(QPoint)
    """The keyboard has gone to a line, which should be scrolled into view."""

    def __init__(self) -> None:
        super().__init__()
        self.picture: TimelineDrawing | None = None
        self._lit: int | None = None
        self.setAccessibleName(_("Timeline"))
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def show_document(self, document: Document) -> None:
        if self.picture is None or self.picture.document != document:
            self.picture = TimelineDrawing(document, self.font())
            self.picture.fit(self.width())
            self.setMinimumSize(self.picture.least_width, self.picture.size.height())
            self.setAccessibleDescription(
                ", ".join([document.state_name, *(each.brief for each in document.findings)])
            )
            self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.picture:
            self.picture.fit(self.width())

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.picture:
            with QPainter(self) as painter:
                self.picture.paint(painter, event.rect(), self._lit)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._light(self._delivery_at(event))

    def leaveEvent(self, event: QEvent) -> None:
        self._light(None)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (delivery_id := self._delivery_at(event)):
            self.opened.emit(delivery_id)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        places = dict(reversed(list(self.picture.targets()))) if self.picture else {}
        ids = sorted(places, key=lambda each: places[each].top())
        if (step := _STEPS.get(Qt.Key(event.key()))) and ids:
            place = (ids.index(self._lit) + step) % len(ids) if self._lit in ids else 0
            self._light(ids[place])
            self.moved.emit(places[ids[place]].center())
        elif event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self._lit:
            self.opened.emit(self._lit)
        else:
            super().keyPressEvent(event)

    def _delivery_at(self, event: QMouseEvent) -> int | None:
        targets = self.picture.targets() if self.picture else ()
        return next((each for each, room in targets if room.contains(event.position().toPoint())), None)

    def _light(self, delivery_id: int | None) -> None:
        if delivery_id != self._lit:
            self._lit = delivery_id
            self.setCursor(Qt.CursorShape.PointingHandCursor if delivery_id else Qt.CursorShape.ArrowCursor)
            self.update()
