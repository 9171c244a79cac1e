"""Helpers that build a Qt layout in one expression, such as `row(a, STRETCH, b)`."""

from typing import Final, TypeVar

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QBoxLayout,
    QFrame,
    QHBoxLayout,
    QLayout,
    QScrollArea,
    QSplitter,
    QVBoxLayout,
    QWidget,
)

W = TypeVar("W", bound=QWidget)

STRETCH: Final = None
Item = QWidget | QLayout | tuple[QWidget | QLayout, int] | None
"""A pair gives the item a share of the spare space."""
Margins = int | tuple[int, int] | tuple[int, int, int, int]
"""All sides; horizontal and vertical; or left, top, right and bottom."""


def row(*items: Item, margins: Margins = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QHBoxLayout(), items, margins, spacing)


def column(*items: Item, margins: Margins = 0, spacing: int = 8) -> QBoxLayout:
    return _filled(QVBoxLayout(), items, margins, spacing)


def panel(layout: QLayout, role: str | None = None) -> QFrame:
    frame = styled(QFrame(), role=role)
    frame.setLayout(layout)
    return frame


def scrolling(layout: QLayout) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setWidget(panel(layout, "page"))
    area.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return area


def split(first: QWidget, second: QWidget, sizes: tuple[int, int], *, vertical: bool = False) -> QSplitter:
    splitter = QSplitter(Qt.Orientation.Vertical if vertical else Qt.Orientation.Horizontal)
    splitter.addWidget(first)
    splitter.addWidget(second)
    splitter.setHandleWidth(1)
    splitter.setChildrenCollapsible(False)
    splitter.setSizes(list(sizes))
    return splitter


def rule() -> QFrame:
    line = styled(QFrame(), role="rule")
    line.setFixedHeight(1)
    return line


def styled(widget: W, **properties: object) -> W:
    """Sets the properties that style.qss selects on, and returns the widget."""
    for name, value in properties.items():
        widget.setProperty(name, str(value) if isinstance(value, str) else value)
    if widget.testAttribute(Qt.WidgetAttribute.WA_WState_Polished):
        widget.style().unpolish(widget)
        widget.style().polish(widget)
    return widget


def named(widget: W, name: str) -> W:
    """Sets the name that screen readers say, and returns the widget."""
    widget.setAccessibleName(name)
    return widget


def clear_layout(layout: QLayout) -> None:
    """Deletes everything that a layout holds."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()
        elif inner := item.layout():
            clear_layout(inner)
            inner.deleteLater()


def _filled(box: QBoxLayout, items: tuple[Item, ...], margins: Margins, spacing: int) -> QBoxLayout:
    sides = (margins,) if isinstance(margins, int) else margins
    box.setContentsMargins(*(sides * 4)[:4])
    box.setSpacing(spacing)
    for item in items:
        child, share = item if isinstance(item, tuple) else (item, 0)
        if child is None:
            box.addStretch(1)
        elif isinstance(child, QLayout):
            box.addLayout(child, share)
        else:
            box.addWidget(child, share)
    return box
