"""What the window shows after it has closed, while a long log is rewritten to finish a deletion."""

from PySide6.QtWidgets import QProgressBar, QWidget

from hookscope.gui.jobs import Jobs
from hookscope.gui.session import Session
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import named
from hookscope.i18n import _
from hookscope.usecases.deliveries.delete import erasing_is_due, finish_erasing


def show_erasing(session: Session) -> None:
    """Finishes a deletion once the session has closed, and returns when that is done or put off."""
    workspace = session.workspace
    if not erasing_is_due(workspace):
        return
    session.jobs.close(wait=True)  # Each thread holds the log open.
    workspace.log.disconnect()
    words = _(
        "Hookscope is rewriting the log, to clear the last traces of what you deleted. That takes about 20 s "
        "for each gigabyte. You lose nothing if you leave it until the next time that you quit."
    )
    anchor = QWidget()
    dialog, jobs = Dialog(anchor, _("Finishing a deletion"), words), Jobs(anchor)
    dialog.cancel_button.setText(_("Leave it for later"))
    dialog.body.addWidget(named(QProgressBar(maximum=0, textVisible=False), _("Progress")))
    jobs.run(lambda progress: finish_erasing(workspace, progress), always=dialog.accept, owner=dialog)
    dialog.exec()
    jobs.close(wait=True)
