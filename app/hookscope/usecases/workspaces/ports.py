"""The port that a workspace remembers, so that two can receive side by side."""

import socket
from collections.abc import Collection

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.receiver.messages import DEFAULT_HOST, DEFAULT_PORT
from hookscope.usecases.files import save_own_file
from hookscope.usecases.preferences import Port, read_preferences
from hookscope.usecases.workspace import Folders
from hookscope.usecases.workspaces.recent import known_folders
from hookscope.vendors.toml_files import convert_table, read_toml
from hookscope.vendors.toml_table import TomlTable

WORKSPACE_FILE = "workspace.toml"
# Below the range from which systems number outgoing connections, any of which could take the port later.
_CANDIDATES = range(DEFAULT_PORT + 1, DEFAULT_PORT + 1000)


class _WorkspaceFile(TomlTable, frozen=True):
    port: Port | None = None


def own_port(folders: Folders) -> int | None:
    """Returns the port that a workspace remembers, if any, and raises if its file is invalid."""
    path = folders.data / WORKSPACE_FILE
    return convert_table(read_toml(path), _WorkspaceFile, path).port if path.exists() else None


def remember_port(folders: Folders, port: int) -> None:
    save_own_file(folders.data / WORKSPACE_FILE, f"port = {port}\n")


def take_free_port(folders: Folders) -> int:
    """Gives a workspace a port that no program is using and no known workspace remembers, and returns it."""
    reserved = {read_preferences(folders)[0].port, *map(readable_port, known_folders(folders))}
    remember_port(folders, port := _free_port(reserved))
    return port


def readable_port(folders: Folders) -> int | None:
    """Returns the port that another workspace remembers. A fault in its file is told when it is opened."""
    try:
        return own_port(folders)
    except (HookscopeError, OSError):
        return None


def _free_port(reserved: Collection[int | None]) -> int:
    for port in _CANDIDATES:
        if port not in reserved:
            try:
                socket.create_server((DEFAULT_HOST, port)).close()
            except OSError:
                continue
            return port
    problem = _("No port from {first} to {last} is free.")
    raise HookscopeError(problem.format(first=_CANDIDATES[0], last=_CANDIDATES[-1]))
