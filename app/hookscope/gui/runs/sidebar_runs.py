"""The runs in the sidebar, and what can be done with each."""

from collections.abc import Callable, Iterator
from functools import partial

from hookscope.gui.feed import Feed
from hookscope.gui.runs.compare_dialog import CompareRunsDialog
from hookscope.gui.runs.report import report_action
from hookscope.gui.runs.run_dialog import RunDialog
from hookscope.gui.sidebar import Entry, SidebarSection
from hookscope.gui.widgets.controls import Slot, action
from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.traffic import Run
from hookscope.usecases.runs.manage import all_runs, count_run, draft_run, remove_run, run_filter
from hookscope.usecases.traffic.period import with_period


class SidebarRuns:
    """Lists the runs, and holds the menu's actions, which act on what the window's filter matches."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._session = window, window.session
        self._counts: dict[Run, int] = {}
        self._just_named: Run | None = None
        self.name_action = action(window, _("Name as a run…"), self.name_filtered, icon="play")
        self.compare_action = action(window, _("Compare runs…"), self._compare, icon="compare")
        self.report_action = report_action(window, window)
        self.compare_action.setVisible(False)
        # The status bar already says when the log cannot be read.
        self._feed = Feed(window, self._session, self._plan, self._show, lambda _error: None, rest=20)
        window.sidebar.add_entries(SidebarSection.RUNS, lambda _overview: self._entries())
        self._feed.refresh()

    def name_filtered(self) -> None:
        workspace, text = self._session.workspace, self._window.deliveries.model.query.text
        self._session.jobs.run(lambda _progress: draft_run(workspace, text), self._edit)

    def _plan(self) -> Callable[[Progress], dict[Run, int]]:
        workspace = self._session.workspace
        return lambda _progress: {run: count_run(workspace, run) for run in all_runs(workspace)}

    def _show(self, counts: dict[Run, int]) -> None:
        window = self._window
        if counts != self._counts:
            self._counts = counts
            self.compare_action.setVisible(len(counts) > 1)
            window.sidebar.refill()
        if self._just_named and self._just_named in counts:
            window.filter_box.setText(with_period(window.filter_box.text(), None))
            window.sidebar.choose_filter(run_filter(self._just_named))
            self._just_named = None

    def _entries(self) -> Iterator[Entry]:
        for run, count in self._counts.items():
            actions: list[tuple[str, Slot]] = [
                (self.report_action.text(), self.report_action.trigger),
                *[(self.compare_action.text(), partial(self._compare, run))] * (len(self._counts) > 1),
                (_("Edit…"), partial(self._edit, run)),
                (_("Remove…"), partial(self._remove, run)),
            ]
            yield Entry(run.name, run_filter(run), "play", total=count, actions=actions)

    def _edit(self, run: Run) -> None:
        RunDialog(self._window, run, self._choose).open()

    def _choose(self, run: Run) -> None:
        self._just_named = run
        self._feed.restart()

    def _compare(self, run: Run | None = None) -> None:
        runs = list(self._counts)
        CompareRunsDialog(self._window, runs, run if run in runs else runs[0]).open()

    def _remove(self, run: Run) -> None:
        session = self._session
        ask(
            self._window,
            _("Remove the run {name}?").format(name=run.name),
            _("No delivery is deleted."),
            _("Remove"),
            lambda: session.jobs.run(
                lambda _progress: remove_run(session.workspace, run.name), lambda _none: self._feed.restart()
            ),
        )
