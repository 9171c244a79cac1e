"""Paints a document's events in miniature, in one cell of a list."""

from collections.abc import Sequence
from itertools import pairwise

from PySide6.QtCore import QLineF, QPointF, QRect, Qt
from PySide6.QtGui import QPainter, QPen

from hookscope.gui.icons import stroke
from hookscope.gui.theme import Tone, colour
from hookscope.usecases.timeline.miniature import MARK_SIZE, Mark, Shape

_RADIUS = MARK_SIZE / 2
_ROUND = Qt.PenCapStyle.RoundCap
_SOLID = Qt.PenStyle.SolidLine
_GLYPHS: dict[Shape, list[tuple[float, float, float, float]]] = {
    Shape.TICK: [(-2.8, 0.2, -0.9, 2.1), (-0.9, 2.1, 2.8, -2)],
    Shape.CROSS: [(-2.2, -2.2, 2.2, 2.2), (-2.2, 2.2, 2.2, -2.2)],
    Shape.STRUCK: [(-3.5, -3.5, 3.5, 3.5), (-3.5, 3.5, 3.5, -3.5)],
    Shape.ALERT: [(0, -3, 0, 0.4), (0, 2.9, 0, 3)],
}


def paint_miniature(painter: QPainter, marks: Sequence[Mark], cell: QRect) -> None:
    """Paints the marks from the cell's left edge, closer together if they would not fit."""
    if not marks:
        return
    scale = min(1, max(1, cell.width() - MARK_SIZE - 8) / max(1, marks[-1].x))
    left, middle = cell.left() + _RADIUS + 2, cell.top() + cell.height() / 2
    placed = [(mark, QPointF(left + mark.x * scale, middle)) for mark in marks]
    reach = QPointF(_RADIUS, 0)
    for (before, start), (mark, end) in pairwise(placed):
        if end.x() - start.x() > MARK_SIZE or (before.solid and mark.solid):
            style = _SOLID if before.solid and mark.solid else Qt.PenStyle.DotLine
            painter.setPen(QPen(colour("faint"), 1.4, style, Qt.PenCapStyle.FlatCap))
            painter.drawLine(start if before.solid else start + reach, end if mark.solid else end - reach)
    for mark, centre in placed:
        _paint_mark(painter, mark, centre)


def _paint_mark(painter: QPainter, mark: Mark, centre: QPointF) -> None:
    ink = stroke(Tone(mark.tone))
    if mark.ring:
        radius = _RADIUS + (1 if mark.shape is Shape.DOT else 2.5)
        painter.setPen(QPen(stroke(Tone(mark.ring)), 1.5))
        painter.setBrush(colour("base"))
        painter.drawEllipse(centre, radius, radius)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(ink)
    if mark.shape is Shape.DOT:
        painter.drawEllipse(centre, 4, 4)
    elif mark.shape is Shape.DIAMOND:
        corners = ((0, -_RADIUS), (_RADIUS, 0), (0, _RADIUS), (-_RADIUS, 0))
        painter.drawPolygon([centre + QPointF(*corner) for corner in corners])
    elif mark.shape is Shape.HOLLOW:
        painter.setPen(QPen(ink, 1.6))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawEllipse(centre, _RADIUS - 1.2, _RADIUS - 1.2)
    elif mark.shape is Shape.STRUCK:
        painter.setPen(QPen(ink, 1.8, _SOLID, _ROUND))
        _paint_glyph(painter, Shape.STRUCK, centre)
    else:
        painter.drawEllipse(centre, _RADIUS, _RADIUS)
        painter.setPen(QPen(colour("base"), 1.6, _SOLID, _ROUND))
        _paint_glyph(painter, mark.shape, centre)


def _paint_glyph(painter: QPainter, shape: Shape, centre: QPointF) -> None:
    for line in _GLYPHS[shape]:
        painter.drawLine(QLineF(*line).translated(centre))
