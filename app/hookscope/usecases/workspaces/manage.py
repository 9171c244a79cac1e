"""Creating a workspace, opening one, and listing those that can be opened."""

from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.usecases.workspace import Folders, Workspace
from hookscope.usecases.workspaces.ports import own_port, take_free_port
from hookscope.usecases.workspaces.recent import known_folders, remember_workspace


def create_workspace(current: Folders, folder: Path) -> Workspace:
    """Makes a workspace with a port of its own, in a folder that is new or empty."""
    folders = _at(current, folder)
    if has_log(folders):
        raise HookscopeError(_("{path} is a workspace already. Open it instead.").format(path=folders.data))
    with suppress(OSError):  # Creating the log says what is wrong with such a path.
        if any(each.name != ".DS_Store" for each in folders.data.iterdir()):
            problem = _("{path} holds other files. Choose a new or empty folder.")
            raise HookscopeError(problem.format(path=folders.data))
    workspace = _opened(folders)
    take_free_port(folders)
    return workspace


def load_workspace(current: Folders, folder: Path) -> Workspace:
    """Opens the log of an existing workspace, and raises if the folder holds none or it cannot be used."""
    folders = _at(current, folder)
    if not (folders.is_default or has_log(folders)):
        problem = _("{path} holds no Hookscope log. Choose a workspace's folder, or make a new workspace.")
        raise HookscopeError(problem.format(path=folders.data))
    own_port(folders)
    return _opened(folders)


def recent_workspaces(current: Folders) -> list[Folders]:
    """Returns the workspaces that still exist, the latest first. The default one is always among them."""
    found = [*filter(has_log, known_folders(current)), _at(current, Folders.default_data())]
    return list(dict.fromkeys(found))


def _at(current: Folders, folder: Path) -> Folders:
    try:
        return replace(current, data=folder.expanduser().resolve())
    except (OSError, RuntimeError, ValueError):
        raise HookscopeError(_("{path} is not the path of a folder.").format(path=folder)) from None


def has_log(folders: Folders) -> bool:
    try:
        return (folders.data / "log.sqlite3").is_file()
    except OSError:
        return False


def _opened(folders: Folders) -> Workspace:
    workspace = Workspace(folders, long_running=True)
    workspace.log.disconnect()  # This thread only checks and migrates the log.
    remember_workspace(folders)
    return workspace
