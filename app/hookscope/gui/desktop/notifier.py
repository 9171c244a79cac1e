"""Desktop notifications of rejected deliveries, shown on request while the window is in the background."""

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSystemTrayIcon

from hookscope.gui.icons import application_icon
from hookscope.gui.window import MainWindow
from hookscope.i18n import ngettext
from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import REJECTED

_QUIET_MS = 15_000


class Notifier(QObject):
    notified = Signal(str)

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._tray: QSystemTrayIcon | None = None
        self._known = self._rejected()
        self._quiet = QTimer(self, singleShot=True, interval=_QUIET_MS)  # A flood makes one notification.
        self._quiet.timeout.connect(self._check)
        self._session.changed.connect(self._check)
        self.notified.connect(self._show)

    def _rejected(self) -> int:
        return self._session.overview.count(
            lambda total: total.verdict in REJECTED and not total.source.startswith(IMPORT_PREFIX)
        )

    def _check(self) -> None:
        if self._quiet.isActive():
            return
        before, self._known = self._known, self._rejected()
        count = self._known - before
        if count > 0 and self._session.preferences.notify_rejected and QApplication.activeWindow() is None:
            self._quiet.start()
            # It quotes nothing: a stranger wrote these deliveries, and notifications may render markup.
            self.notified.emit(
                ngettext("{count} delivery was refused.", "{count} deliveries were refused.", count).format(
                    count=count
                )
            )

    def _show(self, text: str) -> None:
        QApplication.alert(self._window)
        if self._tray is None and QSystemTrayIcon.isSystemTrayAvailable():
            self._tray = QSystemTrayIcon(application_icon(), self)
            self._tray.messageClicked.connect(self._open)
            self._tray.activated.connect(self._open)
            self._tray.show()
        if self._tray:
            self._tray.showMessage("Hookscope", text)

    def _open(self) -> None:
        self._window.show_only("is:refused")
        self._window.showNormal()
        self._window.activateWindow()
