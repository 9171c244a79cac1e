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
    QStyleOptionButton,
    QStyleOptionToolButton,
    QToolButton,
    QWidget,
)

from hookscope.gui.icons import icon_renderer, load_icon
from hookscope.gui.theme import Tone, mono_font
from hookscope.gui.widgets.layout import named, styled

Slot = Callable[[], object]


def label(text: str = "", role: str | None = None, tone: Tone | None = None) -> QLabel:
    return styled(QLabel(text, textFormat=Qt.TextFormat.PlainText), role=role, tone=tone)


def paragraph(text: str = "", role: str | None = None, tone: Tone | None = None) -> QLabel:
    """Creates a label that wraps, can be selected, and never widens the window."""
    widget = label(text, role, tone)
    widget.setWordWrap(True)
    widget.setMinimumWidth(60)
    widget.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    widget.setAlignment(Qt.AlignmentFlag.AlignTop)
    return widget


def tooltip(text: str) -> str:
    """Escapes text for a tooltip, which Qt would otherwise read as HTML."""
    return f"<div style='white-space: pre-wrap'>{html.escape(text)}</div>" if text else ""


class ElidedLabel(QLabel):
    """A one-line label that ends in an ellipsis when it does not fit."""

    def __init__(self, text: str = "", role: str | None = None, tone: Tone | None = None) -> None:
        super().__init__(text, textFormat=Qt.TextFormat.PlainText)
        styled(self, role=role, tone=tone)

    def minimumSizeHint(self) -> QSize:
        return QSize(30, super().minimumSizeHint().height())

    def paintEvent(self, event: QPaintEvent) -> None:
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, self.width())
        with QPainter(self) as painter:
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignVCenter, text)


class IconWidget(QWidget):
    """An icon on its own, as high as a line of text unless told."""

    def __init__(self, name: str, tone: Tone = Tone.MUTED, size: int | None = None) -> None:
        super().__init__()
        self._appearance = name, tone
        self.setFixedSize(size or 16, size or max(16, self.fontMetrics().height()))

    def set_icon(self, name: str, tone: Tone) -> None:
        self._appearance = name, tone
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        side = self.width()
        with QPainter(self) as painter:
            icon_renderer(*self._appearance, self._appearance[0] == "dot").render(
                painter, QRectF(0, (self.height() - side) // 2, side, side)
            )


class _IconButton(QPushButton):
    def initStyleOption(self, option: QStyleOptionButton) -> None:
        super().initStyleOption(option)
        option.text = f" {option.text}"  # No style sheet can set the gap after the icon.

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(self.fontMetrics().horizontalAdvance(" "), 0)


def button(
    text: str, slot: Slot | None = None, role: str | None = None, icon: str | None = None
) -> QPushButton:
    """Creates a push button. `role` is "primary", "danger", "quiet" or "link"."""
    widget = styled((_IconButton if icon else QPushButton)(text.replace("&", "&&")), role=role)
    widget.setAutoDefault(False)
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    widget.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
    if icon:
        widget.setIcon(load_icon(icon))
    if slot:
        widget.clicked.connect(lambda: slot())
    return widget


def action(
    parent: QObject,
    text: str,
    slot: Slot | None = None,
    shortcut: str | QKeySequence.StandardKey | None = None,
    icon: str | None = None,
) -> QAction:
    result = QAction(text, parent)
    if shortcut is not None:
        result.setShortcut(QKeySequence(shortcut))
        keys = result.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        result.setToolTip(f"{result.iconText()}  ({keys})")
    if icon:
        result.setIcon(load_icon(icon))
    if slot:
        result.triggered.connect(lambda: slot())
    return result


def toggle(of: QAction, checked: bool) -> QAction:
    """Makes an action checkable. In a menu it shows a tick, which its icon would hide."""
    of.setCheckable(True)
    of.setChecked(checked)
    of.setIconVisibleInMenu(False)
    return of


class _Tool(QToolButton):
    def follow_action(self) -> None:
        self.setVisible(self.defaultAction().isVisible())

    def initStyleOption(self, option: QStyleOptionToolButton) -> None:
        super().initStyleOption(option)
        option.text = f" {option.text}"  # No style sheet can set the gap after the icon.


def tool(of: QAction, *, with_text: bool = True) -> QToolButton:
    """Creates a flat button for an action that is also in a menu. It is hidden whenever the action is."""
    widget = _Tool()
    widget.setDefaultAction(of)
    of.visibleChanged.connect(widget.follow_action)
    widget.setAccessibleName(of.iconText())
    widget.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    if with_text:
        widget.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return widget


def field(
    name: str, text: str = "", hint: str = "", *, mono: bool = False, secret: bool = False
) -> QLineEdit:
    """Creates a line edit. `name` is what screen readers say."""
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


def check_box(text: str, checked: bool = False) -> QCheckBox:
    widget = QCheckBox(text.replace("&", "&&"))
    widget.setChecked(checked)
    return widget


def spin_box(name: str, value: int, minimum: int, maximum: int) -> QSpinBox:
    widget = named(QSpinBox(minimum=minimum, maximum=maximum, value=value), name)
    widget.setFixedWidth(widget.fontMetrics().horizontalAdvance("0") * 13)
    return widget


def button_group(parent: QObject, *names: str) -> QButtonGroup:
    """Creates a group of exclusive toggle buttons, with the first checked. Their ids count from 0."""
    group = QButtonGroup(parent)
    for position, name in enumerate(names):
        switch = button(name, role="quiet")
        switch.setCheckable(True)
        switch.setChecked(position == 0)
        group.addButton(switch, position)
    return group


def combo_box(name: str, options: Iterable[tuple[str, str]] = (), current: str | None = None) -> QComboBox:
    """Creates a combo box from pairs of value and text. `currentData()` gives the value."""
    widget = named(QComboBox(maxVisibleItems=20), name)
    widget.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
    set_options(widget, options, current)
    return widget


def set_options(box: QComboBox, options: Iterable[tuple[str, str]], current: str | None = None) -> None:
    """Replaces a combo box's options without a signal. The selection stays if it is still an option."""
    current = current or box.currentData()
    box.blockSignals(True)
    box.clear()
    for value, text in options:
        box.addItem(text, value)
    box.setCurrentIndex(max(0, box.findData(current)))
    box.blockSignals(False)


def on_context_menu(view: QWidget, fill: Callable[[QMenu], object]) -> None:
    """Gives a widget a context menu, which `fill` populates each time that it opens."""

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
