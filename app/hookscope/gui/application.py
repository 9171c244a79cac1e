"""Starts Qt, opens the window, and ends what it started."""

import gc
import signal
import sys

from PySide6.QtWidgets import QApplication, QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.assembly import assemble
from hookscope.gui.icons import application_icon
from hookscope.gui.session import Session
from hookscope.gui.theme import apply_theme
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.receiver.messages import Obstacle, Stopped
from hookscope.usecases.preferences import read_preferences
from hookscope.usecases.workspace import Workspace


def run(workspace: Workspace, host: str, port: int | None) -> None:
    window = open_window(workspace, host, port)
    try:
        QApplication.exec()
    finally:
        window.shut_down()


def open_window(workspace: Workspace, host: str, port: int | None) -> MainWindow:
    application = QApplication(["hookscope"])
    application.setApplicationName("Hookscope")
    application.setDesktopFileName("hookscope")
    application.setWindowIcon(application_icon())
    # Qt enters Python many times to draw one frame, and would wait 5 ms for a busy job each time.
    sys.setswitchinterval(0.0002)
    try:
        preferences = read_preferences(workspace.folders)
        session = Session(workspace, preferences, host, preferences.port if port is None else port)
    except HookscopeError as error:
        _refuse(error)
        raise
    if workspace.throwaway and port is None:
        session.receiver_changed.connect(lambda: _take_any_port(session))
    window = assemble(session)
    application.styleHints().colorSchemeChanged.connect(lambda: apply_theme(session.preferences.appearance))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: application.exit())
    window.show()
    session.start_receiver()
    gc.freeze()  # Full collections then skip the libraries, and take too little time to see.
    return window


def _take_any_port(session: Session) -> None:
    """The demo may run beside the real thing."""
    if isinstance(session.receiver, Stopped) and session.receiver.obstacle is Obstacle.PORT and session.port:
        session.start_receiver(0)


def _refuse(error: HookscopeError) -> None:
    """Whoever started Hookscope from a menu has no terminal to read the reason in."""
    if QApplication.platformName() != "offscreen":
        apply_theme("system")
        anchor = QWidget()
        Dialog(anchor, _("Hookscope cannot start"), str(error)).exec()
