"""Keeps the destinations' statuses up to date for every part of the window that shows them."""

from PySide6.QtCore import QObject, QTimer, Signal

from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.usecases.forwarding.status import DestinationStatus, count_failed, destination_statuses

_COOLDOWN_MS = 150


class HandlerMonitor(QObject):
    """Reads the statuses a few times a second while the log changes."""

    changed = Signal()
    """The log has been read again. Any forward may have changed, even if `statuses` has not."""

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.statuses: list[DestinationStatus] = []
        self.failed = 0
        """The number of deliveries with a failed forward."""
        self._session, self._latest_job = session, LatestJob(session.jobs, self)
        self._cooldown = QTimer(self, singleShot=True, interval=_COOLDOWN_MS)
        self._cooldown.timeout.connect(self._load)
        self._seen = session.overview.counters
        session.changed.connect(self._on_change)
        self._load()

    def status_of(self, destination_id: int) -> DestinationStatus | None:
        return next((each for each in self.statuses if each.destination.id == destination_id), None)

    def _on_change(self) -> None:
        counters, seen = self._session.overview.counters, self._seen
        edited = (counters.settings, counters.replies) != (seen.settings, seen.replies)
        if (edited or (self.statuses and counters != seen)) and not self._cooldown.isActive():
            self._cooldown.start()

    def _load(self) -> None:
        if self._latest_job.busy:
            self._cooldown.start()
            return
        workspace, self._seen = self._session.workspace, self._session.overview.counters
        self._latest_job.run(
            lambda _progress: (destination_statuses(workspace), count_failed(workspace)),
            self._take,
            failed=lambda _error: None,  # The session's own banner says when the log cannot be read.
        )

    def _take(self, found: tuple[list[DestinationStatus], int]) -> None:
        self.statuses, self.failed = found
        self.changed.emit()
