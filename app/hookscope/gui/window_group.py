"""The open windows, one for each workspace, and the switch from one workspace to another."""

import threading
from functools import partial

from hookscope.errors import HookscopeError
from hookscope.gui.features import build_first_screen, build_window
from hookscope.gui.session import Session
from hookscope.gui.startup import Startup
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.dialogs import show_failure
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.receiver.messages import Stopped, StopReason
from hookscope.usecases.preferences import read_preferences
from hookscope.usecases.receiver.supervisor import Supervisor
from hookscope.usecases.workspace import Workspace
from hookscope.usecases.workspaces.ports import own_port
from hookscope.usecases.workspaces.recent import remember_workspace

_CASCADE = 32


class WindowGroup:
    """Opens windows, and releases the log of each one that closes while others stay open."""

    def __init__(self, host: str) -> None:
        self._host = host
        self.windows: list[MainWindow] = []
        self._ending: list[Supervisor] = []

    def open(self, workspace: Workspace, port: int | None = None) -> MainWindow:
        """Shows a workspace, and starts its receiver on `port`, its own port or the preferred one."""
        while self._ending:  # A closed window's receiver may still hold this log, or its port.
            self._ending.pop().stop()
        preferences, problem = read_preferences(workspace.folders)
        wanted = (own_port(workspace.folders) or preferences.port) if port is None else port
        session = Session(workspace, preferences, self._host, wanted)
        if not workspace.temporary:
            session.jobs.run(lambda _progress: remember_workspace(workspace.folders))
        elif port is None:
            session.receiver_changed.connect(lambda: _take_any_port(session))
        first = not self.windows
        window = build_first_screen(session) if first else build_window(session)
        if problem:
            dismiss = _("Dismiss"), partial(window.banners.drop, "preferences")
            window.banners.say("preferences", problem, Tone.WARNING, [dismiss])
        self.add(window)
        window.show()
        if first:
            Startup(window)
        else:
            session.start_receiver()
        return window

    def add(self, window: MainWindow) -> None:
        self.windows.append(window)
        window.workspace_chosen.connect(partial(self._go_to, window))
        window.closed.connect(partial(self._release, window))

    def _go_to(self, window: MainWindow, workspace: Workspace, beside: bool) -> None:
        for each in self.windows:
            if each.session.workspace.folders.data.resolve() == workspace.folders.data:
                each.session.show_status(_("This workspace is open already."))
                each.raise_()
                each.activateWindow()
                return
        if not beside:
            window.close_for(partial(self._open_from, window, workspace))
        elif self._open_from(window, workspace) and not self.windows[-1].isMaximized():
            self.windows[-1].move(window.x() + _CASCADE, window.y())

    def _open_from(self, window: MainWindow, workspace: Workspace) -> bool:
        try:
            self.open(workspace)
        except HookscopeError as error:
            show_failure(window, error)
            return False
        return True

    def _release(self, window: MainWindow) -> None:
        """Deletes a closed window, and then closes its log. The last one ends with the process."""
        if window in self.windows and len(self.windows) > 1:
            self.windows.remove(window)
            self._ending.append(window.session.supervisor)
            window.session.setParent(window)
            window.destroyed.connect(partial(_close_log, window.session))
            window.deleteLater()


def _close_log(session: Session, *_window: object) -> None:
    workspace, jobs, supervisor = session.workspace, session.jobs, session.supervisor

    def close() -> None:
        supervisor.stop()
        jobs.close(wait=True)  # Each of their threads holds a connection.
        workspace.close()

    workspace.disconnect()
    threading.Thread(target=close, name="closing").start()


def _take_any_port(session: Session) -> None:
    """Moves the demo to a free port if the usual one is taken."""
    if isinstance(session.receiver, Stopped) and session.receiver.reason is StopReason.PORT and session.port:
        session.start_receiver(0)
