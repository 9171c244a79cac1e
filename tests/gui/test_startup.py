"""The first window is drawn before its features are in it, and no user can catch it without them."""

import gc

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QAction
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QPushButton

from hookscope.gui.import_export.import_dialog import ImportDialog
from hookscope.gui.sources.dialog import SourceDialog
from hookscope.gui.startup import Startup
from hookscope.gui.window_group import WindowGroup
from tests.support.window_driver import WindowDriver


@pytest.fixture
def starting(qtbot, workspace, monkeypatch):
    """A first window that is on show, and whose start goes no further by itself."""
    monkeypatch.setattr("hookscope.gui.startup._WAIT_FOR_ROWS_MS", 60_000)
    monkeypatch.setattr("hookscope.gui.startup._WAIT_FOR_FRAME_MS", 60_000)
    ui = WindowDriver.of(qtbot, WindowGroup("127.0.0.1").open(workspace, 0))
    ui.window.activateWindow()
    ui.until(ui.window.isActiveWindow)
    assert ui.window.panes.count() == 1
    yield ui
    ui.close()
    gc.unfreeze()


def test_a_shortcut_of_a_feature_that_is_not_yet_loaded_works(starting):
    QTest.keyClick(starting.window.windowHandle(), Qt.Key.Key_N, Qt.KeyboardModifier.ControlModifier)

    assert isinstance(starting.front(), SourceDialog)


def test_a_click_on_the_welcome_works_before_its_feature_is_loaded(starting):
    window = starting.window
    (link,) = (each for each in window.findChildren(QPushButton) if each.text() == "Import their request…")

    QTest.mouseClick(
        window.windowHandle(),
        Qt.MouseButton.LeftButton,
        pos=link.mapTo(window, QPoint(0, 0)) + link.rect().center(),
    )

    assert isinstance(starting.front(), ImportDialog)


def test_the_first_window_ends_up_like_any_other(starting, ui):
    def entries(window):
        return [(each.text(), each.isVisible()) for each in window.findChildren(QAction)]

    QTest.keyClick(starting.window.windowHandle(), Qt.Key.Key_Shift)

    assert entries(starting.window) == entries(ui.window)
    assert starting.until(lambda: starting.session.url)


def test_a_window_that_is_closed_at_once_starts_no_receiver(starting):
    starting.window.close()

    assert starting.window.findChild(Startup).finished
    assert starting.session.supervisor.pid is None
