"""The Subscriptions pane: a source's subscriptions at its vendor, and the calls made there."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QStackedWidget

from hookscope.gui.jobs import LatestJob
from hookscope.gui.sources.base_pane import SourcePane
from hookscope.gui.subscriptions import columns
from hookscope.gui.subscriptions.actions import SubscriptionActions
from hookscope.gui.subscriptions.activity import ActivityView
from hookscope.gui.subscriptions.catch_up import CatchUpDialog
from hookscope.gui.subscriptions.guidance import Guidance, remark_on
from hookscope.gui.subscriptions.services import SubscriptionServices
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import (
    ElidedLabel,
    IconWidget,
    action,
    button,
    label,
    on_context_menu,
    tool,
)
from hookscope.gui.widgets.layout import STRETCH, column, panel, row, split, styled
from hookscope.gui.widgets.notices import Notice
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Source
from hookscope.model.subscription import Subscription, SubscriptionState
from hookscope.text import local_time, visible
from hookscope.usecases.scenarios.catalog import scenario_label
from hookscope.usecases.subscriptions.api_access import ApiEnvironment
from hookscope.usecases.subscriptions.sandbox import sandbox_scenarios
from hookscope.usecases.subscriptions.status import SubscriptionStatus, subscription_status


class SubscriptionsPane(SourcePane):
    def __init__(self, window: MainWindow, services: SubscriptionServices) -> None:
        purpose = _("A source subscribes at its vendor. With no account, try Source ▸ Start the sandbox.")
        super().__init__(window, "globe", purpose)
        self._services, self._latest_job = services, LatestJob(self.session.jobs, self)
        self._all_actions: dict[str, SubscriptionActions] = {}
        self._actions: SubscriptionActions | None = None
        self._shown: SubscriptionStatus | None = None
        self._refresh_wanted = False
        self.table: Table[Subscription] = Table(
            _("Subscriptions"), columns.headings(), self._cells, lambda each: each.id
        )
        self._guidance, self._activity = Guidance(window, services), ActivityView(self.session)
        self._notices, self._remark, self._facts = column(spacing=0), Notice(), ElidedLabel(tone=Tone.MUTED)
        self._fill_toolbar()
        self._make_subscription_actions()

        bar = row(*map(tool, self._on_one), STRETCH, margins=(8, 0, 8, 4), spacing=2)
        foot = column(self._remark, self._facts, margins=(14, 6, 14, 8), spacing=6)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._guidance)
        self._pages.addWidget(panel(column(bar, (self.table, 1), foot, spacing=0)))
        above = panel(column((self._pages, 1), self._notices, spacing=0))
        halves = split(above, self._activity, (1200, 1000), vertical=True)
        self.body.addWidget(halves, 1)
        window.remember("subscriptions", halves)

        on_context_menu(self.table, lambda menu: menu.addActions([*self._on_one, *self._copies]))
        self.table.itemSelectionChanged.connect(self._enable)
        self.table.doubleClicked.connect(
            lambda: (self._edit if self._edit.isVisible() else self._again).trigger()
        )
        services.public.changed.connect(self._redraw)
        services.sandbox.changed.connect(self._load)
        # The command line and the offers to move subscriptions write to the log too.
        self._watch = QTimer(self, interval=1000)
        self._watch.timeout.connect(lambda: None if self._latest_job.busy else self._load())
        self._watch.start()

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        if source.name not in self._all_actions:
            actions = self._all_actions[source.name] = SubscriptionActions(
                self.main_window, self._services, source
            )
            actions.changed.connect(self._on_actions_changed)
            self._notices.addWidget(actions.notice)
        if source_changed:
            if self._actions:
                self._actions.notice.hide()
            self._refresh_wanted, self._shown = True, None
            self.table.show_all([])
        self._actions = self._all_actions[source.name]
        self._actions.source = source
        self._enable()
        self._load()

    def _fill_toolbar(self) -> None:
        self._subscribe = button(_("Subscribe…"), self._do(SubscriptionActions.subscribe), icon="add")
        self._environment_icon, self._environment = IconWidget("info"), label(role="strong")
        self._badge = panel(row(self._environment_icon, self._environment, margins=(6, 0), spacing=4))
        self._issue, self._scenarios = action(self, _("Issue a document"), icon="document"), QMenu(self)
        self._issue.setMenu(self._scenarios)
        issue = tool(self._issue)
        issue.setPopupMode(issue.ToolButtonPopupMode.InstantPopup)
        self._scenarios.setToolTipsVisible(True)
        self._catch_up = action(self, _("Catch up…"), self._open_catch_up, icon="late")
        self._connect = action(self, _("API key…"), self._open_api_dialog, icon="key")
        self._refresh = action(self, _("Refresh"), self._do(SubscriptionActions.refresh), "F5", "refresh")
        self.toolbar.addWidget(self._subscribe)
        self.toolbar.addWidget(self._badge)
        self.toolbar.addStretch()
        self.toolbar.addLayout(
            row(issue, *map(tool, [self._catch_up, self._connect, self._refresh]), spacing=2)
        )

    def _make_subscription_actions(self) -> None:
        def on_chosen(
            text: str, operation: Callable[[SubscriptionActions, Subscription], object], icon: str
        ) -> QAction:
            return action(
                self,
                text,
                self._do(lambda actions: (one := self.table.chosen) and operation(actions, one)),
                icon=icon,
            )

        self._test = action(
            self,
            _("Send a test"),
            self._do(lambda actions: actions.test(self.table.chosen)),
            "Ctrl+T",
            "send",
        )
        self._edit = on_chosen(_("Edit…"), SubscriptionActions.subscribe, "edit")
        self._again = on_chosen(_("Register again…"), SubscriptionActions.subscribe, "repeat")
        self._pause = on_chosen(_("Pause"), lambda actions, one: actions.set_paused(True, one), "pause")
        self._resume = on_chosen(_("Resume"), lambda actions, one: actions.set_paused(False, one), "play")
        rotate = on_chosen(_("Rotate the secret…"), SubscriptionActions.rotate, "key")
        delete = on_chosen(_("Delete…"), SubscriptionActions.delete, "delete")
        self._copy_secret = on_chosen(_("Copy the secret"), SubscriptionActions.copy_secret, "copy")
        changes = [self._edit, self._again, self._pause, self._resume]
        self._on_one = [self._test, self._copy_secret, rotate, *changes, delete]
        self._copies = [
            on_chosen(_("Copy its id"), lambda _actions, one: self.session.copy(one.id), "copy"),
            on_chosen(_("Copy its URL"), lambda _actions, one: self.session.copy(one.url), "copy"),
        ]
        self.addAction(self._test)

    def _do(self, operation: Callable[[SubscriptionActions], object]) -> Callable[[], object]:
        return lambda: self._actions and operation(self._actions)

    def _open_api_dialog(self) -> None:
        if self._actions:
            self._actions.enter_api_key()

    def _open_catch_up(self) -> None:
        if self.source:
            CatchUpDialog(self.main_window, self.source).open()

    def _cells(self, subscription: Subscription) -> list[Cell | str]:
        assert self._shown is not None
        return columns.cells(self._shown, subscription)

    def _on_actions_changed(self) -> None:
        self._enable()
        self._load()

    def _load(self) -> None:
        if (actions := self._actions) and self.source and self.isVisible():
            source = actions.source
            self._latest_job.run(
                lambda _progress: subscription_status(self.session.workspace, source),
                partial(self._show, actions),
                failed=actions.notice.fail,
            )

    def _show(self, actions: SubscriptionActions, status: SubscriptionStatus) -> None:
        before = self._shown
        actions.set_status(status)
        if before and before.credentials != status.credentials:
            self._refresh_wanted = True
        if status != before:
            self._shown = status
            self._activity.show_calls(status.calls)
            self.table.show_all(status.subscriptions)
            if before is None:
                self._offer_scenarios(actions)
            self._redraw()
        ids = [each.id for each in status.subscriptions]
        if actions.newest in ids:
            self.table.choose(ids.index(actions.newest))
            actions.newest = None
        elif self.table.chosen is None:
            self.table.choose(0)
        if self._refresh_wanted and status.connected and not actions.busy:
            self._refresh_wanted = False
            actions.refresh()

    def _offer_scenarios(self, actions: SubscriptionActions) -> None:
        self._scenarios.clear()
        for scenario in sandbox_scenarios(actions.source) if actions.source.sandbox else ():
            entry = action(
                self._scenarios, scenario_label(scenario.name), partial(actions.issue, scenario.name)
            )
            entry.setToolTip(_(scenario.about))
            self._scenarios.addAction(entry)

    def _redraw(self) -> None:
        if self._shown and self._actions:
            self._guidance.guide(self._shown, self._actions)
            self._pages.setCurrentIndex(int(self._shown.connected and bool(self._shown.subscriptions)))
            self._activity.setVisible(bool(self._shown.api.calls.state or self._shown.api.calls.list))
        self._enable()

    def _enable(self) -> None:
        status, actions, chosen = self._shown, self._actions, self.table.chosen
        ready = bool(status and actions and status.connected and not actions.busy)
        self._guidance.setEnabled(bool(status and actions and not actions.busy))
        self._subscribe.setEnabled(ready)
        for each in (self._issue, self._catch_up, self._refresh):
            each.setEnabled(ready)
        for each in self._on_one:
            each.setEnabled(ready and chosen is not None)
        if status is None or actions is None:
            return
        calls, state = status.api.calls, chosen.state if chosen else None
        self._copy_secret.setEnabled(ready and chosen is not None and chosen.id in status.held)
        if not calls.list:
            self._test.setEnabled(not actions.busy)
        self._test.setText(_("Send a test") if calls.test else _("Send a local test"))
        for control, shown in (
            (self._subscribe, calls.create and self._pages.currentWidget() is not self._guidance),
            (self._refresh, calls.list),
            (self._catch_up, calls.moved),
            (self._issue, status.source.sandbox),
            (self._connect, (calls.state or calls.list) and not status.source.sandbox),
            (self._edit, calls.update),
            (self._again, not calls.update),
            (self._pause, calls.update and state is not SubscriptionState.PAUSED),
            (self._resume, calls.update and state is SubscriptionState.PAUSED),
            (self._badge, status.connected and actions.environment and not status.source.sandbox),
        ):
            control.setVisible(bool(shown))
        word, tone, icon = columns.ENVIRONMENTS[actions.environment or ApiEnvironment.UNKNOWN]
        self._environment_icon.set_icon(icon, tone)
        styled(self._environment, tone=tone).setText(_(word))
        self._describe(status, actions, chosen)

    def _describe(
        self, status: SubscriptionStatus, actions: SubscriptionActions, chosen: Subscription | None
    ) -> None:
        if remark := remark_on(status, actions, chosen, self._services):
            self._remark.say(*remark)
        else:
            self._remark.hide()
        facts = [chosen.id] if chosen else []
        if status.listed_at:
            facts.append(_("listed {time}").format(time=local_time(status.listed_at, precision="seconds")))
        self._facts.setText(visible("  ·  ".join([*facts, status.origin or ""])))
