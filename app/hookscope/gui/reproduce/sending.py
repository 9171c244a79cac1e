"""Starts replays and forwards, and says how they went. They run behind the window, which stays usable.

The dialog and the use cases are imported on first use, so that the window starts fast.
"""

from collections.abc import Callable, Iterable, Sequence
from enum import IntEnum
from functools import partial
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from hookscope.gui.jobs import Job, Lane
from hookscope.gui.widgets.dialogs import ask_before_sending
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.model.progress import Progress
from hookscope.usecases.handling import Score, Sent

if TYPE_CHECKING:
    from hookscope.usecases.replaying import Plan, Suggestion


class Mode(IntEnum):
    EXACT = 0
    RESIGNED = 1
    EDITED = 2


class Sending(QObject):
    answered = Signal()
    """The delivery on show has just been sent at the user's wish."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._opening = Lane(window.session.jobs, self)
        self._last: Plan | None = None
        self._forwarding: Job | None = None

    def offer_replay(self, selected: Sequence[int], mode: Mode | None = None) -> None:
        """Without a `mode`, that of the last replay."""
        from hookscope.gui.reproduce.replay_dialog import ReplayDialog
        from hookscope.usecases.replaying import suggest

        workspace, ids = self._session.workspace, sorted(selected)

        def open_dialog(suggestion: "Suggestion") -> None:
            dialog = ReplayDialog(self._window, ids, suggestion, self._last, mode)
            dialog.planned.connect(self._replay)
            dialog.open()

        self._opening.run(
            lambda _progress: suggest(workspace, ids[0]), open_dialog, label=_("Preparing the replay")
        )

    def replay_again(self, selected: Sequence[int]) -> None:
        if plan := self._last and self._last.again_for(sorted(selected)):
            ask_before_sending(self._window, plan.url, partial(self._replay, plan))
        else:
            self.offer_replay(selected)

    def forward(self, selected: Sequence[int]) -> None:
        from hookscope.usecases import forwarding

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

    def _replay(self, plan: "Plan") -> None:
        from hookscope.usecases.replaying import replay

        self._last = plan
        self._run(partial(replay, self._session.workspace, plan), plan.ids, _("Replaying"))

    def _run(self, work: Callable[[Progress], Iterable[Sent]], ids: Sequence[int], label: str) -> Job:
        def send_all(progress: Progress) -> str:
            score = Score(len(ids))
            for sent in work(progress):
                score.add(sent)
            return score.sentence()

        def conclude(sentence: str) -> None:
            self._session.tell(sentence)
            shown = self._window.deliveries.detail.inspection
            if shown and shown.delivery.id in ids:
                self.answered.emit()

        return self._session.jobs.run(send_all, conclude, owner=self, label=label)
