"""The Subscriptions pane: a source's subscriptions at its vendor, and the calls made there."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget, QToolButton

from hookscope.gui.jobs import Lane
from hookscope.gui.sources.base_pane import SourcePane
from hookscope.gui.subscriptions import listing
from hookscope.gui.subscriptions.activity import ActivityView
from hookscope.gui.subscriptions.api_dialog import ApiDialog
from hookscope.gui.subscriptions.catch_up import CatchUpDialog
from hookscope.gui.subscriptions.deeds import Deeds
from hookscope.gui.subscriptions.facilities import Facilities
from hookscope.gui.subscriptions.guidance import Guidance, remark_on
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Elided, Glyph, action, button, label, on_context_menu, tool
from hookscope.gui.widgets.layout import STRETCH, column, panel, row, split, styled
from hookscope.gui.widgets.notices import Notice
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.model.source import Source
from hookscope.model.subscription import State, Subscription
from hookscope.text import local_time, visible
from hookscope.usecases import sandboxing
from hookscope.usecases.standing import Standing, standing_of
from hookscope.usecases.vendor_api import Stakes


class SubscriptionsPane(SourcePane):
    def __init__(self, window: MainWindow, facilities: Facilities) -> None:
        purpose = _("A source subscribes at its vendor. With no account, try Source ▸ Start the sandbox.")
        super().__init__(window, "globe", purpose)
        self._facilities, self._lane = facilities, Lane(self.session.jobs, self)
        self._all_deeds: dict[str, Deeds] = {}
        self._deeds: Deeds | None = None
        self._shown: Standing | None = None
        self._refresh_wanted = False
        self.table: Table[Subscription] = Table(
            _("Subscriptions"), listing.headings(), self._cells, lambda each: each.id
        )
        self._guidance, self._activity = Guidance(window, facilities), ActivityView(self.session)
        self._notices, self._remark, self._facts = column(spacing=0), Notice(), Elided(tone=Tone.MUTED)
        self._fill_toolbar()
        self._make_subscription_actions()

        bar = row(*map(self._tool, self._on_one), STRETCH, margins=(8, 0, 8, 4), spacing=2)
        foot = column(self._remark, self._facts, margins=(14, 6, 14, 8), spacing=6)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._guidance)
        self._pages.addWidget(panel(column(bar, (self.table, 1), foot, spacing=0)))
        above = panel(column((self._pages, 1), self._notices, spacing=0))
        halves = split(above, self._activity, (1200, 1000), upright=True)
        self.body.addWidget(halves, 1)
        window.remember("subscriptions", halves)

        on_context_menu(self.table, lambda menu: menu.addActions([*self._on_one, *self._copies]))
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.doubleClicked.connect(
            lambda: (self._edit if self._edit.isVisible() else self._again).trigger()
        )
        facilities.public.changed.connect(self._redraw)
        facilities.sandbox.changed.connect(self._load)
        # The command line and the offers to move subscriptions write to the log too.
        self._watch = QTimer(self, interval=1000)
        self._watch.timeout.connect(lambda: None if self._lane.busy else self._load())
        self._watch.start()

    def show_source(self, source: Source, *, another: bool) -> None:
        if source.name not in self._all_deeds:
            deeds = self._all_deeds[source.name] = Deeds(self.main_window, self._facilities, source)
            deeds.changed.connect(self._on_deed)
            self._notices.addWidget(deeds.notice)
        if another:
            if self._deeds:
                self._deeds.notice.hide()
            self._refresh_wanted, self._shown = True, None
            self.table.show_all([])
        self._deeds = self._all_deeds[source.name]
        self._deeds.source = source
        self._enable()
        self._load()

    def _fill_toolbar(self) -> None:
        self._subscribe = button(_("Subscribe…"), self._do(Deeds.subscribe), "primary")
        self._stakes_glyph, self._stakes = Glyph("info"), label(role="strong")
        self._badge = panel(row(self._stakes_glyph, self._stakes, margins=(6, 0), spacing=4))
        self._issue, self._scenarios = action(self, _("Issue a document"), glyph="document"), QMenu(self)
        self._issue.setMenu(self._scenarios)
        issue = self._tool(self._issue)
        issue.setPopupMode(issue.ToolButtonPopupMode.InstantPopup)
        self._scenarios.setToolTipsVisible(True)
        self._catch_up = action(self, _("Catch up…"), self._open_catch_up, glyph="late")
        self._connect = action(self, _("API key…"), self._open_api_dialog, glyph="key")
        self._refresh = action(self, _("Refresh"), self._do(Deeds.refresh), "F5", "refresh")
        self.toolbar.addWidget(self._subscribe)
        self.toolbar.addWidget(self._badge)
        self.toolbar.addStretch()
        self.toolbar.addLayout(
            row(issue, *map(self._tool, [self._catch_up, self._connect, self._refresh]), spacing=2)
        )

    def _make_subscription_actions(self) -> None:
        def on_chosen(text: str, deed: Callable[[Deeds, Subscription], object], glyph: str) -> QAction:
            return action(
                self,
                text,
                self._do(lambda deeds: (one := self.table.chosen) and deed(deeds, one)),
                glyph=glyph,
            )

        self._test = action(
            self, _("Send a test"), self._do(lambda deeds: deeds.test(self.table.chosen)), "Ctrl+T", "send"
        )
        self._edit = on_chosen(_("Edit…"), Deeds.subscribe, "edit")
        self._again = on_chosen(_("Register again…"), Deeds.subscribe, "repeat")
        self._pause = on_chosen(_("Pause"), lambda deeds, one: deeds.set_paused(True, one), "pause")
        self._resume = on_chosen(_("Resume"), lambda deeds, one: deeds.set_paused(False, one), "play")
        rotate = on_chosen(_("Rotate the secret…"), Deeds.rotate, "key")
        delete = on_chosen(_("Delete…"), Deeds.delete, "delete")
        self._copy_secret = on_chosen(_("Copy the secret"), Deeds.copy_secret, "copy")
        changes = [self._edit, self._again, self._pause, self._resume]
        self._on_one = [self._test, self._copy_secret, rotate, *changes, delete]
        self._copies = [
            on_chosen(_("Copy its id"), lambda _deeds, one: self.session.copy(one.id), "copy"),
            on_chosen(_("Copy its URL"), lambda _deeds, one: self.session.copy(one.url), "copy"),
        ]
        self.addAction(self._test)

    def _tool(self, of: QAction) -> QToolButton:
        """Its button comes and goes with the action."""
        widget = tool(of)
        of.visibleChanged.connect(lambda: widget.setVisible(of.isVisible()))
        return widget

    def _do(self, deed: Callable[[Deeds], object]) -> Callable[[], object]:
        return lambda: self._deeds and deed(self._deeds)

    def _open_api_dialog(self) -> None:
        if self._deeds:
            ApiDialog(self.main_window, self._deeds.source).open()

    def _open_catch_up(self) -> None:
        if self.source:
            CatchUpDialog(self.main_window, self.source).open()

    def _cells(self, subscription: Subscription) -> list[Cell | str]:
        assert self._shown is not None
        return listing.cells(self._shown, subscription)

    def _on_deed(self) -> None:
        self._enable()
        self._load()

    def _load(self) -> None:
        if (deeds := self._deeds) and self.source and self.isVisible():
            source = deeds.source
            self._lane.run(
                lambda _progress: standing_of(self.session.workspace, source),
                partial(self._show, deeds),
                failed=deeds.notice.fail,
            )

    def _show(self, deeds: Deeds, standing: Standing) -> None:
        before = self._shown
        deeds.learn(standing)
        if before and before.credentials != standing.credentials:
            self._refresh_wanted = True
        if standing != before:
            self._shown = standing
            self._activity.show_calls(standing.calls)
            self.table.show_all(standing.subscriptions)
            self.table.setColumnHidden(2, not standing.api.reply.environment)
            if before is None:
                self._offer_scenarios(deeds)
            self._redraw()
        ids = [each.id for each in standing.subscriptions]
        if deeds.newest in ids:
            self.table.choose(ids.index(deeds.newest))
            deeds.newest = None
        elif self.table.chosen is None:
            self.table.choose(0)
        if self._refresh_wanted and standing.connected and not deeds.busy:
            self._refresh_wanted = False
            deeds.refresh()

    def _offer_scenarios(self, deeds: Deeds) -> None:
        self._scenarios.clear()
        for scenario in sandboxing.scenarios_of(deeds.source) if deeds.source.sandbox else ():
            entry = action(self._scenarios, scenario.name, partial(deeds.issue, scenario.name))
            entry.setToolTip(_(scenario.about))
            self._scenarios.addAction(entry)

    def _redraw(self) -> None:
        if self._shown and self._deeds:
            self._guidance.guide(self._shown, self._deeds)
            self._pages.setCurrentIndex(int(self._shown.connected and bool(self._shown.subscriptions)))
            self._activity.setVisible(bool(self._shown.api.calls.state or self._shown.api.calls.list))
        self._enable()

    def _enable(self) -> None:
        standing, deeds, chosen = self._shown, self._deeds, self.table.chosen
        ready = bool(standing and deeds and standing.connected and not deeds.busy)
        self._guidance.setEnabled(bool(standing and deeds and not deeds.busy))
        self._subscribe.setEnabled(ready)
        for each in (self._issue, self._catch_up, self._refresh):
            each.setEnabled(ready)
        for each in self._on_one:
            each.setEnabled(ready and chosen is not None)
        if standing is None or deeds is None:
            return
        calls, state = standing.api.calls, chosen.state if chosen else None
        self._copy_secret.setEnabled(ready and chosen is not None and chosen.id in standing.held)
        if not calls.list:
            self._test.setEnabled(not deeds.busy)
        self._test.setText(_("Send a test") if calls.test else _("Send a local test"))
        for control, shown in (
            (self._subscribe, calls.create),
            (self._refresh, calls.list),
            (self._catch_up, calls.moved),
            (self._issue, standing.source.sandbox),
            (self._connect, (calls.state or calls.list) and not standing.source.sandbox),
            (self._edit, calls.update),
            (self._again, not calls.update),
            (self._pause, calls.update and state is not State.PAUSED),
            (self._resume, calls.update and state is State.PAUSED),
            (self._badge, standing.connected and deeds.stakes),
        ):
            control.setVisible(bool(shown))
        word, tone, glyph = listing.STAKES[deeds.stakes or Stakes.UNKNOWN]
        self._stakes_glyph.change(glyph, tone)
        styled(self._stakes, tone=tone).setText(_(word))
        self._describe(standing, deeds, chosen)

    def _describe(self, standing: Standing, deeds: Deeds, chosen: Subscription | None) -> None:
        if remark := remark_on(standing, deeds, chosen, self._facilities):
            self._remark.say(*remark)
        else:
            self._remark.hide()
        facts = [chosen.id] if chosen else []
        if standing.listed_at:
            facts.append(_("listed {time}").format(time=local_time(standing.listed_at)[:-4]))
        self._facts.setText(visible("  ·  ".join([*facts, standing.origin or ""])))
