"""Starts Qt, opens the window, and ends what it started."""

import signal
import sys

from PySide6.QtCore import QLibraryInfo, QLocale, QTranslator
from PySide6.QtWidgets import QApplication, QWidget

from hookscope import i18n
from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.erasing import show_erasing
from hookscope.gui.icons import application_icon
from hookscope.gui.theme import apply_theme
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow, all_windows
from hookscope.gui.window_group import WindowGroup
from hookscope.i18n import _
from hookscope.receiver.memory import release_large_blocks
from hookscope.usecases.preferences import read_preferences
from hookscope.usecases.workspace import Workspace


def run(workspace: Workspace, host: str, port: int | None) -> None:
    release_large_blocks()
    open_window(workspace, host, port)
    try:
        QApplication.exec()
    finally:
        for window in all_windows():
            window.shut_down()
    for window in all_windows():
        show_erasing(window.session)


def open_window(workspace: Workspace, host: str, port: int | None) -> MainWindow:
    """Creates the application, and opens its first window."""
    application = QApplication(["hookscope", "-style", "fusion"])  # Quicker than `setStyle`.
    application.setApplicationName("Hookscope")
    application.setDesktopFileName("hookscope")
    application.setWindowIcon(application_icon())
    # Qt enters Python many times to draw one frame, and would wait 5 ms for a busy job each time.
    sys.setswitchinterval(0.0002)
    _set_language(read_preferences(workspace.folders)[0].language)
    if not application.screens():  # Qt would abort at the first window.
        raise HookscopeError(_("There is no display to open the window on. `hookscope listen` needs none."))
    group = WindowGroup(host)
    try:
        window = group.open(workspace, port)
    except HookscopeError as error:
        _show_start_failure(error)
        raise
    application.styleHints().colorSchemeChanged.connect(
        lambda: apply_theme(group.windows[-1].session.preferences.appearance)
    )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: application.exit())
    return window


def _set_language(preferred: str) -> None:
    i18n.set_language(i18n.best_language([preferred, *QLocale.system().uiLanguages()]))
    qt_strings = QTranslator(QApplication.instance())  # Qt's file dialogs and context menus.
    if qt_strings.load(
        f"qtbase_{i18n.current_language()}", QLibraryInfo.path(QLibraryInfo.LibraryPath.TranslationsPath)
    ):
        QApplication.installTranslator(qt_strings)


def _show_start_failure(error: HookscopeError) -> None:
    """Shows the error in a dialog: whoever started Hookscope from a menu has no terminal."""
    if QApplication.platformName() != "offscreen":
        apply_theme("system")
        anchor = QWidget()
        Dialog(anchor, _("Hookscope cannot start"), str(error)).exec()
