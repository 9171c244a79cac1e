"""A document's timeline, painted: on screen, or into a PNG or SVG that can be read on its own."""

from collections.abc import Iterator

from PySide6.QtCore import QBuffer, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter, QPainterPath, QPen
from PySide6.QtSvg import QSvgGenerator

from hookscope.gui.icons import stroke
from hookscope.gui.theme import Tone, colour, wash
from hookscope.gui.timeline.styles import as_runs
from hookscope.gui.widgets.text_runs import RunPainter
from hookscope.text import visible
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.timeline.layout import Join, PlacedCard, TimelineLayout
from hookscope.usecases.timeline.wording import state_span


class TimelineDrawing:
    """Paints a document's layout with Qt."""

    def __init__(self, document: Document, font: QFont) -> None:
        self.document, self._font, self._run_painter = document, font, RunPainter(font)
        self.layout = TimelineLayout(
            document,
            lambda spans: self._run_painter.total_width(as_runs(spans)),
            QFontMetrics(font).height() + 7,
        )

    @property
    def size(self) -> QSize:
        return QSize(self.layout.width, self.layout.height)

    def targets(self) -> Iterator[tuple[int, QRect]]:
        """Yields the delivery id and rectangle of each clickable line, arrivals first."""
        for placed in sorted(self.layout.cards, key=lambda each: -each.box.left):
            yield from ((line.delivery_id, QRect(*box)) for line, box in placed.lines if line.delivery_id)

    def paint(self, painter: QPainter, area: QRect, highlighted: int | None = None) -> None:
        """Paints the part of the timeline within `area`. `highlighted` is a delivery's id."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, colour("base"))
        for spans, box in self.layout.labels:
            self._run_painter.paint(painter, as_runs(spans), QRect(*box))
        for join in self.layout.joins:
            if (
                QRect(QPoint(*join.start), QPoint(*join.end))
                .normalized()
                .adjusted(0, -6, 0, 6)
                .intersects(area)
            ):
                _paint_join(painter, join)
        for placed in self.layout.cards:
            if QRect(*placed.box).adjusted(-2, -2, 2, 2).intersects(area):
                self._paint_card(painter, placed, highlighted)

    def as_png(self) -> bytes:
        scale = 2 if self.size.height() < 8000 else 1
        image, buffer = QImage(self.size * scale, QImage.Format.Format_RGB32), QBuffer()
        image.setDevicePixelRatio(scale)
        with QPainter(image) as painter:
            self.paint(painter, QRect(QPoint(), self.size))
        image.save(buffer, "PNG")  # type: ignore[call-overload]
        return bytes(buffer.data().data())

    def as_svg(self, dots_per_inch: int) -> bytes:
        generator, buffer = QSvgGenerator(), QBuffer()
        generator.setOutputDevice(buffer)
        generator.setResolution(dots_per_inch)
        generator.setSize(self.size)
        generator.setViewBox(QRect(QPoint(), self.size))
        generator.setTitle(visible(self.document.id))
        generator.setDescription(state_span(self.document).text)
        with QPainter(generator) as painter:
            self.paint(painter, QRect(QPoint(), self.size))
        return bytes(buffer.data().data())

    def _paint_card(self, painter: QPainter, placed: PlacedCard, highlighted: int | None) -> None:
        card = placed.card
        tone = Tone(card.tone or Tone.ACCENT)
        style = Qt.PenStyle.DashLine if card.dashed else Qt.PenStyle.SolidLine
        painter.setPen(QPen(stroke(tone) if card.tone else colour("edge"), 1, style))
        painter.setBrush(colour("base" if card.dashed else "raised"))
        painter.drawRoundedRect(QRectF(*placed.box).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        if placed.badge:
            badge = QRectF(*placed.badge)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(wash(tone))
            painter.drawEllipse(badge)
            painter.setPen(colour(tone))
            painter.setFont(self._font)
            painter.drawText(badge.adjusted(-4, 0, 4, 0), Qt.AlignmentFlag.AlignCenter, str(card.number))
        for line, box in placed.lines:
            if highlighted is not None and line.delivery_id == highlighted:
                painter.fillRect(QRect(*box).adjusted(-4, 0, 0, 0), colour("selection"))
            self._run_painter.paint(painter, as_runs(line.spans), QRect(*box))


def _paint_join(painter: QPainter, join: Join) -> None:
    start, end = QPointF(*join.start), QPointF(*join.end)
    middle, path = (start.x() + end.x()) / 2, QPainterPath(start)
    path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
    ink = stroke(Tone(join.tone)) if join.tone else colour("faint")
    painter.strokePath(path, QPen(ink, 2.5 if join.tone else 1.5))
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    painter.drawPolygon([end, end + QPointF(-8, -4.5), end + QPointF(-8, 4.5)])
