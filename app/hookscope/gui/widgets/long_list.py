"""A table for a million rows. Its model holds only their ids, and reads the rows a page at a time."""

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
_TEXT_ROLES = (Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.AccessibleTextRole)
_TOOLTIP = Qt.ItemDataRole.ToolTipRole


class Column(NamedTuple, Generic[T]):
    heading: str
    width: int
    """In digits of the window's font."""
    runs: Callable[[T], list[TextRun]]


class PagedModel(QAbstractTableModel, Generic[T]):
    def __init__(self, parent: QObject, columns: Sequence[Column[T]]) -> None:
        super().__init__(parent)
        self.columns = columns
        self.ids: Sequence[int] = []
        self._pages: dict[int, list[T | None]] = {}

    def read(self, ids: Sequence[int]) -> list[T | None]:
        """Returns the record for each id, or None for one that is gone.

        It must be quick: the window waits.
        """
        raise NotImplementedError

    def tint(self, record: T) -> QColor | None:
        """Returns a row's background colour, or None for the default."""
        return None

    def record_at(self, row: int) -> T | None:
        if not 0 <= row < len(self.ids):
            return None
        page, position = divmod(row, _PAGE)
        if page not in self._pages:
            if len(self._pages) >= _PAGES_KEPT:
                del self._pages[next(iter(self._pages))]
            self._pages[page] = self.read(self.ids[page * _PAGE : (page + 1) * _PAGE])
        return self._pages[page][position]

    def clear_cache(self) -> None:
        """Drops the cached pages. Call it whenever `ids` changes, or the records may have."""
        self._pages.clear()

    def rowCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.ids)

    def columnCount(self, parent: Index = TOP) -> int:
        return 0 if parent.isValid() else len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _TEXT_ROLES[0]) -> str | None:
        named = role in _TEXT_ROLES and orientation == Qt.Orientation.Horizontal
        return self.columns[section].heading if named else None

    def data(self, index: Index, role: int = _TEXT_ROLES[0]) -> str | None:
        if (role not in _TEXT_ROLES and role != _TOOLTIP) or (record := self.record_at(index.row())) is None:
            return None
        words = " ".join(run.text for run in self.columns[index.column()].runs(record) if run.text)
        return tooltip(words if len(words) > 20 else "") if role == _TOOLTIP else words


class LongList(QTableView):
    linked = Signal(object)
    """The id that a clicked chip leads to."""

    def __init__(self, name: str, model: PagedModel[Any]) -> None:
        super().__init__(showGrid=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self.setMouseTracking(True)
        self._model, self._run_painter = model, RunPainter(self.font())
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
        for position in range(len(model.columns)):
            self.setColumnWidth(position, self.usual_width(position))

    def usual_width(self, position: int) -> int:
        column, width_of = self._model.columns[position], self.fontMetrics().horizontalAdvance
        return max(column.width * width_of("0"), width_of(column.heading) + _PADDING) + 2 * _PADDING

    def selected_rows(self) -> list[range]:
        """Returns the selected ranges of rows, top first.

        Qt's `selectedRows` would make an index for each row.
        """
        selection = self.selectionModel().selection()
        spans = {(span.top(), span.bottom() + 1) for span in map(selection.at, range(selection.count()))}
        return [range(*span) for span in sorted(spans)]

    def moveCursor(self, action: QTableView.CursorAction, modifiers: Qt.KeyboardModifier) -> QModelIndex:
        """Takes Home and End to the first and last rows. Qt's own go along the row."""
        if action in (QTableView.CursorAction.MoveHome, QTableView.CursorAction.MoveEnd):
            modifiers |= Qt.KeyboardModifier.ControlModifier
        target = super().moveCursor(action, modifiers)
        return target.siblingAtColumn(0) if action is QTableView.CursorAction.MoveEnd else target

    def keyboardSearch(self, search: str) -> None:
        """Disables Qt's type-ahead search, which would read every row."""

    def sizeHintForColumn(self, column: int) -> int:
        records = filter(None, map(self._model.record_at, self.rows_between(0, self.viewport().height())))
        runs = (self._model.columns[column].runs(record) for record in records)
        return max(map(self._run_painter.total_width, runs), default=0) + 2 * _PADDING

    def paintEvent(self, event: QPaintEvent) -> None:
        """Paints every visible cell in one call. A delegate would cross into Python five times for each."""
        model, width = self._model, self.viewport().width()
        selected = self.selected_rows()
        shown = [position for position in range(len(model.columns)) if not self.isColumnHidden(position)]
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in self.rows_between(event.rect().top(), event.rect().bottom()):
                if (record := model.record_at(row)) is None:
                    continue
                band = QRect(0, self.rowViewportPosition(row), width, self.rowHeight(row))
                if any(row in rows for rows in selected):
                    painter.fillRect(band, colour("selection"))
                elif tint := model.tint(record):
                    painter.fillRect(band, tint)
                if self.hasFocus() and row == self.currentIndex().row():
                    painter.fillRect(QRect(0, band.top(), 2, band.height()), colour("solid"))
                for position in shown:
                    self._run_painter.paint(
                        painter, model.columns[position].runs(record), self._cell_rect(row, position)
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

    def rows_between(self, top: int, bottom: int) -> range:
        first, last = self.rowAt(top), self.rowAt(bottom)
        return range(0) if first < 0 else range(first, len(self._model.ids) if last < 0 else last + 1)

    def _cell_rect(self, row: int, column: int) -> QRect:
        left, width = self.columnViewportPosition(column) + _PADDING, self.columnWidth(column) - _PADDING - 2
        return QRect(left, self.rowViewportPosition(row), width, self.rowHeight(row))

    def _link_at(self, point: QPoint) -> int | None:
        index = self.indexAt(point)
        if (record := self._model.record_at(index.row())) is None:
            return None
        runs, rect = (
            self._model.columns[index.column()].runs(record),
            self._cell_rect(index.row(), index.column()),
        )
        return next(
            (run.link for run, box in self._run_painter.boxes(runs, rect) if box.contains(point)),
            None,
        )
