"""The part of the start that waits until the first screen is drawn: the receiver, and the features."""

import gc
from collections import deque
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt, QTimer

from hookscope.gui.features import FEATURES, install_features, load_feature
from hookscope.gui.window import MainWindow

_WAIT_FOR_ROWS_MS = 250
_WAIT_FOR_FRAME_MS = 16
_INPUT = {
    QEvent.Type.ShortcutOverride,  # Qt sends it for every key, before it looks for a shortcut.
    QEvent.Type.KeyPress,
    QEvent.Type.MouseButtonPress,
    QEvent.Type.TouchBegin,
    QEvent.Type.DragEnter,
}


class Startup(QObject):
    """Completes a first screen that is on show, in short steps between which it goes on drawing.

    A key, click or drop has the remaining steps run before it is delivered, so it meets the whole window.
    """

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._steps: deque[Callable[[], object]] = deque(
            [
                window.session.start_receiver,
                *(partial(load_feature, feature) for feature in FEATURES),
                partial(install_features, window),
                gc.freeze,  # Or each full collection would walk all of Qt's classes, and stall for 50 ms.
            ]
        )
        self._timer = QTimer(self, singleShot=True)
        self._timer.timeout.connect(self._step)
        self._timer.start(_WAIT_FOR_ROWS_MS)
        window.deliveries.model.updated.connect(self._on_rows, Qt.ConnectionType.SingleShotConnection)
        window.on_close.append(self._steps.clear)
        window.windowHandle().installEventFilter(self)  # The input of every widget passes through it.

    @property
    def finished(self) -> bool:
        return not self._steps

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() in _INPUT:
            while not self.finished:
                self._step()
        return False

    def _on_rows(self) -> None:
        self._timer.start(_WAIT_FOR_FRAME_MS)

    def _step(self) -> None:
        if not self.finished:
            self._timer.start(0)
            self._steps.popleft()()
