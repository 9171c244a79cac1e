"""The File menu's entries that create a workspace, open one, and list the recent ones."""

from functools import partial
from pathlib import Path

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu

from hookscope.errors import HookscopeError
from hookscope.gui.widgets.controls import action, button, check_box, field
from hookscope.gui.widgets.dialogs import Dialog, choose_folder
from hookscope.gui.widgets.layout import row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.file_names import is_file_name
from hookscope.usecases.workspace import Folders
from hookscope.usecases.workspaces.manage import create_workspace, load_workspace, recent_workspaces

_MAX_RECENT = 10


def workspace_actions(window: MainWindow) -> list[QAction]:
    def choose(beside: bool) -> None:
        choose_folder(window, partial(_open, window, beside=beside), _usual_parent(window))

    new = action(window, _("New workspace…"), lambda: NewWorkspaceDialog(window).open(), "Ctrl+Shift+N")
    return [
        new,
        action(window, _("Open a workspace…"), partial(choose, False)),
        action(window, _("Open a workspace in a new window…"), partial(choose, True)),
        _RecentMenu(window).menuAction(),
    ]


class NewWorkspaceDialog(Dialog):
    def __init__(self, window: MainWindow) -> None:
        words = _("A workspace has its own deliveries, sources, secrets and port. Use one for each customer.")
        super().__init__(window, _("New workspace"), words, _("Create"))
        self._window = window
        self._name, self._place = field(_("Name")), field(_("Create it in"), str(_usual_parent(window)))
        self._beside = check_box(_("Open it in a new window, and keep this one receiving"))
        self.add_row(_("Name"), self._name)
        self.add_row(_("Create it in"), row((self._place, 1), button(_("Choose…"), self._choose_place)))
        self.body.addWidget(self._beside)
        self._name.setFocus()

    def submit(self) -> None:
        window, beside = self._window, self._beside.isChecked()
        name, place = self._name.text().strip(), self._place.text().strip()
        if not is_file_name(name):
            self.show_error(HookscopeError(_("Give a name that a folder can have, such as Acme staging.")))
        elif not (place.startswith("~") or Path(place).is_absolute()):
            self.show_error(HookscopeError(_("Choose the folder to create it in.")))
        else:
            self.run_and_close(
                window.session.jobs,
                lambda _progress: create_workspace(window.session.workspace.folders, Path(place, name)),
                lambda workspace: window.workspace_chosen.emit(workspace, beside),
            )

    def _choose_place(self) -> None:
        choose_folder(self, lambda path: self._place.setText(str(path)), Path(self._place.text()))


class _RecentMenu(QMenu):
    """Lists the other workspaces. They are looked for in the background, since a drive may be asleep."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(_("Recent workspaces"), window.file_menu)
        self._window, self._listed = window, list[Folders]()
        self.setEnabled(False)
        window.file_menu.aboutToShow.connect(self._reload)

    def _reload(self) -> None:
        session = self._window.session
        here = session.workspace.folders

        def others(_progress: object) -> list[Folders]:
            return [each for each in recent_workspaces(here) if each.data != here.data.resolve()]

        session.jobs.run(others, self._fill, owner=self)

    def _fill(self, found: list[Folders]) -> None:
        if found == self._listed:
            return
        self._listed = found
        self.clear()
        for each in [each for place, each in enumerate(found) if place < _MAX_RECENT or each.is_default]:
            text = each.name if each.is_default else f"{each.name}  ({each.data.parent})"
            self.addAction(
                action(self, visible(text).replace("&", "&&"), partial(_open, self._window, each.data))
            )
        self.setEnabled(bool(found))


def _open(window: MainWindow, folder: Path, beside: bool = False) -> None:
    session = window.session
    session.jobs.run(
        lambda _progress: load_workspace(session.workspace.folders, folder),
        lambda workspace: window.workspace_chosen.emit(workspace, beside),
        label=_("Opening the workspace"),
    )


def _usual_parent(window: MainWindow) -> Path:
    """Returns where workspaces are likely to be kept. It is not Documents, which is often synchronised."""
    workspace = window.session.workspace
    own = not (workspace.temporary or workspace.folders.is_default)
    return workspace.folders.data.parent if own else Path.home() / "Hookscope"
