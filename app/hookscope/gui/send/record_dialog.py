"""Naming a scenario that is made from captured deliveries."""

from collections.abc import Sequence

from hookscope.gui.widgets.controls import field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.scenarios.record import save_as_scenario


class RecordDialog(Dialog):
    def __init__(self, window: MainWindow, ids: Sequence[int]) -> None:
        words = _("The Send pane then plays these deliveries in the order they came, with new ids and times.")
        super().__init__(window, _("Save as a scenario"), words, _("Save"))
        self._session, self._ids, self._name = window.session, ids, field(_("Name"), hint="late-verdict")
        self.add_row(_("Name"), self._name)
        self._name.setFocus()

    def submit(self) -> None:
        session, name = self._session, self._name.text().strip()
        self.run_and_close(
            session.jobs,
            lambda _progress: save_as_scenario(session.workspace, self._ids, name),
            lambda path: session.show_status(_("Saved {path}.").format(path=path)),
        )
