"""A list that follows new rows, and keeps the user's place when they change."""

from array import array
from typing import Any

from PySide6.QtCore import QItemSelection, QItemSelectionModel, QModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QResizeEvent

from hookscope.gui.live_model import LiveModel
from hookscope.gui.widgets.long_list import LongList

_SELECT = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows
_MAX_TRACED = 1_000_000
"""Ids that may be compared in tracing each selected row of a list that has been sorted anew."""


class LiveList(LongList):
    resized = Signal()
    chosen = Signal()
    """The selection has changed."""
    follows = Signal(bool)

    def __init__(self, name: str, model: LiveModel[Any]) -> None:
        super().__init__(name, model)
        self.rows = model
        self.following = True
        self._resetting = False
        self._kept: list[array[int]] = []
        self._kept_top: int | None = None
        self._kept_current: int | None = None
        model.modelAboutToBeReset.connect(self._remember_place)
        model.modelReset.connect(self._restore_place)
        model.rowsInserted.connect(self._make_room)
        model.updated.connect(self._refresh)
        self.selectionModel().selectionChanged.connect(self._on_selection)
        self.verticalScrollBar().actionTriggered.connect(self._on_scroll)

    def selected_ids(self) -> "array[int]":
        """Returns the ids of the selected rows, in the order shown."""
        ids = array("q")
        for run in self._selected_runs():
            ids += run
        return ids

    def selected_count(self) -> int:
        return sum(map(len, self.selected_rows()))

    def current_id(self) -> int | None:
        """Returns the id of the selected row that has the focus, or else of the first selected row."""
        spans, row = self.selected_rows(), self.currentIndex().row()
        if not spans:
            return None
        return self.rows.ids[row if any(row in span for span in spans) else spans[0].start]

    def select(self, delivery_id: int) -> bool:
        """Selects a delivery's row and scrolls to it. Returns False if the list has no such row."""
        row = self.rows.row_of(delivery_id)
        if row is not None:
            self.selectionModel().setCurrentIndex(self.rows.index(row, 0), _SELECT)
            self.scrollTo(self.rows.index(row, 0))
        return row is not None

    def follow(self, following: bool) -> None:
        """Turns scrolling to new rows on or off. Turning it on clears the selection."""
        if following != self.following:
            self.following = following
            self.follows.emit(following)
        if following:
            self.selectionModel().clear()
            self._refresh()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.follow(True)
        else:
            super().keyPressEvent(event)

    def resizeEvent(self, event: QResizeEvent) -> None:
        current = self.currentIndex()
        in_sight = 0 <= self.visualRect(current).top() < event.oldSize().height()
        super().resizeEvent(event)
        self.resized.emit()
        if in_sight and self.selected_count():
            self.scrollTo(current)
        self._refresh()

    def _refresh(self) -> None:
        if self.following and self.rows.query.by_arrival:
            self.updateGeometries()
            self.verticalScrollBar().setValue(self._newest_end())
        self.viewport().update()

    def _newest_end(self) -> int:
        return self.verticalScrollBar().maximum() if self.rows.query.newest_last else 0

    def _on_scroll(self) -> None:
        at_end = self.verticalScrollBar().sliderPosition() == self._newest_end()
        self.follow(at_end and not self.selected_count())

    def _on_selection(self) -> None:
        if not self._resetting:
            if self.selected_count():
                self.follow(False)
            self.viewport().update()
            self.chosen.emit()

    def _selected_runs(self) -> "list[array[int]]":
        return [self.rows.ids[span.start : span.stop] for span in self.selected_rows()]

    def _make_room(self, _parent: QModelIndex, first: int, last: int) -> None:
        if first == 0 and not self.following:  # Newest first: what the user is reading must stay put.
            self.updateGeometries()
            self.verticalScrollBar().setValue(self.verticalScrollBar().value() + last + 1)

    def _remember_place(self) -> None:
        top = self.rowAt(0)
        self._kept_top = self.rows.ids[top] if top >= 0 and not self.rows.shows_old_query else None
        self._kept, self._kept_current, self._resetting = self._selected_runs(), self.current_id(), True

    def _restore_place(self) -> None:
        selection = QItemSelection()
        for top, bottom in (span for run in self._kept for span in self._row_ranges_of(run)):
            selection.select(self.rows.index(top, 0), self.rows.index(bottom, self.rows.columnCount() - 1))
        self.selectionModel().select(selection, _SELECT)
        self.updateGeometries()
        current = self._kept_current and self.rows.row_of(self._kept_current)
        if current is not None:
            keep = QItemSelectionModel.SelectionFlag.NoUpdate
            self.selectionModel().setCurrentIndex(self.rows.index(current, 0), keep)
        if (top_row := self._kept_top and self.rows.row_of(self._kept_top)) is not None:
            self.verticalScrollBar().setValue(top_row)
        elif current is None:
            self.verticalScrollBar().setValue(self._newest_end())
        self._kept, self._resetting = [], False
        self.chosen.emit()

    def _row_ranges_of(self, run: "array[int]") -> list[tuple[int, int]]:
        top = self.rows.row_of(run[0])
        if top is not None and self.rows.ids[top : top + len(run)] == run:
            return [(top, top + len(run) - 1)]
        if len(run) > 500 or len(run) * len(self.rows.ids) > _MAX_TRACED:
            return []
        return [(row, row) for row in map(self.rows.row_of, run) if row is not None]
