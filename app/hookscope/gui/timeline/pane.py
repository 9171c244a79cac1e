"""The board: totals above, documents or their sequences in the middle, and the chosen drawing below."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QToolButton, QWidget

from hookscope.gui.feed import Feed
from hookscope.gui.runs.report import report_action
from hookscope.gui.theme import Tone
from hookscope.gui.timeline.board_list import BoardList
from hookscope.gui.timeline.document_view import DocumentView
from hookscope.gui.timeline.expectation_menu import ExpectationMenu
from hookscope.gui.timeline.model import SORTS, DocumentModel, SequenceModel
from hookscope.gui.timeline.totals import TotalsRow, expectation_totals, problem_totals, state_totals
from hookscope.gui.widgets.controls import ElidedLabel, action, button_group, on_context_menu, tool
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.widgets.layout import column, panel, row, rule, split
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.document import DocumentSort
from hookscope.model.progress import Progress
from hookscope.text import format_count
from hookscope.usecases.expectations.check import with_results
from hookscope.usecases.timeline.live_board import Board, BoardQuery, BoardReader, Focus
from hookscope.usecases.timeline.miniature import miniature
from hookscope.usecases.timeline.wording import timings_text

_ASCENDING_FIRST = (DocumentSort.NAME, DocumentSort.SOURCE)
_NOTICEABLE_BACKLOG = 2000
_MANY_ROWS = 1000


class TimelinePane(QWidget):
    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._session, self._reader = (
            window,
            window.session,
            BoardReader(window.session.workspace),
        )
        self.query = BoardQuery()
        self.board: Board | None = None
        self._notice, self._empty_state, self.view = (
            Notice("banner"),
            EmptyState("late"),
            DocumentView(window),
        )
        self._feed = Feed(self, window.session, self._plan, self._show, self._notice.fail, rest=2)
        self._documents, self._sequences = DocumentModel(self, window.session), SequenceModel(self)
        self.list = BoardList(_("Documents"), self._documents, miniature)
        self._groups = BoardList(
            _("Sequences"), self._sequences, lambda each: miniature(each.example, plain=True)
        )
        self._states, self._findings = TotalsRow(), TotalsRow()
        self._switch, self._timings = (
            button_group(self, _("List"), _("Sequences")),
            ElidedLabel(tone=Tone.MUTED),
        )
        self._expectations = ExpectationMenu(
            self, window.session, lambda: self.board.results if self.board else []
        )
        self._export = action(self, _("Export the list as CSV…"), self._export_csv, icon="export")
        self._lists, self._pages = QStackedWidget(), QStackedWidget()
        self._lay_out()
        self._connect()

    def showEvent(self, event: QShowEvent) -> None:
        self._feed.paused = False
        self._follow_filter()

    def hideEvent(self, event: QHideEvent) -> None:
        self._feed.paused = True

    def _lay_out(self) -> None:
        expectations = tool(action(self, _("Expectations"), icon="check"))
        expectations.setMenu(self._expectations)
        report = tool(action(self, _("Report"), icon="export"))
        report.setMenu(reports := QMenu(report))
        reports.addActions([report_action(self._window, self), self._export])
        for each in (expectations, report):
            each.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        tools = row(expectations, report, *self._switch.buttons(), margins=(0, 1, 8, 1), spacing=2)
        self._window.add_tools(panel(tools))
        totals = panel(column(self._states, self._findings, margins=(8, 5, 8, 4), spacing=3))
        self._lists.addWidget(self.list)
        self._lists.addWidget(panel(column((self._groups, 1), row(self._timings, margins=(8, 4)), spacing=0)))
        halves = split(self._lists, self.view, (1150, 1000), vertical=True)
        self._pages.addWidget(halves)
        self._pages.addWidget(self._empty_state)
        self.setLayout(column(self._notice, totals, rule(), (self._pages, 1), spacing=0))
        self._window.remember("board", halves)
        self._window.remember("board_columns", self.list.horizontalHeader())
        self._groups.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
        self._groups.setSortingEnabled(True)
        self.list.horizontalHeader().setSortIndicatorShown(True)
        self._show_sort()

    def _connect(self) -> None:
        for totals in (self._states, self._findings):
            totals.picked.connect(lambda focus: self._ask(focus=focus))
        for each in (self.list, self._groups):
            each.chosen.connect(self._draw_chosen)
            on_context_menu(each, self._fill_menu)
        on_context_menu(self._findings, self._expectations.fill)
        self.list.horizontalHeader().sectionClicked.connect(self._sort_by)
        self._groups.activated.connect(self._open_group)
        self._switch.idClicked.connect(lambda place: self._ask(by_sequence=bool(place)))
        self._documents.failed.connect(self._notice.fail)
        self._expectations.changed.connect(self._feed.restart)
        self.view.settings_changed.connect(self._feed.restart)
        self._window.filtered.connect(self._follow_filter)

    def _ask(self, **changes: object) -> None:
        self.query = replace(self.query, **changes)
        self._feed.restart()

    def _follow_filter(self) -> None:
        if (text := self._window.deliveries.model.query.text) != self.query.text:
            # A filter for one document asks for its drawing, whatever was picked before.
            self._ask(text=text, focus=Focus(), by_sequence=self.query.by_sequence and "doc:" not in text)
        else:
            self._feed.restart()

    def _sort_by(self, position: int) -> None:
        sort = SORTS[position]
        self._ask(
            sort=sort,
            descending=not self.query.descending if sort is self.query.sort else sort not in _ASCENDING_FIRST,
        )
        self._show_sort()

    def _show_sort(self) -> None:
        order = Qt.SortOrder.DescendingOrder if self.query.descending else Qt.SortOrder.AscendingOrder
        self.list.horizontalHeader().setSortIndicator(SORTS.index(self.query.sort), order)

    def _open_group(self) -> None:
        if group := self._sequences.record_at(self._groups.chosen_row):
            self._ask(focus=Focus(f"sequence:{group.code}"), by_sequence=False)

    def _plan(self) -> Callable[[Progress], Board]:
        query, whole = self.query, self.board is not None and self.board.query == self.query
        return lambda progress: self._reader.read(query, progress, whole=whole)

    def _show(self, board: Board) -> None:
        is_new, self.board, query = self.board is None or self.board.query != board.query, board, board.query
        if query.focus.failing and all(
            each.expectation.name != query.focus.failing for each in board.results
        ):
            self._ask(focus=Focus())
        self._states.show_totals(state_totals(board), query.focus)
        self._findings.show_totals([*problem_totals(board), *expectation_totals(board)], query.focus)
        self._switch.button(query.by_sequence).setChecked(True)
        self._lists.setCurrentIndex(query.by_sequence)
        self._timings.setText(timings_text(board.timings))
        self._export.setEnabled(bool(board.keys or board.sequences))
        (self._sequences if query.by_sequence else self._documents).show(board)
        if is_new:
            self.list.scrollToTop()
        self._fit_list(board)
        self.list.setColumnHidden(SORTS.index(DocumentSort.SOURCE), self._has_one_source())
        self._say_if_empty(board)
        if board.behind > _NOTICEABLE_BACKLOG:
            words = _("About {count} deliveries are still being read, so the board is not complete yet.")
            self._notice.say(words.format(count=format_count(board.behind)))
        else:
            self._notice.hide()
        if board.behind or not board.complete:
            self._feed.refresh()

    def _fit_list(self, board: Board) -> None:
        """Gives the drawing whatever room a short list does not need."""
        rows = min(len(board.keys) + len(board.sequences), _MANY_ROWS) + 2 + board.query.by_sequence
        self._lists.setMaximumHeight(rows * self.list.verticalHeader().defaultSectionSize())

    def _has_one_source(self) -> bool:
        sources = {each.source for each in self._session.overview.totals}
        return len(sources) < 2 or self._window.sidebar.entry.source is not None

    def _say_if_empty(self, board: Board) -> None:
        self._pages.setCurrentIndex(not (board.keys or board.sequences))
        if board.query.focus != Focus():
            self._empty_state.say(_("None of them"), _("Press the total again to list every document."))
        elif board.query.text:
            advice = _("A document is listed if any of its deliveries matches the filter.")
            self._empty_state.say(_("No document matches"), advice)
        else:
            advice = _(
                "Each invoice appears here with its events. Play a scenario in the Send pane to see one."
            )
            self._empty_state.say(_("No documents yet"), advice)

    def _draw_chosen(self) -> None:
        if self.board is None or not self.isVisible():
            return
        if not self.board.query.by_sequence:
            if document := self._documents.record_at(self.list.chosen_row):
                self.view.show_document(document)
        elif group := self._sequences.record_at(self._groups.chosen_row):
            self.view.show_document(with_results(group.example, self.board.results))

    def _fill_menu(self, menu: QMenu) -> None:
        if self.query.by_sequence:
            menu.addAction(action(menu, _("List its documents"), self._open_group, icon="document"))
        menu.addActions(self.view.actions())
        menu.addSeparator()
        menu.addAction(self._export)

    def _export_csv(self) -> None:
        query = self.query

        def save(path: Path) -> None:
            self._session.write(path, partial(self._reader.save_csv, query, path), _("Exporting"))

        choose_file_to_save(self, "documents.csv", save)
