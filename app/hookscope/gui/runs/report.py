"""The menu entry that saves the sign-off report."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QAction, QDesktopServices

from hookscope.gui.widgets.controls import action
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.report.page import save_report


def report_action(window: MainWindow, parent: QObject) -> QAction:
    """Creates an action that reports on whatever the window's filter matches."""
    session = window.session

    def save(path: Path) -> None:
        text = window.deliveries.model.query.text
        session.jobs.run(
            lambda progress: save_report(session.workspace, path, text, progress=progress),
            partial(offer, path),
            label=_("Writing the report"),
        )

    def offer(path: Path, outcome: str) -> None:
        def open_it() -> None:
            dismiss()
            QDesktopServices.openUrl(QUrl.fromLocalFile(path))

        dismiss = partial(window.banners.drop, "report")
        window.banners.say("report", outcome, buttons=[(_("Open"), open_it), (_("Dismiss"), dismiss)])

    def choose() -> None:
        choose_file_to_save(window, "report.html", save, "HTML (*.html)")

    return action(parent, _("Save a sign-off report…"), choose, icon="export")
