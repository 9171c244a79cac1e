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
from tests.support.traffic import notta_body
from tests.support.window_driver import rows_of


def test_preferences_are_saved_and_the_theme_changes_at_once(ui, workspace):
    ui.trigger("Preferences…")
    ui.pick("Appearance", "Dark")
    ui.pick("Language", "Español")
    ui.press("Save")
    ui.until(lambda: colour("base").lightness() < 50)
    assert read_preferences(workspace.folders) == (Preferences("es", "dark"), None)


def test_a_bad_preferences_file_gives_the_defaults_and_a_reason(workspace):
    workspace.folders.config.mkdir()
    (workspace.folders.config / "preferences.toml").write_text('appearance = "pink"')
    preferences, problem = read_preferences(workspace.folders)
    assert (preferences, "appearance: Invalid value 'pink'" in problem) == (Preferences(), True)


def test_help(ui):
    ui.trigger("About Hookscope")
    ui.sees("MIT licence")
    ui.press("Close")
    ui.trigger("Keyboard shortcuts")
    assert ["Ctrl+F", "Filter"] in rows_of(ui.control("Keyboard shortcuts"))


def test_a_rejection_in_the_background_makes_one_notification(add_source, open_ui, receiver):
    add_source()
    ui, said = open_ui(notify_rejected=True), []
    ui.window.findChild(Notifier).notified.connect(said.append)
    ui.until(ui.window.isActiveWindow)
    receiver.deliver(notta_body(), secret="guess")
    ui.until(lambda: ui.ids() == [1])
    ui.window.hide()
    ui.until(lambda: QApplication.activeWindow() is None)
    for count, secret in enumerate([{}, {"secret": "guess"}, {"secret": "guess"}], start=2):
        receiver.deliver(notta_body(), **secret)
        ui.until(lambda count=count: len(ui.ids()) == count)
    assert said == ["1 delivery was refused."]


def test_every_control_has_a_name_no_shortcut_has_two_meanings_and_all_fits_720p(
    add_source, open_ui, receiver
):
    add_source()
    receiver.deliver(notta_body())
    ui = open_ui()
    ui.select(1)
    for pane in range(ui.window.panes.count()):
        ui.window.panes.setCurrentIndex(pane)
    kinds = (QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QPlainTextEdit)
    controls = [
        each
        for each in ui.window.findChildren(QWidget)
        if isinstance(each, kinds) and not isinstance(each, QHeaderView) and each.window() is ui.window
        if not isinstance(each.parent(), (*kinds, QTabBar)) and not each.objectName().startswith("qt_")
    ]
    assert len(controls) > 40
    assert [
        each
        for each in controls
        if not (each.accessibleName() or (isinstance(each, QAbstractButton) and each.text()))
    ] == []
    shortcuts = Counter(each.shortcut().toString() for each in ui.window.findChildren(QAction))
    assert [keys for keys, count in shortcuts.items() if keys and count > 1] == []
    least = ui.window.minimumSizeHint()
    assert (least.width() <= 1280, least.height() <= 680) == (True, True)
