"""Labels, buttons, fields and actions. Unlike Qt's own, none takes its text for HTML."""

import html
from collections.abc import Callable, Iterable

from PySide6.QtCore import QObject, QPoint, QRectF, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QButtonGroup,
    QCheckBox,
    QComboBox,
    QLabel,
    QLineEdit,
    QMenu,
    QPlainTextEdit,
    QPushButton,
    QSizePolicy,
    QSpinBox,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from hookscope.gui.icons import drawing, icon
from hookscope.gui.theme import Tone, mono_font
from hookscope.gui.widgets.layout import named, styled

Slot = Callable[[], object]


def label(text: str = "", role: str | None = None, tone: Tone | None = None) -> QLabel:
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText), role=role, tone=tone)


def paragraph(text: str = "", role: str | None = None, tone: Tone | None = None) -> QLabel:
    """It wraps, can be selected, and never widens the window."""
    widget = label(text, role, tone)
    widget.setWordWrap(True)
    widget.setMinimumWidth(60)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    widget.setAlignment(Qt.AlignmentFlag.AlignTop)
    return widget


def tooltip(text: str) -> str:
    return f"<div style='white-space: pre-wrap'>{html.escape(text)}</div>" if text else ""


class Elided(QLabel):
    """One line that gives way with an ellipsis."""

    def __init__(self, text: str = "", role: str | None = None, tone: Tone | None = None) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        styled(self, role=role, tone=tone)

    def minimumSizeHint(self) -> QSize:
        return QSize(30, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class Glyph(QWidget):
    """An icon on its own, as high as a line of text unless told."""

    def __init__(self, name: str, tone: Tone = Tone.MUTED, size: int | None = None) -> None:
        super().__init__()
        self._look = name, tone
        self.setFixedSize(size or 16, size or max(16, self.fontMetrics().height()))

    def change(self, name: str, tone: Tone) -> None:
        self._look = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side = self.width()
        with QPainter(self) as painter:
            drawing(*self._look, self._look[0] == "dot").render(
                painter, QRectF(0, (self.height() - side) // 2, side, side)
            )


def button(
    text: str, slot: Slot | None = None, role: str | None = None, glyph: str | None = None
) -> QPushButton:
    """The roles are "primary", "danger", "quiet" and "link"."""
    widget = styled(QPushButton(text.replace("&", "&&"), autoDefault=False), role=role)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if glyph:
        widget.setIcon(icon(glyph))
    if slot:
        widget.clicked.connect(lambda: slot())
    return widget


def action(
    parent: QObject,
    text: str,
    slot: Slot | None = None,
    shortcut: str | QKeySequence.StandardKey | None = None,
    glyph: str | None = None,
) -> QAction:
    result = QAction(text, parent)
    if shortcut is not None:
        result.setShortcut(QKeySequence(shortcut))
        keys = result.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        result.setToolTip(f"{result.iconText()}  ({keys})")
    if glyph:
        result.setIcon(icon(glyph))
    if slot:
        result.triggered.connect(lambda: slot())
    return result


class _Tool(QToolButton):
    def initStyleOption(self, option: QStyleOptionToolButton) -> None:
        super().initStyleOption(option)
        option.text = f" {option.text}"  # No style sheet can set the gap after the icon.


def tool(of: QAction, *, worded: bool = True) -> QToolButton:
    """A flat button for an action that is also in a menu."""
    widget = _Tool()
    widget.setDefaultAction(of)
    widget.setAccessibleName(of.iconText())
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if worded:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def field(
    name: str, text: str = "", hint: str = "", *, mono: bool = False, secret: bool = False
) -> QLineEdit:
    """`name` is for screen readers."""
    widget = named(QLineEdit(text, placeholderText=hint), name)
    if mono:
        widget.setFont(mono_font())
    if secret:
        widget.setEchoMode(QLineEdit.EchoMode.Password)
    return widget


def editor(name: str, text: str = "", hint: str = "", *, mono: bool = False) -> QPlainTextEdit:
    widget = named(QPlainTextEdit(plainText=text, placeholderText=hint, tabChangesFocus=True), name)
    if mono:
        widget.setFont(mono_font())
    return styled(widget, role="input")


def tick_box(text: str, ticked: bool = False) -> QCheckBox:
    widget = QCheckBox(text.replace("&", "&&"))
    widget.setChecked(ticked)
    return widget


def number_box(name: str, value: int, least: int, most: int) -> QSpinBox:
    widget = named(QSpinBox(minimum=least, maximum=most, value=value), name)
    widget.setFixedWidth(widget.fontMetrics().horizontalAdvance("0") * 13)
    return widget


def switches(parent: QObject, *names: str) -> QButtonGroup:
    """Buttons of which one is down, at first the first. Their ids are their places."""
    group = QButtonGroup(parent)
    for place, name in enumerate(names):
        switch = button(name, role="quiet")
        switch.setCheckable(True)
        switch.setChecked(place == 0)
        group.addButton(switch, place)
    return group


def choice(name: str, options: Iterable[tuple[str, str]] = (), current: str | None = None) -> QComboBox:
    """Options are pairs of value and text. `currentData()` gives the value."""
    widget = named(QComboBox(maxVisibleItems=20), name)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    offer(widget, options, current)
    return widget


def offer(box: QComboBox, options: Iterable[tuple[str, str]], current: str | None = None) -> None:
    """Replace the options without a signal. The choice stays, if it is still on offer."""
    current = current or box.currentData()
    box.blockSignals(True)
    box.clear()
    for value, text in options:
        box.addItem(text, value)
    box.setCurrentIndex(max(0, box.findData(current)))
    box.blockSignals(False)


def on_context_menu(view: QWidget, fill: Callable[[QMenu], object]) -> None:
    """`fill` adds the entries each time that the menu opens."""

    def open_at(position: QPoint) -> None:
        menu = QMenu(view)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        fill(menu)
        if menu.isEmpty():
            menu.deleteLater()
        else:
            menu.popup(getattr(view, "viewport", lambda: view)().mapToGlobal(position))

    view.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
    view.customContextMenuRequested.connect(open_at)
