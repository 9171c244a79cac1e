"""A table for a million rows. Its model holds only their keys, and reads the rows a page at a time."""

from collections.abc import Callable, Sequence
from typing import Any, Generic, NamedTuple, TypeVar

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QRect,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QHeaderView, QTableView

from hookscope.gui.theme import colour
from hookscope.gui.widgets.controls import tooltip
from hookscope.gui.widgets.text_runs import RunPainter, TextRun

T = TypeVar("T")
Index = QModelIndex | QPersistentModelIndex

TOP = QModelIndex()
_PAGE = 32
_PAGES_KEPT = 16
_PADDING = 8
_WORDS = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
_TOOLTIP = Qt.ItemDataRole.ToolTipRole


class Column(NamedTuple, Generic[T]):
    heading: str
    width: int
    """In digits of the window's font."""
    pieces: Callable[[T], list[TextRun]]


class PagedModel(QAbstractTableModel, Generic[T]):
    def __init__(self, parent: QObject, columns: Sequence[Column[T]]) -> None:
        super().__init__(parent)
        self.columns = columns
        self.keys: Sequence[int] = []
        self._pages: dict[int, list[T | None]] = {}

    def read(self, keys: Sequence[int]) -> list[T | None]:
        """One for each key: None for a row that has gone. It runs on the window's thread, so it is quick."""
        raise NotImplementedError

    def tint(self, thing: T) -> QColor | None:
        return None

    def thing_at(self, row: int) -> T | None:
        if not 0 <= row < len(self.keys):
            return None
        page, place = divmod(row, _PAGE)
        if page not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                del self._pages[next(iter(self._pages))]
            self._pages[page] = self.read(self.keys[page * _PAGE : (page + 1) * _PAGE])
        return self._pages[page][place]

    def forget_rows(self) -> None:
        """Call it whenever `keys` changes, or the rows behind them may have."""
        self._pages.clear()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.keys)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _WORDS[0]) -> str | None:
        named = role in _WORDS and orientation == Qt.Orientation.Horizontal
        return self.columns[section].heading if named else None

    def data(self, index: Index, role: int = _WORDS[0]) -> str | None:
        if (role not in _WORDS and role != _TOOLTIP) or (thing := self.thing_at(index.row())) is None:
            return None
        words = " ".join(piece.text for piece in self.columns[index.column()].pieces(thing) if piece.text)
        return tooltip(words if len(words) > 20 else "") if role == _TOOLTIP else words


class LongList(QTableView):
    linked = Signal(object)
    """The id that a clicked chip leads to."""

    def __init__(self, name: str, model: PagedModel[Any]) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self._model, self._typesetter = model, RunPainter(self.font())
        self.setModel(model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        rows, header = self.verticalHeader(), self.horizontalHeader()
        rows.hide()
        rows.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        rows.setDefaultSectionSize(self.fontMetrics().height() + 12)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter)
        header.setStretchLastSection(True)
        header.setMinimumSectionSize(24)
        # To draw itself, a header that shares the selection would ask after every selected row.
        header.setSelectionModel(QItemSelectionModel(model, self))
        digit = self.fontMetrics().horizontalAdvance("0")
        for place, each in enumerate(model.columns):
            wanted = max(each.width * digit, self.fontMetrics().horizontalAdvance(each.heading) + _PADDING)
            self.setColumnWidth(place, wanted + 2 * _PADDING)

    def selected_rows(self) -> list[range]:
        """From the top down. Qt's own `selectedRows` would make an index for each."""
        selection = self.selectionModel().selection()
        spans = {(span.top(), span.bottom() + 1) for span in map(selection.at, range(selection.count()))}
        return [range(*span) for span in sorted(spans)]

    def keyboardSearch(self, search: str) -> None:
        """Qt's own would read every row."""

    def sizeHintForColumn(self, column: int) -> int:
        things = filter(None, map(self._model.thing_at, self._rows_between(0, self.viewport().height())))
        runs = (self._model.columns[column].pieces(thing) for thing in things)
        return max(map(self._typesetter.run_width, runs), default=0) + 2 * _PADDING

    def paintEvent(self, event: QPaintEvent) -> None:
        """One call paints every cell. A delegate would cross from Qt into Python five times for each."""
        model, width = self._model, self.viewport().width()
        selected = self.selected_rows()
        shown = [place for place in range(len(model.columns)) if not self.isColumnHidden(place)]
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in self._rows_between(event.rect().top(), event.rect().bottom()):
                if (thing := model.thing_at(row)) is None:
                    continue
                band = QRect(0, self.rowViewportPosition(row), width, self.rowHeight(row))
                if any(row in rows for rows in selected):
                    painter.fillRect(band, colour("selection"))
                elif tint := model.tint(thing):
                    painter.fillRect(band, tint)
                if self.hasFocus() and row == self.currentIndex().row():
                    painter.fillRect(QRect(0, band.top(), 2, band.height()), colour("solid"))
                for place in shown:
                    self._typesetter.paint(
                        painter, model.columns[place].pieces(thing), self._room(row, place)
                    )

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        over_link = self._link_at(event.position().toPoint()) is not None
        self.viewport().setCursor(
            Qt.CursorShape.PointingHandCursor if over_link else Qt.CursorShape.ArrowCursor
        )
        super().mouseMoveEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        link = self._link_at(event.position().toPoint())
        if link is not None and event.button() == Qt.MouseButton.LeftButton and not event.modifiers():
            self.linked.emit(link)
        else:
            super().mousePressEvent(event)

    def _rows_between(self, top: int, bottom: int) -> range:
        first, last = self.rowAt(top), self.rowAt(bottom)
        return range(0) if first < 0 else range(first, len(self._model.keys) if last < 0 else last + 1)

    def _room(self, row: int, column: int) -> QRect:
        left, width = self.columnViewportPosition(column) + _PADDING, self.columnWidth(column) - _PADDING - 2
        return QRect(left, self.rowViewportPosition(row), width, self.rowHeight(row))

    def _link_at(self, point: QPoint) -> int | None:
        index = self.indexAt(point)
        if (thing := self._model.thing_at(index.row())) is None:
            return None
        pieces, room = (
            self._model.columns[index.column()].pieces(thing),
            self._room(index.row(), index.column()),
        )
        return next(
            (piece.link for piece, place in self._typesetter.places(pieces, room) if place.contains(point)),
            None,
        )
