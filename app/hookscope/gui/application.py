"""Starts Qt, opens the window, and ends what it started."""

import signal
import sys

from PySide6.QtCore import QLibraryInfo, QLocale, QTimer, QTranslator
from PySide6.QtWidgets import QApplication, QWidget

from hookscope import i18n
from hookscope.errors import HookscopeError
from hookscope.gc_tuning import collect_as_usual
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
    _speak(preferences.language)
    try:
        session = Session(workspace, preferences, host, preferences.port if port is None else port)
    except HookscopeError as error:
        _refuse(error)
        raise
    if workspace.throwaway and port is None:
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
    collect_as_usual()
    return window


def _speak(preferred: str) -> None:
    i18n.set_language(i18n.best_language([preferred, *QLocale.system().uiLanguages()]))
    own_words = QTranslator(QApplication.instance())  # Qt's file dialogs and context menus.
    if own_words.load(
        f"qtbase_{i18n.current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        QApplication.installTranslator(own_words)


def _take_any_port(session: Session) -> None:
    """The demo may run beside the real thing."""
    if isinstance(session.receiver, Stopped) and session.receiver.reason is StopReason.PORT and session.port:
        session.start_receiver(0)


def _refuse(error: HookscopeError) -> None:
    """Whoever started Hookscope from a menu has no terminal to read the reason in."""
    if QApplication.platformName() != "offscreen":
        apply_theme("system")
        anchor = QWidget()
        Dialog(anchor, _("Hookscope cannot start"), str(error)).exec()
