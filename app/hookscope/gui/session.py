"""What every pane shares: the workspace, the receiver, background jobs, and signals when the log changes."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject, QSettings, QTimer, QUrl, Signal
from PySide6.QtGui import QDesktopServices, QGuiApplication

from hookscope.errors import HookscopeError
from hookscope.gui.jobs import Jobs, LatestJob
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.receiver.messages import Listening, Report, Stopped, StorageStatus
from hookscope.usecases.deliveries.overview import Overview, overview
from hookscope.usecases.files import make_folder, save_file
from hookscope.usecases.preferences import Preferences
from hookscope.usecases.receiver.supervisor import Supervisor
from hookscope.usecases.workspace import Workspace

_POLL_MS = 40
_FLOOD_ROWS = 50
_FLOOD_POLL_MS = 120  # Nobody can read rows that pass this fast, and the receiver needs the processor.


class Session(QObject):
    """Holds the state of one window, and polls the log for changes."""

    changed = Signal()
    """`overview` is new: deliveries, sources or secrets have changed, in this process or another."""
    settings_changed = Signal()
    """Sources or secrets have changed. It comes just before `changed`."""
    receiver_changed = Signal()
    status_message = Signal(str)

    def __init__(self, workspace: Workspace, preferences: Preferences, host: str, port: int) -> None:
        super().__init__()
        self.workspace, self.preferences, self.host, self.port = workspace, preferences, host, port
        self.jobs = Jobs(self)
        self.layout = QSettings(
            str(workspace.folders.config / "window.ini"), QSettings.Format.IniFormat, self
        )
        self.supervisor = Supervisor(
            workspace, lambda report: self.jobs.post(lambda: self._on_receiver_report(report))
        )
        self.receiver: Listening | Stopped | None = None
        """None while it starts."""
        self.storage_error: str | None = None
        """Why the log cannot be written or read."""
        self.overview = overview(workspace)
        self._unreadable = False
        self._polls = LatestJob(self.jobs, self)
        self._timer = QTimer(self, interval=_POLL_MS)
        self._timer.timeout.connect(self._poll)
        self._timer.start()

    @property
    def url(self) -> str | None:
        """Returns the URL of this log's receiver, whether it is this window's or another instance's."""
        listening = self.receiver.other if isinstance(self.receiver, Stopped) else self.receiver
        return listening.url if listening else None

    def require_url(self) -> str:
        if self.url is None:
            raise HookscopeError(_("The receiver is not running. Start it, and try again."))
        return self.url

    def start_receiver(self, port: int | None = None) -> None:
        self.port = self.port if port is None else port
        self.receiver = self.storage_error = None
        self.supervisor.start(self.host, self.port)
        self.receiver_changed.emit()

    def show_status(self, text: str) -> None:
        """Shows a message in the status bar for a few seconds."""
        self.status_message.emit(text)

    def copy(self, text: str) -> None:
        QGuiApplication.clipboard().setText(text)
        self.show_status(_("Copied."))

    def save(self, path: Path, content: bytes) -> None:
        self.write(path, lambda _progress: save_file(path, [content]))

    def write(self, path: Path, work: Callable[[Progress], object], label: str | None = None) -> None:
        """Runs work that writes a file in the background, and then says that it is saved."""
        saved = _("Saved {path}.").format(path=path)
        self.jobs.run(work, lambda _none: self.show_status(saved), label=label)

    def open_folder(self, folder: Path) -> None:
        """Opens a folder in the system's file manager, and creates it first if need be."""
        self.show_status(str(folder))
        url = QUrl.fromLocalFile(folder)
        self.jobs.run(lambda _progress: make_folder(folder), lambda _none: QDesktopServices.openUrl(url))

    def refresh(self) -> None:
        """Updates `overview` at once, for callers that cannot wait for the next poll."""
        self._polls.cancel()
        self._set_overview(overview(self.workspace, self.overview))

    def close(self, *, wait: bool = True) -> None:
        """Stops the polling, the jobs and the receiver. `wait` waits for the receiver's process to end."""
        self._timer.stop()
        self.jobs.close()
        self.supervisor.stop(wait=wait)
        self.layout.sync()

    def _poll(self) -> None:
        if not self._polls.busy:
            known = self.overview
            self._polls.run(
                lambda _progress: overview(self.workspace, known),
                self._set_overview,
                failed=self._on_read_error,
            )

    def _set_overview(self, latest: Overview) -> None:
        if self._unreadable:
            self._unreadable = False
            self._on_receiver_report(StorageStatus(None))
        before, self.overview = self.overview, latest
        flooded = latest.counters.newest_id - before.counters.newest_id > _FLOOD_ROWS
        self._timer.setInterval(_FLOOD_POLL_MS if flooded else _POLL_MS)
        if latest.counters.settings != before.counters.settings:
            self.settings_changed.emit()
        if latest is not before:
            self.changed.emit()

    def _on_read_error(self, error: HookscopeError) -> None:
        if not self._unreadable:
            self._unreadable = True
            self._on_receiver_report(StorageStatus(str(error)))

    def _on_receiver_report(self, report: Report) -> None:
        if isinstance(report, StorageStatus):
            self.storage_error = report.message
        else:
            self.receiver = report
        if isinstance(report, Listening):
            self.port = report.port  # A restart keeps the port that tunnels and handlers know.
        self.receiver_changed.emit()
