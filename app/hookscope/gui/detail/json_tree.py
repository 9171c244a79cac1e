"""A JSON body as a foldable tree. Rows are made only as they are unfolded."""

from collections import deque

from PySide6.QtGui import QGuiApplication, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from hookscope.content.json_tokens import Node, compact, unquoted
from hookscope.gui.theme import Tone, mono_font
from hookscope.gui.widgets.code import tone_of_token
from hookscope.gui.widgets.layout import styled
from hookscope.gui.widgets.table import Cell, ToneDelegate, fill
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.vendors.payload import join_field

_ROWS_AT_ONCE = 200
_UNFOLDED_ROWS = 150


class JsonItem(QTreeWidgetItem):
    def __init__(self, node: Node, steps: tuple[str, ...], start: int = 0) -> None:
        """Builds the row for `node` or, given a `start`, a placeholder for its children from there on."""
        super().__init__()
        self.node, self.steps, self.start = node, steps, start
        if start:
            fill(
                self,
                [
                    Cell("…", Tone.MUTED),
                    Cell(_("{count} more").format(count=len(node.children) - start), Tone.MUTED),
                ],
            )
        else:
            name = Cell(node.key[1:-1], Tone.ACCENT) if node.key else Cell("".join(steps[-1:]), Tone.MUTED)
            size = f"{node.token}{len(node.children)}{'}' if node.token == '{' else ']'}"
            fill(self, [name, Cell(size if node.nests else node.token, tone_of_token(node.token))])
        if node.children:
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)

    @property
    def field(self) -> str:
        return join_field(self.steps)

    @property
    def value(self) -> str:
        return visible(compact(self.node) if self.node.nests else unquoted(self.node.token), keep_lines=True)


class JsonTree(QTreeWidget):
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
    def chosen(self) -> JsonItem | None:
        return next((item for item in self.selectedItems() if isinstance(item, JsonItem)), None)

    def show_node(self, root: Node) -> None:
        self.clear()
        top = _items(root, (), 0) if root.children else [JsonItem(root, ())]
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

    def _unfold(self, item: JsonItem) -> None:
        if item.start:
            item.setHidden(True)
            (item.parent() or self.invisibleRootItem()).addChildren(
                list(_items(item.node, item.steps, item.start))
            )
        elif not item.childCount():
            self._add_children(item)
        self._fit()

    def _add_children(self, item: JsonItem) -> list[JsonItem]:
        children = _items(item.node, item.steps, 0)
        item.addChildren(list(children))
        return children

    def _fit(self) -> None:
        self.header().setResizeContentsPrecision(60)
        self.setColumnWidth(0, min(self.sizeHintForColumn(0) + 24, 420))


def _items(node: Node, steps: tuple[str, ...], start: int) -> list[JsonItem]:
    end = start + _ROWS_AT_ONCE
    items = [
        JsonItem(child, (*steps, unquoted(child.key) if child.key else str(position)))
        for position, child in enumerate(node.children[start:end], start)
    ]
    return [*items, JsonItem(node, steps, end)] if end < len(node.children) else items
