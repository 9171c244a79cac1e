"""After downtime: the documents that moved at the vendor without a delivery."""

from hookscope.gui.jobs import LatestJob
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import STRETCH, row
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Source
from hookscope.usecases.subscriptions.catch_up import CatchUp, MovedDocument, catch_up


class CatchUpDialog(Dialog):
    def __init__(self, window: MainWindow, source: Source) -> None:
        words = _(
            "Events that ran out of attempts are never sent again. This asks which documents have moved "
            "since the vendor's last event before an outage. For an older outage, give an earlier time."
        )
        super().__init__(window, _("Catch up {source}").format(source=source.name), words, _("Look again"))
        self._window, self._session, self._source = window, window.session, source
        self._latest_job = LatestJob(self._session.jobs, self)
        self.since = field(_("Since"), hint="2026-08-25T16:00:00Z", mono=True)
        headings = [_("Document"), _("State"), _("Detail")]
        self.table: Table[MovedDocument] = Table(_("Documents that moved"), headings, _cells)
        self.table.setMinimumHeight(200)
        self._copy = button(_("Copy the missed ids"), self._copy_missed, icon="copy")
        self._copy.setEnabled(False)
        self.add_row(_("Since"), self.since)
        self.body.addWidget(self.table, 1)
        self.body.addLayout(row(self._copy, STRETCH))
        self.cancel_button.setText(_("Close"))
        self.setMinimumWidth(820)
        self.table.activated.connect(self._reveal)
        self.submit()

    def submit(self) -> None:
        since = self.since.text()
        self.problem.say(_("Asking the vendor…"), Tone.MUTED)
        self._latest_job.run(
            lambda progress: catch_up(self._session.workspace, self._source, since, progress),
            self._show,
            failed=self.show_error,
        )

    def _show(self, found: CatchUp) -> None:
        self.since.setText(found.since)
        self.table.show_all(sorted(found.documents, key=lambda each: not each.missed))
        self._copy.setEnabled(bool(found.missed))
        self.problem.say(found.summary, Tone.WARNING if found.missed or found.incomplete else Tone.GOOD)
        self.fit()

    def _copy_missed(self) -> None:
        self._session.copy("\n".join(each.document_id for each in self.table.records if each.missed))

    def _reveal(self) -> None:
        if (chosen := self.table.chosen) and chosen.delivery_id:
            self.accept()
            self._window.reveal(chosen.delivery_id)


def _cells(moved: MovedDocument) -> list[Cell | str]:
    state = Cell(_("Missed"), Tone.WARNING, "warning") if moved.missed else Cell(_("Seen"), Tone.GOOD, "good")
    return [Cell(moved.document_id, mono=True), state, moved.reason]
