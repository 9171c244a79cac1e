"""The banner that counts failed forwards, and offers to send them again."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer

from hookscope.gui.jobs import LatestJob
from hookscope.gui.replay.actions import ReplayActions
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.notices import NoticeActions
from hookscope.gui.window import MainWindow
from hookscope.i18n import _, ngettext
from hookscope.text import format_count
from hookscope.usecases.replay.responses import failed_forwards

_TOPIC = "forwards"
_COOLDOWN_MS = 250


class FailedForwards(QObject):
    def __init__(self, window: MainWindow, sending: ReplayActions) -> None:
        super().__init__(window)
        self._window, self._session, self._sending = window, window.session, sending
        self._latest_job = LatestJob(self._session.jobs, self)
        self._seen = self._session.overview.counters
        self._failed: Sequence[int] = []
        self._dismissed = 0
        """The newest failure that the user has seen and put aside."""
        self._count = 0
        self._cooldown = QTimer(self, singleShot=True, interval=_COOLDOWN_MS)
        self._cooldown.timeout.connect(self._reload)
        self._session.changed.connect(self._on_change)
        self._cooldown.start()

    def _on_change(self) -> None:
        counters, seen = self._session.overview.counters, self._seen
        moved = (counters.replies, counters.settings, counters.edits) != (
            seen.replies,
            seen.settings,
            seen.edits,
        )
        if moved and not self._cooldown.isActive():
            self._cooldown.start()

    def _reload(self) -> None:
        self._seen = self._session.overview.counters
        workspace = self._session.workspace
        # The session's own banner says when the log cannot be read.
        self._latest_job.run(
            lambda _progress: failed_forwards(workspace), self._show, failed=lambda _error: None
        )

    def _show(self, failed: Sequence[int]) -> None:
        self._failed = failed
        if not failed or failed[-1] <= self._dismissed:
            self._window.banners.drop(_TOPIC)
            self._count = 0
        elif len(failed) != self._count:  # New buttons under the pointer would swallow a click.
            self._count = len(failed)
            text = ngettext(
                "{count} forward failed: the handler refused it, or did not answer.",
                "{count} forwards failed: the handler refused them, or did not answer.",
                len(failed),
            )
            buttons: NoticeActions = [
                (_("Show"), partial(self._window.show_only, "is:forward_failed")),
                (_("Send again"), lambda: self._sending.forward(self._failed)),
                (_("Dismiss"), self._dismiss),
            ]
            self._window.banners.say(
                _TOPIC, text.format(count=format_count(len(failed))), Tone.WARNING, buttons
            )

    def _dismiss(self) -> None:
        self._dismissed = self._failed[-1]
        self._show(self._failed)
