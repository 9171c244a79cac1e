"""Adds the preferences, help and quit entries to the menus, and starts notifications."""

from functools import partial

from PySide6.QtGui import QAction, QKeySequence

from hookscope.gui.desktop.backup import backup_action
from hookscope.gui.desktop.help import show_about, show_filters, show_shortcuts
from hookscope.gui.desktop.notifier import Notifier
from hookscope.gui.desktop.preferences import PreferencesDialog
from hookscope.gui.desktop.setup_file import setup_actions
from hookscope.gui.desktop.workspaces import workspace_actions
from hookscope.gui.widgets.controls import action
from hookscope.gui.window import MainWindow, all_windows
from hookscope.i18n import _


def install(window: MainWindow) -> None:
    session = window.session

    preferences = action(
        window, _("Preferences…"), lambda: PreferencesDialog(window, session).open(), "Ctrl+,"
    )
    about = action(window, _("About Hookscope"), partial(show_about, window))
    leave = action(window, _("Quit"), _close_every_window, "Ctrl+Q")
    preferences.setMenuRole(QAction.MenuRole.PreferencesRole)
    about.setMenuRole(QAction.MenuRole.AboutRole)
    leave.setMenuRole(QAction.MenuRole.QuitRole)
    folder = action(
        window, _("Open the log's folder"), partial(session.open_folder, session.workspace.folders.data)
    )
    first = window.file_menu.actions()[0]
    for entries in (workspace_actions(window), setup_actions(window)):
        window.file_menu.insertActions(first, entries)
        window.file_menu.insertSeparator(first)
    window.file_menu.addSeparator()
    window.file_menu.addActions([backup_action(window), folder, preferences, leave])
    manual = action(window, _("Manual"), _show_manual, QKeySequence.StandardKey.HelpContents)
    filters = action(window, _("Filters"), partial(show_filters, window))
    shortcuts = action(window, _("Keyboard shortcuts"), partial(show_shortcuts, window), "Ctrl+/")
    window.help_menu.addActions([manual, filters, shortcuts, about])
    Notifier(window)


def _show_manual() -> None:
    from hookscope.gui.manual.window import show_manual  # Qt's rich-text classes are slow to load.

    show_manual()


def _close_every_window() -> None:
    for each in all_windows():
        each.close()
