"""The sidebar's counts of documents with serious problems."""

from collections.abc import Callable, Iterator

from hookscope.gui.feed import Feed
from hookscope.gui.sidebar import Entry, SidebarSection
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.window import MainWindow
from hookscope.model.document import SERIOUS, DocumentState
from hookscope.model.progress import Progress
from hookscope.usecases.timeline.board import Totals, documents_matching
from hookscope.usecases.timeline.wording import problem_title, state_title

_SMALL_BACKLOG = 2000
"""More deliveries than this are left to the indexer, and the counts are withheld until it has read them."""


class SidebarCounts:
    def __init__(self, window: MainWindow, show_board: Slot) -> None:
        self._window, self._show_board = window, show_board
        self._totals, self._current = Totals(), True
        # The status bar already says when the log cannot be read.
        self._feed = Feed(window, window.session, self._plan, self._show, lambda _error: None, rest=20)
        window.sidebar.add_entries(SidebarSection.PROBLEMS, lambda _overview: self._entries())
        self._feed.refresh()

    def _plan(self) -> Callable[[Progress], Totals | None]:
        workspace = self._window.session.workspace

        def count(progress: Progress) -> Totals | None:
            if documents_matching(workspace, "", progress, seconds=0).behind > _SMALL_BACKLOG:
                return None
            return documents_matching(workspace, "", progress).totals()

        return count

    def _show(self, totals: Totals | None) -> None:
        shown = totals or self._totals, totals is not None
        if shown != (self._totals, self._current):
            self._totals, self._current = shown
            self._window.sidebar.refill()

    def _entries(self) -> Iterator[Entry]:
        totals, stuck = self._totals, DocumentState.NEEDS_PERSON
        counts = [(f"problem:{each}", problem_title(each), totals.problems.get(each)) for each in SERIOUS]
        for term, title, count in (*counts, (f"state:{stuck}", state_title(stuck), totals.states.get(stuck))):
            if count:
                total = count if self._current else None
                yield Entry(title.text, term, title.icon, Tone(title.tone), total, clicked=self._show_board)
