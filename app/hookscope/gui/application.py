"""Starts Qt, opens the window, and ends what it started."""

import signal
import sys

from PySide6.QtCore import QLibraryInfo, QLocale, QTimer, QTranslator
from PySide6.QtWidgets import QApplication, QWidget

from hookscope import i18n
from hookscope.errors import HookscopeError
from hookscope.gui.features import build_window
from hookscope.gui.icons import application_icon
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone, apply_theme
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.receiver.messages import Stopped, StopReason
from hookscope.usecases.preferences import read_preferences
from hookscope.usecases.workspace import Workspace

_RECEIVER_AFTER_MS = 120  # Its imports would compete with the first frame.


def run(workspace: Workspace, host: str, port: int | None) -> None:
    window = open_window(workspace, host, port)
    try:
        QApplication.exec()
    finally:
        window.shut_down()


def open_window(workspace: Workspace, host: str, port: int | None) -> MainWindow:
    application = QApplication(["hookscope", "-style", "fusion"])  # Quicker than `setStyle`.
    application.setApplicationName("Hookscope")
    application.setDesktopFileName("hookscope")
    application.setWindowIcon(application_icon())
    # Qt enters Python many times to draw one frame, and would wait 5 ms for a busy job each time.
    sys.setswitchinterval(0.0002)
    preferences, problem = read_preferences(workspace.folders)
    _set_language(preferences.language)
    try:
        session = Session(workspace, preferences, host, preferences.port if port is None else port)
    except HookscopeError as error:
        _show_start_failure(error)
        raise
    if workspace.temporary and port is None:
        session.receiver_changed.connect(lambda: _take_any_port(session))
    window = build_window(session)
    if problem:
        window.banners.say(
            "preferences", problem, Tone.WARNING, [(_("Dismiss"), lambda: window.banners.drop("preferences"))]
        )
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(session.preferences.appearance))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: application.exit())
    window.show()
    QTimer.singleShot(_RECEIVER_AFTER_MS, session, session.start_receiver)
    return window


def _set_language(preferred: str) -> None:
    i18n.set_language(i18n.best_language([preferred, *QLocale.system().uiLanguages()]))
    qt_strings = QTranslator(QApplication.instance())  # Qt's file dialogs and context menus.
    if qt_strings.load(
        f"qtbase_{i18n.current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        QApplication.installTranslator(qt_strings)


def _take_any_port(session: Session) -> None:
    """Moves the demo to a free port if the usual one is taken."""
    if isinstance(session.receiver, Stopped) and session.receiver.reason is StopReason.PORT and session.port:
        session.start_receiver(0)


def _show_start_failure(error: HookscopeError) -> None:
    """Shows the error in a dialog: whoever started Hookscope from a menu has no terminal."""
    if QApplication.platformName() != "offscreen":
        apply_theme("system")
        anchor = QWidget()
        Dialog(anchor, _("Hookscope cannot start"), str(error)).exec()
