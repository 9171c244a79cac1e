"""A document's timeline, drawn: on screen, or into a PNG or SVG that can be read on its own."""

from collections.abc import Iterator
from functools import cached_property

from PySide6.QtCore import QBuffer, QPoint, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QImage, QPainter, QPainterPath, QPen
from PySide6.QtSvg import QSvgGenerator

from hookscope.gui.icons import stroke
from hookscope.gui.theme import Tone, colour, wash
from hookscope.gui.timeline.cards import Card, Line, arrived, happened
from hookscope.gui.timeline.styles import finding_runs, outcome_run
from hookscope.gui.widgets.text_runs import RunPainter, TextRun
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.timeline.documents import MAX_DELIVERIES, Document

_MARGIN, _GAP, _PADDING, _BADGE = 16, 8, 5, 20
_NARROWEST_CHANNEL, _WIDEST_CHANNEL = 64, 220
_Placed = list[tuple[Card, QRect]]


class TimelineDrawing:
    def __init__(self, document: Document, font: QFont) -> None:
        self.document, self._font, self._run_painter = document, font, RunPainter(font)
        self._line_height = QFontMetrics(font).height() + 7
        self._columns = list(happened(document)), arrived(document)
        self._placed: tuple[_Placed, _Placed] = [], []
        self.size = QSize()
        self.fit(self.natural_width)

    @cached_property
    def natural_width(self) -> int:
        heading = max(self._run_painter.total_width(runs) for runs in self._heading) + 2 * _MARGIN
        return max(heading, sum(self._wanted_widths) + 2 * _MARGIN + _WIDEST_CHANNEL * 2 // 3)

    @cached_property
    def minimum_width(self) -> int:
        return sum(self._wanted_widths) + 2 * _MARGIN + _NARROWEST_CHANNEL

    def fit(self, width: int) -> None:
        width = max(width, self.minimum_width)
        left_width, right_width = self._wanted_widths
        channel = min(_WIDEST_CHANNEL, width - 2 * _MARGIN - left_width - right_width)
        top = _MARGIN + (len(self._heading) + 1) * (self._line_height + 4) + _GAP
        self._placed = (
            list(self._stacked(self._columns[0], QPoint(_MARGIN, top), left_width)),
            list(self._stacked(self._columns[1], QPoint(_MARGIN + left_width + channel, top), right_width)),
        )
        self.size = QSize(
            width, max((box.bottom() for side in self._placed for _card, box in side), default=top) + _MARGIN
        )

    def targets(self) -> Iterator[tuple[int, QRect]]:
        """Yields the delivery id and rectangle of each clickable line, arrivals first."""
        for card, box in (*self._placed[1], *self._placed[0]):
            yield from (
                (line.delivery_id, rect) for line, rect in self._line_rects(card, box) if line.delivery_id
            )

    def paint(self, painter: QPainter, area: QRect, highlighted: int | None = None) -> None:
        """Paints the part of the timeline within `area`. `highlighted` is a delivery's id."""
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.fillRect(area, colour("base"))
        rect = QRect(_MARGIN, _MARGIN - 4, self.size.width() - 2 * _MARGIN, self._line_height)
        for runs in self._heading:
            self._run_painter.paint(painter, runs, rect)
            rect.translate(0, self._line_height + 4)
        first_title = (
            _("As it happened") if self.document.timeline.ordered else _("Events, in no known order")
        )
        for side, title in zip(self._placed, (first_title, _("As it arrived")), strict=True):
            if side:
                box = side[0][1]
                above = QRect(
                    box.left() + 2, box.top() - self._line_height - 4, box.width(), self._line_height
                )
                self._run_painter.paint(painter, [TextRun(title, Tone.MUTED)], above)
        if self.document.timeline.ordered:
            self._paint_joins(painter, area)
        for card, box in (*self._placed[0], *self._placed[1]):
            if box.adjusted(-2, -2, 2, 2).intersects(area):
                self._paint_card(painter, card, box, highlighted)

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
        generator.setDescription(self.document.state_name)
        with QPainter(generator) as painter:
            self.paint(painter, QRect(QPoint(), self.size))
        return bytes(buffer.data().data())

    @cached_property
    def _heading(self) -> list[list[TextRun]]:
        document, state = self.document, self.document.timeline.state
        lines = [
            [TextRun(visible(document.source), Tone.MUTED), TextRun(visible(document.id), mono=True)],
            [outcome_run(document, chip=True), *finding_runs(document)],
        ]
        if state and state.advice:
            lines.append([TextRun(_(state.advice), icon="idea")])
        if document.total > MAX_DELIVERIES:
            note = _("These are the newest {count} of {total} deliveries.").format(
                count=MAX_DELIVERIES, total=document.total
            )
            lines.append([TextRun(note, Tone.MUTED, "info")])
        return lines

    @cached_property
    def _wanted_widths(self) -> list[int]:
        frame = _BADGE + 4 * _PADDING + _GAP
        return [
            max([170, *(self._run_painter.total_width(line.runs) for card in side for line in card.lines)])
            + frame
            for side in self._columns
        ]

    def _stacked(self, cards: list[Card], corner: QPoint, width: int) -> Iterator[tuple[Card, QRect]]:
        for card in cards:
            box = QRect(corner, QSize(width, len(card.lines) * self._line_height + 2 * _PADDING))
            yield card, box
            corner = QPoint(corner.x(), box.bottom() + 1 + _GAP)

    def _line_rects(self, card: Card, box: QRect) -> Iterator[tuple[Line, QRect]]:
        rect = box.adjusted(2 * _PADDING + _BADGE + _GAP, _PADDING, -_PADDING, 0)
        rect.setHeight(self._line_height)
        for position, line in enumerate(card.lines):
            yield line, rect.translated(0, position * self._line_height)

    def _paint_joins(self, painter: QPainter, area: QRect) -> None:
        ends = {card.number: box for card, box in self._placed[1]}
        drop = _PADDING + self._line_height
        late_ones_last = sorted(self._placed[0], key=lambda pair: pair[0].tone is not None)
        for card, box in late_ones_last:
            if card.number is None or not box.united(ends[card.number]).intersects(area):
                continue
            start = QPointF(box.right() + 1, box.top() + drop)
            end = QPointF(ends[card.number].left(), ends[card.number].top() + drop)
            middle, path = (start.x() + end.x()) / 2, QPainterPath(start)
            path.cubicTo(QPointF(middle, start.y()), QPointF(middle, end.y()), end)
            ink = stroke(card.tone) if card.tone else colour("faint")
            painter.strokePath(path, QPen(ink, 2.5 if card.tone else 1.5))
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(ink)
            painter.drawPolygon([end, end + QPointF(-8, -4.5), end + QPointF(-8, 4.5)])

    def _paint_card(self, painter: QPainter, card: Card, box: QRect, highlighted: int | None) -> None:
        style = Qt.PenStyle.DashLine if card.dashed else Qt.PenStyle.SolidLine
        painter.setPen(QPen(stroke(card.tone) if card.tone else colour("edge"), 1, style))
        painter.setBrush(colour("base" if card.dashed else "raised"))
        painter.drawRoundedRect(QRectF(box).adjusted(0.5, 0.5, -0.5, -0.5), 7, 7)
        if card.number and self.document.timeline.ordered:
            badge = QRectF(
                box.left() + 2 * _PADDING,
                box.top() + _PADDING + self._line_height - _BADGE / 2,
                _BADGE,
                _BADGE,
            )
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(wash(card.tone or Tone.ACCENT))
            painter.drawEllipse(badge)
            painter.setPen(colour(card.tone or Tone.ACCENT))
            painter.setFont(self._font)
            painter.drawText(badge.adjusted(-4, 0, 4, 0), Qt.AlignmentFlag.AlignCenter, str(card.number))
        for line, rect in self._line_rects(card, box):
            if highlighted is not None and line.delivery_id == highlighted:
                painter.fillRect(rect.adjusted(-4, 0, 0, 0), colour("selection"))
            self._run_painter.paint(painter, line.runs, rect)
