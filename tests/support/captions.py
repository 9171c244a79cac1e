"""The words that the window shows, and the catalogues that translate them."""

from pathlib import Path

import polib
from PySide6.QtWidgets import (
    QAbstractButton,
    QComboBox,
    QHeaderView,
    QLabel,
    QMenu,
    QPushButton,
    QTabBar,
    QToolButton,
)

TRANSLATIONS = Path(__file__).parents[2] / "resources" / "translations"


def read_catalogue(code):
    return polib.pofile(str(TRANSLATIONS / f"{code}.po"))


def headings(header):
    return [header.model().headerData(place, header.orientation()) for place in range(header.count())]


def column_headers(window):
    return [each for each in window.findChildren(QHeaderView) if each.orientation().name == "Horizontal"]


def captions(window):
    """What the labels, buttons, tabs, choices, column headings and menus say, hidden ones too."""
    for kind in (QLabel, QAbstractButton):
        yield from (each.text() for each in window.findChildren(kind))
    for bar in window.findChildren(QTabBar):
        yield from map(bar.tabText, range(bar.count()))
    for box in window.findChildren(QComboBox):
        yield from map(box.itemText, range(box.count()))
    for header in column_headers(window):
        yield from filter(None, headings(header))
    for menu in window.findChildren(QMenu):
        menu.aboutToShow.emit()
        yield menu.title()
        yield from (each.text() for each in menu.actions())


def assert_nothing_is_clipped(ui):
    def check():
        assert not (texts := list(_clipped(ui.window))), f"Clipped: {texts}"

    ui.qtbot.waitUntil(check)  # A pane that is being filled is laid out a moment later.


def _clipped(window):
    """The visible buttons and column headings that are narrower than their text."""
    for button in (*window.findChildren(QPushButton), *window.findChildren(QToolButton)):
        if button.isVisible() and button.text() and button.width() < button.sizeHint().width():
            yield button.text()
    for header in filter(QHeaderView.isVisible, column_headers(window)):
        for place, text in enumerate(headings(header)):
            if text and 0 < header.sectionSize(place) < header.fontMetrics().horizontalAdvance(text) + 14:
                yield text
