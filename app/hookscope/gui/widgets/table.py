"""A table for up to a few thousand rows, each standing for an object."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeVar

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence, QPalette
from PySide6.QtWidgets import (
    QHeaderView,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from hookscope.gui.icons import load_icon
from hookscope.gui.theme import Tone, colour, mono_font
from hookscope.gui.widgets.controls import tooltip
from hookscope.text import shortened, visible

T = TypeVar("T")

TONE_ROLE = Qt.ItemDataRole.UserRole + 1
_MAX_CELL = 2000
_MAX_COLUMN_WIDTH = 380
_LEAST_LAST_WIDTH = 60  # The last column stretches, but never below the width that it started with.


class Cell(NamedTuple):
    text: str
    tone: Tone | None = None
    icon: str | None = None
    mono: bool = False


class ToneDelegate(QStyledItemDelegate):
    """Looks a cell's colour up while painting, so that it follows the theme."""

    def initStyleOption(
        self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().initStyleOption(option, index)
        if tone := index.data(TONE_ROLE):
            palette = option.palette
            palette.setColor(QPalette.ColorRole.Text, colour(tone))
            palette.setColor(QPalette.ColorRole.HighlightedText, colour(tone))
            option.palette = palette


def fill(item: QTreeWidgetItem, cells: Sequence[Cell | str]) -> QTreeWidgetItem:
    for position, each in enumerate(cells):
        cell = Cell(each) if isinstance(each, str) else each
        text = visible(shortened(cell.text, _MAX_CELL))
        item.setText(position, text)
        if len(text) > 30:
            item.setToolTip(position, tooltip(text))
        if cell.tone:
            item.setData(position, TONE_ROLE, cell.tone.value)
        if cell.icon:
            item.setIcon(position, load_icon(cell.icon, cell.tone or Tone.MUTED))
        if cell.mono:
            item.setFont(position, mono_font())
    return item


class Table(QTreeWidget, Generic[T]):
    def __init__(
        self,
        name: str,
        headings: Sequence[str],
        cells: Callable[[T], Sequence[Cell | str]],
        identity: Callable[[T], Hashable] = id,
    ) -> None:
        """Builds the table. `identity` gives a record's key, so that the selection survives a reload."""
        super().__init__()
        self.records: list[T] = []
        self._cells, self._identity = cells, identity
        self._used: set[int] = set()
        """The columns in which some row has text."""
        self.setAccessibleName(name)
        self.setHeaderLabels(list(headings))
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setItemDelegate(ToneDelegate(self))
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.header().setResizeContentsPrecision(50)
        self.header().setDefaultSectionSize(_LEAST_LAST_WIDTH)
        self.extend(())  # Makes room for the headings.

    @property
    def chosen(self) -> T | None:
        return next((self.records[self.indexOfTopLevelItem(item)] for item in self.selectedItems()), None)

    def choose(self, position: int) -> None:
        if item := self.topLevelItem(position):
            self.setCurrentItem(item)

    def show_all(self, records: Iterable[T]) -> None:
        """Replaces all rows, and keeps the selection. It emits `itemSelectionChanged` once, at the end."""
        chosen, scrolled = self.chosen, self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        self.records, self._used = [], set()
        self.extend(records)
        identities = [self._identity(record) for record in self.records]
        if chosen is not None and self._identity(chosen) in identities:
            self.choose(identities.index(self._identity(chosen)))
        self.verticalScrollBar().setValue(scrolled)
        self.blockSignals(False)
        self.itemSelectionChanged.emit()

    def extend(self, records: Iterable[T]) -> None:
        """Adds rows. A column is shown only once it has something to say."""
        self.ensurePolished()  # Rows are measured with the style sheet's padding.
        records = list(records)
        self.records += records
        items = [fill(QTreeWidgetItem(), self._cells(record)) for record in records]
        self.addTopLevelItems(items)
        columns = range(self.columnCount())
        self._used |= {position for position in columns if any(item.text(position) for item in items)}
        for position in columns:
            self.setColumnHidden(position, bool(self._used) and position not in self._used)
        for position in sorted(self._used or columns)[:-1]:
            wanted = max(self.sizeHintForColumn(position), self.header().sectionSizeHint(position))
            self.setColumnWidth(position, min(wanted + 16, _MAX_COLUMN_WIDTH))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (record := self.chosen) is not None:
            texts = (cell if isinstance(cell, str) else cell.text for cell in self._cells(record))
            QGuiApplication.clipboard().setText("\t".join(map(visible, texts)))
        else:
            super().keyPressEvent(event)
