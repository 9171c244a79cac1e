"""Starts replays and forwards, and says how they went. They run behind the window, which stays usable."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from PySide6.QtCore import QObject, Signal

from hookscope.gui.jobs import Job, LatestJob
from hookscope.gui.replay.dialog import ReplayDialog, ReplayMode
from hookscope.gui.widgets.dialogs import ask_before_sending
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.usecases.forwarding.on_request import (
    ForwardPlan,
    forward_now,
    plan_forwards,
    planned_count,
    planned_urls,
)
from hookscope.usecases.replay.replay import ReplayDefaults, ReplayPlan, replay, replay_defaults
from hookscope.usecases.replay.responses import SendResult, SendSummary


class ReplayActions(QObject):
    answered = Signal()
    """The delivery on show has just been sent at the user's wish."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._opening = LatestJob(window.session.jobs, self)
        self._last: ReplayPlan | None = None
        self._forwarding: Job | None = None

    def offer_replay(self, selected: Sequence[int], mode: ReplayMode | None = None) -> None:
        """Opens the replay dialog for the selected deliveries. `mode` defaults to that of the last replay."""
        workspace, ids = self._session.workspace, sorted(selected)

        def open_dialog(suggestion: ReplayDefaults) -> None:
            dialog = ReplayDialog(self._window, ids, suggestion, self._last, mode)
            dialog.planned.connect(self._replay)
            dialog.open()

        self._opening.run(
            lambda _progress: replay_defaults(workspace, ids[0]), open_dialog, label=_("Preparing the replay")
        )

    def replay_again(self, selected: Sequence[int]) -> None:
        if plan := self._last and self._last.for_deliveries(sorted(selected)):
            ask_before_sending(self._window, plan.url, partial(self._replay, plan))
        else:
            self.offer_replay(selected)

    def forward(self, selected: Sequence[int]) -> None:
        workspace, ids = self._session.workspace, sorted(selected)

        def confirm(plan: ForwardPlan, urls: set[str]) -> None:
            if urls:
                ask_before_sending(self._window, urls.pop(), partial(confirm, plan, urls))
            elif self._forwarding and not self._forwarding.finished:  # A second click would send them twice.
                self._session.show_status(
                    _("Earlier forwards are still being sent. Try again when they are done.")
                )
            else:
                self._forwarding = self._run(
                    partial(forward_now, workspace, plan), ids, planned_count(plan), _("Forwarding")
                )

        self._opening.run(
            lambda _progress: plan_forwards(workspace, ids), lambda plan: confirm(plan, planned_urls(plan))
        )

    def _replay(self, plan: ReplayPlan) -> None:
        self._last = plan
        self._run(partial(replay, self._session.workspace, plan), plan.ids, len(plan.ids), _("Replaying"))

    def _run(
        self, work: Callable[[Progress], Iterable[SendResult]], ids: Sequence[int], total: int, label: str
    ) -> Job:
        def send_all(progress: Progress) -> str:
            score = SendSummary(total)
            for sent in work(progress):
                score.add(sent)
            return score.sentence()

        def show_summary(sentence: str) -> None:
            self._session.show_status(sentence)
            shown = self._window.deliveries.detail.inspection
            if shown and shown.delivery.id in ids:
                self.answered.emit()

        return self._session.jobs.run(send_all, show_summary, owner=self, label=label)
