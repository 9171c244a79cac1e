"""The menu entry that backs the log up."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction

from hookscope.gui.widgets.controls import action
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.text import local_time
from hookscope.usecases.backup import back_up


def backup_action(window: MainWindow) -> QAction:
    session = window.session

    def save(path: Path) -> None:
        session.jobs.run(
            partial(back_up, session.workspace, path), session.show_status, label=_("Backing up")
        )

    def choose() -> None:
        today = local_time(now_ms()).split()[0]
        choose_file_to_save(window, f"hookscope-{today}.sqlite3", save)

    return action(window, _("Back up the log…"), choose)
