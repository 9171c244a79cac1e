from collections import Counter

from PySide6.QtGui import QAction
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QPlainTextEdit,
    QTabBar,
    QWidget,
)

from hookscope.gui.desktop.notifier import Notifier
from hookscope.gui.theme import colour
from hookscope.usecases.preferences import Preferences, read_preferences
from tests.support.desk import rows_of
from tests.support.traffic import notta_body


def test_preferences_are_saved_and_the_theme_changes_at_once(desk, workspace):
    desk.trigger("Preferences…")
    desk.pick("Appearance", "Dark")
    desk.pick("Language", "Español")
    desk.press("Save")
    desk.until(lambda: colour("base").lightness() < 50)
    assert read_preferences(workspace.folders) == (Preferences("es", "dark"), None)


def test_a_bad_preferences_file_gives_the_defaults_and_a_reason(workspace):
    workspace.folders.config.mkdir()
    (workspace.folders.config / "preferences.toml").write_text('appearance = "pink"')
    preferences, problem = read_preferences(workspace.folders)
    assert (preferences, "appearance: Invalid value 'pink'" in problem) == (Preferences(), True)


def test_help(desk):
    desk.trigger("About Hookscope")
    desk.sees("MIT licence")
    desk.press("Close")
    desk.trigger("Keyboard shortcuts")
    assert ["Ctrl+F", "Filter"] in rows_of(desk.control("Keyboard shortcuts"))


def test_a_rejection_in_the_background_makes_one_notification(add_source, open_desk, receiver):
    add_source()
    desk, said = open_desk(notify_rejected=True), []
    desk.window.findChild(Notifier).notified.connect(said.append)
    desk.until(desk.window.isActiveWindow)
    receiver.deliver(notta_body(), secret="guess")
    desk.until(lambda: desk.ids() == [1])
    desk.window.hide()
    desk.until(lambda: QApplication.activeWindow() is None)
    for count, secret in enumerate([{}, {"secret": "guess"}, {"secret": "guess"}], start=2):
        receiver.deliver(notta_body(), **secret)
        desk.until(lambda count=count: len(desk.ids()) == count)
    assert said == ["1 delivery was rejected."]


def test_every_control_has_a_name_no_shortcut_has_two_meanings_and_all_fits_720p(
    add_source, open_desk, receiver
):
    add_source()
    receiver.deliver(notta_body())
    desk = open_desk()
    desk.select(1)
    for pane in range(desk.window.panes.count()):
        desk.window.panes.setCurrentIndex(pane)
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit)
    controls = [
        each
        for each in desk.window.findChildren(QWidget)
        if isinstance(each, kinds) and not isinstance(each, QHeaderView) and each.window() is desk.window
        if not isinstance(each.parent(), (*kinds, QTabBar)) and not each.objectName().startswith("qt_")
    ]
    assert len(controls) > 40
    assert [
        each
        for each in controls
        if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
    ] == []
    shortcuts = Counter(each.shortcut().toString() for each in desk.window.findChildren(QAction))
    assert [keys for keys, count in shortcuts.items() if keys and count > 1] == []
    least = desk.window.minimumSizeHint()
    assert (least.width() <= 1280, least.height() <= 680) == (True, True)
