"""The strip above the lists: the chart of what the filter matches, and the latest incident."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QBoxLayout, QMenu, QWidget

from hookscope.gui.feed import Feed
from hookscope.gui.theme import Tone
from hookscope.gui.traffic.bars import ChartBars
from hookscope.gui.traffic.caption import ChartCaption
from hookscope.gui.traffic.incidents_dialog import IncidentsDialog
from hookscope.gui.widgets.controls import (
    ElidedLabel,
    IconWidget,
    action,
    button,
    on_context_menu,
    toggle,
    tool,
    tooltip,
)
from hookscope.gui.widgets.layout import column, panel, row, rule
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.traffic import Period
from hookscope.usecases.deliveries.query import Query
from hookscope.usecases.traffic.chart import Chart, outcome_spans, overview_chart, summed
from hookscope.usecases.traffic.incidents import Incident, find_incidents
from hookscope.usecases.traffic.period import has_period, period_text, with_period

_FEWEST_DELIVERIES = 20
"""A shorter log is taken in at a glance, and needs no chart."""
_FLOOD_ROWS = 200
"""More new deliveries than this between two readings are a flood."""
_CALM_MS = 1000
_LISTS = (0, 1)  # The panes of deliveries and of documents.


class _Reading(NamedTuple):
    asked: tuple[str, object]
    """The filter, and the state of the log."""
    chart: Chart
    incidents: list[Incident]


class TrafficStrip(QWidget):
    """It moves to whichever list is shown. `name_run` is called when the user asks to name the period."""

    def __init__(self, window: MainWindow, name_run: Callable[[], object]) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self.bars, self.caption = ChartBars(), ChartCaption()
        self.incidents: list[Incident] = []
        self._reading: _Reading | None = None
        self._newest_id = self._session.overview.counters.newest_id
        self._flood = QTimer(self, singleShot=True, interval=_CALM_MS)
        self.wanted = action(window, _("Traffic over time"), self._on_toggle)
        toggle(self.wanted, self._session.layout.value("traffic") != "false")
        self.list_incidents = action(window, _("Incidents…"), self._list_incidents, icon="warning")
        self._name = action(self, _("Name as a run…"), name_run, icon="play")
        self._all_time = action(self, _("Show all time"), partial(self._choose, None), icon="close")
        self._tools = panel(row(tool(self._name), tool(self._all_time, with_text=False), spacing=0))
        self._mark, self._sentence = IconWidget("warning"), ElidedLabel()
        self._more = button(_("All incidents"), self._list_incidents, "link")
        show = button(_("Show its deliveries"), lambda: window.show_only(self.incidents[0].filter), "link")
        self._incident = panel(row(self._mark, (self._sentence, 1), show, self._more))
        chart = row((self.bars, 1), self.caption, self._tools, spacing=12)
        self.setLayout(column(column(chart, self._incident, margins=(10, 3), spacing=1), rule(), spacing=0))
        self.hide()

        # The list below says what is wrong with a filter or the log.
        self._feed = Feed(self, self._session, self._plan, self._show, lambda _error: self.hide(), rest=20)
        self._flood.timeout.connect(self._feed.refresh)
        self.bars.chosen.connect(self._choose)
        self.bars.pointed.connect(self._caption)
        on_context_menu(self, self._fill_menu)
        window.filtered.connect(self._wait_for_list)
        window.deliveries.model.updated.connect(self._on_list)
        window.deliveries.model.failed.connect(self._resume)
        window.panes.currentChanged.connect(self._place)
        self._place()

    @property
    def _filter(self) -> str:
        return self._window.deliveries.model.query.text

    def _place(self) -> None:
        panes = self._window.panes
        self._feed.paused = panes.currentIndex() not in _LISTS or not self.wanted.isChecked()
        layout, shown = panes.currentWidget().layout(), not self.isHidden()
        if not self._feed.paused and isinstance(layout, QBoxLayout):
            layout.setSpacing(0)
            layout.insertWidget(0, self)
        self.setVisible(shown and self.wanted.isChecked())
        self._feed.restart()

    def _wait_for_list(self) -> None:
        """Lets the list find its first rows alone. Two searches at once would take it twice as long."""
        self._feed.held = self._window.deliveries.model.shows_old_query
        self._feed.restart()

    def _on_list(self) -> None:
        if not self._window.deliveries.model.shows_old_query:
            self._resume()

    def _resume(self) -> None:
        if self._feed.held:
            self._feed.held = False
            self._feed.refresh()

    def _on_toggle(self) -> None:
        self._session.layout.setValue("traffic", "true" if self.wanted.isChecked() else "false")
        self._place()

    def _plan(self) -> Callable[[Progress], _Reading]:
        workspace, text, last = self._session.workspace, self._filter, self._reading
        counters = self._session.overview.counters
        if counters.newest_id - self._newest_id > _FLOOD_ROWS:
            self._flood.start()
        asked, self._newest_id = (text, counters), counters.newest_id
        if last and last.asked[0] == text and self._flood.isActive():
            return lambda _progress: last  # A reading writes summaries, and the receiver needs the lock.
        if last and last.asked == asked and not (has_period(text) or Query(text).volatile):
            return lambda _progress: last  # Time alone cannot have changed it.
        return lambda progress: _Reading(
            asked,
            overview_chart(workspace, text, progress),
            find_incidents(workspace, text, progress, limit=2),
        )

    def _show(self, reading: _Reading) -> None:
        self._reading, chart, self.incidents = reading, reading.chart, reading.incidents
        narrowed = has_period(self._window.filter_box.text())
        self.bars.show_chart(chart)
        self._tools.setVisible(narrowed)
        self._incident.setVisible(bool(self.incidents))
        if self.incidents:
            latest = self.incidents[0]
            span = latest.span()
            self._mark.set_icon(span.icon or "warning", Tone(span.tone))
            self._sentence.setText(f"{span.text} {latest.detail}")
            self._sentence.setToolTip(tooltip(self._sentence.text()))
            self._more.setVisible(len(self.incidents) > 1)
        applies = narrowed or self.incidents or self._session.overview.count() >= _FEWEST_DELIVERIES
        self.setVisible(bool(applies))

    def _caption(self) -> None:
        chart, marked = self.bars.chart, self.bars.marked
        if marked:
            counts = summed(chart.bars[marked[0] : marked[1] + 1])
            self.caption.say(
                period_text(chart.buckets.period(*marked)), outcome_spans(counts), may_widen=False
            )
        else:
            period = period_text(chart.period) if chart.bars else _("No delivery matches.")
            note = _("paused during a flood") if self._flood.isActive() else chart.earlier_note
            self.caption.say(" · ".join(filter(None, [period, note])), outcome_spans(chart.totals))

    def _choose(self, period: Period | None) -> None:
        box = self._window.filter_box
        box.setText(with_period(box.text(), period))
        box.settled.emit()

    def _list_incidents(self) -> None:
        IncidentsDialog(self._window, self._filter).open()

    def _fill_menu(self, menu: QMenu) -> None:
        menu.addActions([self._name, *[self._all_time] * self._tools.isVisible(), self.list_incidents])
        menu.addSeparator()
        menu.addAction(self.wanted)
