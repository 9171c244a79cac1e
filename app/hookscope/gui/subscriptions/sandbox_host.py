"""The window's own sandbox: started by one click, and ended with the window."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject, Signal

from hookscope.errors import Cancelled
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import IconWidget, action, label, tooltip
from hookscope.gui.widgets.layout import panel, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.subscriptions.sandbox import start_sandbox, stop_sandbox

if TYPE_CHECKING:
    from hookscope.sandbox.service import Sandbox


class SandboxHost(QObject):
    changed = Signal()

    def __init__(self, window: MainWindow, show_pane: Callable[[], object]) -> None:
        super().__init__(window)
        self._window, self._session, self._show_pane = window, window.session, show_pane
        self._sandbox: Sandbox | None = None
        self._switching, self._closed = threading.Lock(), False
        self.open_action = action(window, _("Start the sandbox"), self.open, "Ctrl+Shift+B", "test")
        self.stop_action = action(window, _("Stop the sandbox"), self._stop_soon)
        self.badge = panel(
            row(IconWidget("test", Tone.ACCENT), label(_("Sandbox"), "strong", Tone.ACCENT), spacing=4)
        )
        self.badge.setToolTip(tooltip(_("Stand-ins for the vendors are running on this machine.")))
        self.changed.connect(self._show_state)
        window.on_close.append(self._close)
        self._show_state()

    @staticmethod
    def of(window: MainWindow) -> "SandboxHost":
        host = window.findChild(SandboxHost)
        assert host is not None
        return host

    @property
    def running(self) -> bool:
        return self._sandbox is not None

    def ensure_running(self) -> None:
        """Starts the sandbox unless it is running. It blocks, so call it from a job."""
        with self._switching:
            if self._closed:
                raise Cancelled
            self._sandbox = self._sandbox or start_sandbox(self._session.workspace)
        self._session.jobs.post(self.changed.emit)

    def open(self) -> None:
        """Starts the sandbox, and opens the Subscriptions pane on one of its sources."""

        def show(_none: None) -> None:
            self._session.refresh()
            own = [source for source in self._session.overview.sources if source.sandbox]
            if self._window.sidebar.entry.source not in [source.name for source in own]:
                self._window.sidebar.choose(next((each.name for each in own if each.vendor == "notta"), None))
            self._show_pane()

        self._session.jobs.run(lambda _progress: self.ensure_running(), show, label=_("Starting the sandbox"))

    def _stop_soon(self) -> None:
        self._session.jobs.run(lambda _progress: self._stop(), always=self.changed.emit)

    def _close(self) -> None:
        self._closed = True
        self._stop()

    def _stop(self) -> None:
        with self._switching:
            sandbox, self._sandbox = self._sandbox, None
            if sandbox:
                stop_sandbox(self._session.workspace, sandbox)

    def _show_state(self) -> None:
        self.open_action.setEnabled(not self.running)
        self.stop_action.setEnabled(self.running)
        self.badge.setVisible(self.running)
