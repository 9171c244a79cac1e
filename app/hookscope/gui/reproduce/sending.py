"""Starts replays and forwards, and says how they went. They run behind the window, which stays usable."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QObject, Signal

from hookscope.gui.jobs import Job, Lane
from hookscope.gui.reproduce.replay_dialog import Mode, ReplayDialog
from hookscope.gui.widgets.dialogs import ask_before_sending
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.model.progress import Progress
from hookscope.usecases import forwarding, replaying
from hookscope.usecases.handling import Score, Sent
from hookscope.usecases.replaying import Plan, Suggestion
from hookscope.usecases.resigning import Signer


class Sending(QObject):
    answered = Signal()
    """The delivery on show has just been sent at the user's wish."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._opening = Lane(window.session.jobs, self)
        self._last: Plan | None = None
        self._needs_typing = False
        self._forwarding: Job | None = None

    def offer_replay(self, ids: Sequence[int], *, resign: bool = False) -> None:
        self._offer(ids, Mode.RESIGNED if resign else None)

    def offer_edit(self, ids: Sequence[int]) -> None:
        self._offer(ids, Mode.EDITED)

    def replay_again(self, ids: Sequence[int]) -> None:
        """These deliveries, in the way of the last replay. An edit holds only for its own delivery."""
        if self._last is None or self._needs_typing:
            self.offer_replay(ids)
            return
        plan = replace(self._last, ids=sorted(ids))
        if plan.ids != self._last.ids:  # Another source's deliveries must not get the last one's secret.
            plan = replace(plan, edited=None, signer=plan.signer and Signer())
        ask_before_sending(self._window, plan.url, partial(self._replay, plan))

    def forward(self, selected: Sequence[int]) -> None:
        workspace, ids = self._session.workspace, sorted(selected)
        work = partial(forwarding.forward_now, workspace, ids)

        def confirm(urls: set[str]) -> None:
            if urls:
                ask_before_sending(self._window, urls.pop(), partial(confirm, urls))
            elif self._forwarding and not self._forwarding.finished:  # A second click would send them twice.
                self._session.tell(_("Earlier forwards are still being sent. Try again when they are done."))
            else:
                self._forwarding = self._run(work, ids, _("Forwarding"))

        self._opening.run(lambda _progress: set(forwarding.destinations(workspace, ids).values()), confirm)

    def _offer(self, selected: Sequence[int], mode: Mode | None) -> None:
        ids, last = sorted(selected), self._last
        edited = last.edited if last and last.ids == ids else None
        usual = Mode.EDITED if edited else Mode.RESIGNED if last and last.signer else Mode.EXACT

        def open_dialog(suggestion: Suggestion) -> None:
            dialog = ReplayDialog(self._window, ids, suggestion, usual if mode is None else mode, edited)
            dialog.planned.connect(self._replay)
            dialog.open()

        self._opening.run(
            lambda _progress: replaying.suggest(self._session.workspace, ids[0]),
            open_dialog,
            label=_("Preparing the replay"),
        )

    def _replay(self, plan: Plan) -> None:
        self._needs_typing = plan.signer is not None and plan.signer.typed is not None
        self._last = replace(plan, signer=Signer()) if self._needs_typing else plan  # It is not kept.
        self._run(partial(replaying.replay, self._session.workspace, plan), plan.ids, _("Replaying"))

    def _run(self, work: Callable[[Progress], Iterable[Sent]], ids: Sequence[int], label: str) -> Job:
        def send_all(progress: Progress) -> Score:
            score = Score(len(ids))
            for sent in work(progress):
                score.add(sent)
            return score

        def conclude(score: Score) -> None:
            self._session.tell(score.sentence())
            shown = self._window.deliveries.detail.inspection
            if shown and shown.delivery.id in ids:
                self.answered.emit()

        return self._session.jobs.run(send_all, conclude, owner=self, label=label)
