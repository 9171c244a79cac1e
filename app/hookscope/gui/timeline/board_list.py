"""A list with events in miniature, which keeps its selection when its rows change places."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QItemSelectionModel, QRect, Signal
from PySide6.QtGui import QPainter, QPaintEvent

from hookscope.gui.timeline.miniature import paint_miniature
from hookscope.gui.timeline.model import EVENTS_COLUMN, DocumentModel, SequenceModel
from hookscope.gui.widgets.long_list import LongList
from hookscope.usecases.timeline.miniature import Mark

_SELECT = QItemSelectionModel.SelectionFlag.ClearAndSelect | QItemSelectionModel.SelectionFlag.Rows


class BoardList(LongList):
    chosen = Signal()
    """The chosen row, or what it shows, may have changed."""

    def __init__(
        self, name: str, model: DocumentModel | SequenceModel, marks: Callable[[Any], list[Mark]]
    ) -> None:
        super().__init__(name, model)
        self._rows, self._marks = model, marks
        self._kept: tuple[int | None, int] = None, 0
        self.setSelectionMode(LongList.SelectionMode.SingleSelection)
        model.modelAboutToBeReset.connect(self._remember_place)
        model.modelReset.connect(self._restore_place)
        model.updated.connect(self._on_update)
        self.selectionModel().selectionChanged.connect(self._on_update)

    @property
    def chosen_row(self) -> int:
        """The selected row, or else the first."""
        return next((rows.start for rows in self.selected_rows()), 0)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        left, width = self.columnViewportPosition(EVENTS_COLUMN), self.columnWidth(EVENTS_COLUMN)
        with QPainter(self.viewport()) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for row in self.rows_between(event.rect().top(), event.rect().bottom()):
                if (record := self._rows.record_at(row)) is not None:
                    cell = QRect(left + 6, self.rowViewportPosition(row), width - 8, self.rowHeight(row))
                    paint_miniature(painter, self._marks(record), cell)

    def _on_update(self) -> None:
        self.viewport().update()
        self.chosen.emit()

    def _remember_place(self) -> None:
        selected = self._rows.ids[self.chosen_row] if self.selected_rows() else None
        self._kept = selected, self.verticalScrollBar().value()

    def _restore_place(self) -> None:
        selected, scrolled = self._kept
        if selected is not None and selected in self._rows.ids:
            self.selectionModel().setCurrentIndex(
                self._rows.index(self._rows.ids.index(selected), 0), _SELECT
            )
        self.updateGeometries()
        self.verticalScrollBar().setValue(scrolled)
