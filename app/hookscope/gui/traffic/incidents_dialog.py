"""The list of incidents."""

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.traffic.incidents import Incident, find_incidents


class IncidentsDialog(Dialog):
    def __init__(self, window: MainWindow, text: str) -> None:
        words = _(
            "An incident is a series of failures of one kind. It stays here after its deliveries verify."
        )
        super().__init__(window, _("Incidents"), words, _("Show its deliveries"))
        self._window, session = window, window.session
        self.table = Table(_("Incidents"), [_("What happened"), _("Why")], _cells)
        self.table.itemActivated.connect(self.submit)
        self.body.addWidget(self.table, 1)
        self.submit_button.setEnabled(False)
        self.cancel_button.setText(_("Close"))
        self.resize(min(1040, window.width() - 60), 380)
        self._job = session.jobs.run(
            lambda progress: find_incidents(session.workspace, text, progress),
            self._show,
            failed=self.show_error,
            owner=self,
        )

    def submit(self) -> None:
        if incident := self.table.chosen:
            self._window.show_only(incident.filter)
            self.accept()

    def _show(self, incidents: list[Incident]) -> None:
        self.table.show_all(incidents)
        self.table.resizeColumnToContents(0)
        self.table.choose(0)
        self.submit_button.setEnabled(bool(incidents))
        if not incidents:
            self.problem.say(_("No source failed several times in a row."))


def _cells(incident: Incident) -> list[Cell]:
    span = incident.span()
    return [Cell(span.text, Tone(span.tone), span.icon), Cell(incident.detail, Tone.MUTED)]
