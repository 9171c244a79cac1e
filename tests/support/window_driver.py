"""The real window, worked as a user would work it."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QDialog,
    QFileDialog,
    QLabel,
    QLineEdit,
    QMenu,
    QWidget,
)
from shiboken6 import isValid

from hookscope.gui.features import build_window
from hookscope.gui.session import Session
from hookscope.usecases.preferences import Preferences
from hookscope.usecases.workspace import Workspace
from tests.support.traffic import Client


class WindowDriver:
    def __init__(self, qtbot, folders, port=0, temporary=False, **preferences):
        workspace = Workspace(folders, long_running=True, temporary=temporary)
        self._take(qtbot, build_window(Session(workspace, Preferences(**preferences), "127.0.0.1", port)))
        self.window.resize(1280, 720)
        self.window.show()
        self.window.activateWindow()

    @classmethod
    def of(cls, qtbot, window):
        """Drives a window that the program opened itself."""
        driver = cls.__new__(cls)
        driver._take(qtbot, window)
        return driver

    def _take(self, qtbot, window):
        self.qtbot, self.window, self.session = qtbot, window, window.session
        self.workspace = window.session.workspace
        self.list, self.detail = window.deliveries.list, window.deliveries.detail

    def listen(self):
        """Starts the window's own receiver process, and returns a client for it."""
        self.session.start_receiver()
        self.until(lambda: self.session.url)
        return Client(self.session.port)

    def close(self):
        if not isValid(self.window):  # Another workspace took its place.
            return
        self.window.shut_down()
        self.session.jobs.close(wait=True)
        self.workspace.disconnect()
        self.session.setParent(self.window)
        self.window.hide()
        self.window.deleteLater()

    def until(self, condition, seconds=20):
        """Runs the event loop until `condition` returns a true value, and returns that."""
        found = []
        self.qtbot.waitUntil(lambda: bool(found.append(condition()) or found[-1]), timeout=seconds * 1000)
        return found[-1]

    def front(self):
        """The topmost dialog, or else the window."""
        return next(
            (each for each in reversed(self.window.findChildren(QDialog)) if each.isVisible()), self.window
        )

    def words(self):
        """Returns the text of every visible label in the topmost dialog or window."""
        return "\n".join(each.text() for each in self.front().findChildren(QLabel) if each.isVisible())

    def sees(self, text):
        try:
            self.until(lambda: text in self.words())
        except self.qtbot.TimeoutError:
            raise AssertionError(f"{text!r} is not in:\n{self.words()}") from None

    def control(self, name, kind=QWidget):
        """The visible control with this accessible name."""
        return self._one(kind, lambda each: each.accessibleName() == name)

    def type(self, name, text):
        control = self.control(name)
        control.setFocus()
        control.selectAll()
        QApplication.clipboard().setText(text)
        self.qtbot.keyClick(control, Qt.Key.Key_Delete)
        control.paste()

    def pick(self, name, text):
        box = self.control(name)
        assert box.findText(text) >= 0, [box.itemText(place) for place in range(box.count())]
        box.setCurrentText(text)
        box.activated.emit(box.currentIndex())

    def press(self, text):
        """Clicks the button that says this, once it is there and enabled."""
        target = self._one(
            QAbstractButton, lambda each: each.isEnabled() and text in (each.text(), each.accessibleName())
        )
        self.qtbot.mouseClick(target, Qt.MouseButton.LeftButton, pos=QPoint(8, target.height() // 2))

    def trigger(self, text):
        """Chooses the menu entry that says this, once it is enabled."""

        def entry():
            for menu in self.window.findChildren(QMenu):
                menu.aboutToShow.emit()
                if found := [each for each in menu.actions() if each.text() == text and each.isEnabled()]:
                    return found[0]
            return None

        self.until(entry).trigger()

    def context_menu(self, view):
        view.customContextMenuRequested.emit(QPoint(5, 5))
        menu = QApplication.activePopupWidget()
        menu.hide()
        return {each.text(): each for each in menu.actions()}

    def choose_file(self, path):
        dialog = self.until(lambda: isinstance(self.front(), QFileDialog) and self.front())
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(path))
        dialog.accept()

    def open_pane(self, title, tabs=None):
        tabs = tabs or self.window.panes
        tabs.setCurrentIndex([tabs.tabText(place) for place in range(tabs.count())].index(title))

    def open_tab(self, title):
        self.open_pane(title, self.detail.tabs)

    def column(self, heading):
        """What the list of deliveries shows under a heading."""
        model = self.list.model()
        place = [each.heading for each in model.columns].index(heading)
        return [model.index(row, place).data() for row in range(model.rowCount())]

    def ids(self):
        return list(self.list.model().ids)

    def select(self, delivery_id):
        self.window.reveal(delivery_id)
        self.until(lambda: self.detail.inspection and self.detail.inspection.delivery.id == delivery_id)

    def _one(self, kind, wanted):
        found = self.until(
            lambda: [each for each in self.front().findChildren(kind) if each.isVisible() and wanted(each)]
        )
        return found[0]


def rows_of(table):
    """The texts of a `Table`, or of a tree's top level."""
    items = map(table.topLevelItem, range(table.topLevelItemCount()))
    return [[item.text(place) for place in range(table.columnCount())] for item in items]
