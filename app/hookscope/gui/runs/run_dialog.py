"""The dialog that names a run, or changes one."""

from collections.abc import Callable

from hookscope.gui.widgets.controls import combo_box, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.filter_text import filter_term
from hookscope.model.traffic import Run
from hookscope.text import visible
from hookscope.usecases.runs.manage import add_run
from hookscope.usecases.traffic.period import typed_time


class RunDialog(Dialog):
    """It starts from `draft`, which replaces the run of its name if it has one."""

    def __init__(self, window: MainWindow, draft: Run, then: Callable[[Run], object]) -> None:
        words = _("A run is a period with a name. You can filter by it, compare it, and report on it.")
        super().__init__(window, _("Edit the run") if draft.name else _("Name a run"), words, _("Save"))
        self._session, self._old, self._then = window.session, draft.name, then
        names = sorted(
            {total.source for total in self._session.overview.totals} | {draft.source or ""} - {""}
        )
        sources = [("", _("All sources")), *((name, visible(name)) for name in names)]
        self._name, self._source = field(_("Name"), draft.name), combo_box(_("Source"), sources, draft.source)
        self._times = {
            "since": field(_("From"), typed_time(draft.since).replace("T", " "), mono=True),
            "until": field(_("Until"), typed_time(draft.until).replace("T", " "), _("Now"), mono=True),
        }
        self.add_row(_("Name"), self._name)
        self.add_row(_("From"), self._times["since"])
        self.add_row(_("Until"), self._times["until"])
        self.add_row(_("Source"), self._source)
        self._name.setFocus()

    def submit(self) -> None:
        values = {key: each.text().strip() for key, each in self._times.items()}
        values["source"] = self._source.currentData()
        text = " ".join(filter_term(key, value) for key, value in values.items() if value)
        workspace, name = self._session.workspace, self._name.text()
        self.run_and_close(
            self._session.jobs,
            lambda _progress: add_run(workspace, name, text, replacing=self._old),
            self._then,
        )
