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

from hookscope.gui.icons import icon
from hookscope.gui.theme import Tone, colour, mono_font
from hookscope.gui.widgets.controls import tooltip
from hookscope.text import shortened, visible

T = TypeVar("T")

TONE_ROLE = Qt.ItemDataRole.UserRole + 1
_MAX_CELL = 2000
_MAX_COLUMN_WIDTH = 380


class Cell(NamedTuple):
    text: str
    tone: Tone | None = None
    glyph: str | None = None
    mono: bool = False


class Toned(QStyledItemDelegate):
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
    for place, each in enumerate(cells):
        cell = Cell(each) if isinstance(each, str) else each
        text = visible(shortened(cell.text, _MAX_CELL))
        item.setText(place, text)
        if len(text) > 30:
            item.setToolTip(place, tooltip(text))
        if cell.tone:
            item.setData(place, TONE_ROLE, cell.tone.value)
        if cell.glyph:
            item.setIcon(place, icon(cell.glyph, cell.tone or Tone.MUTED))
        if cell.mono:
            item.setFont(place, mono_font())
    return item


class Table(QTreeWidget, Generic[T]):
    def __init__(
        self,
        name: str,
        headings: Sequence[str],
        cells: Callable[[T], Sequence[Cell | str]],
        identity: Callable[[T], Hashable] = id,
    ) -> None:
        """`identity` tells which of the new rows is the one that was selected."""
        super().__init__()
        self.things: list[T] = []
        self._cells, self._identity = cells, identity
        self.setAccessibleName(name)
        self.setHeaderLabels(list(headings))
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setItemDelegate(Toned(self))
        self.header().setSectionResizeMode(QHeaderView.ResizeMode.Interactive)
        self.header().setResizeContentsPrecision(50)

    @property
    def chosen(self) -> T | None:
        return next((self.things[self.indexOfTopLevelItem(item)] for item in self.selectedItems()), None)

    def choose(self, place: int) -> None:
        if item := self.topLevelItem(place):
            self.setCurrentItem(item)

    def show_all(self, things: Iterable[T]) -> None:
        """Signals `itemSelectionChanged` once, at the end."""
        chosen, scrolled = self.chosen, self.verticalScrollBar().value()
        self.blockSignals(True)
        self.clear()
        self.things = []
        self.extend(things)
        identities = [self._identity(thing) for thing in self.things]
        if chosen is not None and self._identity(chosen) in identities:
            self.choose(identities.index(self._identity(chosen)))
        self.verticalScrollBar().setValue(scrolled)
        self.blockSignals(False)
        self.itemSelectionChanged.emit()

    def extend(self, things: Iterable[T]) -> None:
        things = list(things)
        self.things += things
        self.addTopLevelItems([fill(QTreeWidgetItem(), self._cells(thing)) for thing in things])
        for place in range(self.columnCount() - 1):
            wanted = max(self.sizeHintForColumn(place), self.header().sectionSizeHint(place))
            self.setColumnWidth(place, min(wanted + 16, _MAX_COLUMN_WIDTH))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and (thing := self.chosen) is not None:
            texts = (cell if isinstance(cell, str) else cell.text for cell in self._cells(thing))
            QGuiApplication.clipboard().setText("\t".join(map(visible, texts)))
        else:
            super().keyPressEvent(event)
