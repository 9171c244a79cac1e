"""A body as a foldable tree. Rows are made only as they are unfolded."""

from collections import deque

from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from hookscope.content.views.base import TreeNode, count_text
from hookscope.gui.theme import Tone, mono_font
from hookscope.gui.widgets.code import ROLE_TONES
from hookscope.gui.widgets.layout import styled
from hookscope.gui.widgets.table import Cell, ToneDelegate, fill
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.vendors.payload import join_field

_ROWS_AT_ONCE = 200
_UNFOLDED_ROWS = 150

Steps = tuple[str, ...] | None
"""The keys by which a filter finds a row, or None if no filter can."""


class BodyItem(QTreeWidgetItem):
    """One row of the tree."""

    def __init__(self, node: TreeNode, steps: Steps, start: int = 0) -> None:
        """Builds the row for `node` or, given a `start`, a placeholder for its children from there on."""
        super().__init__()
        self.node, self.steps, self.start = node, steps, start
        if start:
            more = _("{count} more").format(count=count_text(len(node.children) - start, cut=node.cut))
            fill(self, [Cell("…", Tone.MUTED), Cell(more, Tone.MUTED)])
        else:
            is_label = node.name.isdecimal() or node.name.startswith("#")
            name = Cell(node.name, Tone.MUTED if is_label else Tone.ACCENT)
            fill(self, [name, Cell(node.token, ROLE_TONES[node.role])])
        if node.children:
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)

    @property
    def field(self) -> str:
        return join_field(self.steps) if self.steps else self.node.name

    @property
    def value(self) -> str:
        return visible(self.node.value, keep_lines=True)


class BodyTree(QTreeWidget):
    """Shows the tree of any view, with its first rows unfolded."""

    def __init__(self, name: str) -> None:
        super().__init__(columnCount=2)
        self.setAccessibleName(name)
        self.setHeaderHidden(True)
        self.setUniformRowHeights(True)
        styled(self, role="dense")
        self.setFont(mono_font())
        self.setIndentation(16)
        self.setItemDelegate(ToneDelegate(self))
        self.setViewportMargins(4, 6, 0, 0)
        self.itemExpanded.connect(self._unfold)

    @property
    def chosen(self) -> BodyItem | None:
        return next((item for item in self.selectedItems() if isinstance(item, BodyItem)), None)

    def show_node(self, root: TreeNode, *, has_fields: bool) -> None:
        self.clear()
        steps = () if has_fields else None
        top = _items(root, steps, 0) if root.nests and root.children else [BodyItem(root, steps)]
        self.addTopLevelItems(list(top))
        waiting, rows = deque(top), len(top)
        self.blockSignals(True)
        while waiting:
            item = waiting.popleft()
            if item.node.children and not item.start and rows + len(item.node.children) <= _UNFOLDED_ROWS:
                rows += len(item.node.children)
                waiting += self._add_children(item)
                item.setExpanded(True)
        self.blockSignals(False)
        self._fit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy) and self.chosen:
            QGuiApplication.clipboard().setText(self.chosen.value)
        else:
            super().keyPressEvent(event)

    def _unfold(self, item: BodyItem) -> None:
        if item.start:
            item.setHidden(True)
            (item.parent() or self.invisibleRootItem()).addChildren(
                list(_items(item.node, item.steps, item.start))
            )
        elif not item.childCount():
            self._add_children(item)
        self._fit()

    def _add_children(self, item: BodyItem) -> list[BodyItem]:
        children = _items(item.node, item.steps, 0)
        item.addChildren(list(children))
        return children

    def _fit(self) -> None:
        self.header().setResizeContentsPrecision(60)
        self.setColumnWidth(0, min(self.sizeHintForColumn(0) + 24, 420))


def _items(node: TreeNode, steps: Steps, start: int) -> list[BodyItem]:
    end = start + _ROWS_AT_ONCE
    items = [
        BodyItem(child, (*steps, child.step) if steps is not None and child.step else None)
        for child in node.children[start:end]
    ]
    return [*items, BodyItem(node, steps, end)] if end < len(node.children) else items
