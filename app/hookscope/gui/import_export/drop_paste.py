"""Catches requests that are dropped on the window, or pasted while the filter box has the keyboard."""

import re
from collections.abc import Callable

from PySide6.QtCore import QEvent, QMimeData, QObject, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication, QKeyEvent, QKeySequence

from hookscope.gui.import_export.paste_box import files_in
from hookscope.gui.window import MainWindow

_NO_FILTER = re.compile(r"\s*+(?:(?:\$ )?(?i:curl)(?:\.exe)? |[^\n]++\n\s*+\S|.{400})")


class DropPasteFilter(QObject):
    """An event filter that passes dropped or pasted requests to `take`."""

    def __init__(
        self, window: MainWindow, take: Callable[[QMimeData], object], shortcut: QKeySequence
    ) -> None:
        """Installs the filter.

        It keeps `shortcut` working in the filter box, where X11 would move the cursor.
        """
        super().__init__(window)
        self._take, self._shortcut, self._filter_box = take, shortcut, window.filter_box
        window.setAcceptDrops(True)
        window.filter_box.setAcceptDrops(False)
        window.installEventFilter(self)
        window.filter_box.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and watched is self._filter_box:
            return self._on_key(event)
        return isinstance(event, QDropEvent) and self._on_drag(event)

    def _on_key(self, event: QKeyEvent) -> bool:
        if event.type() == QEvent.Type.ShortcutOverride:
            return QKeySequence(event.keyCombination()) == self._shortcut
        if event.type() != QEvent.Type.KeyPress or not event.matches(QKeySequence.StandardKey.Paste):
            return False
        data = QGuiApplication.clipboard().mimeData()
        if not (data and (files_in(data) or _NO_FILTER.match(data.text()))):
            return False
        self._take(data)
        return True

    def _on_drag(self, event: QDropEvent) -> bool:
        data = event.mimeData()
        if event.source() is not None or not (files_in(data) or data.hasText()):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # After a move, the file manager would delete the file.
        event.accept()
        if event.type() == QEvent.Type.Drop:
            self._take(data)
        return True
