"""The workspaces that were opened lately, listed in the configuration folder."""

import json
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.usecases.files import save_own_file
from hookscope.usecases.workspace import Folders

_FILE = "workspaces.json"
_MAX_KNOWN = 100


def known_folders(folders: Folders) -> list[Folders]:
    """Returns the workspaces that were opened before, the latest first. Some may be gone."""
    try:
        paths = msgspec.convert(json.loads((folders.config / _FILE).read_bytes()), list[str])
    except (OSError, ValueError):
        return []
    return [replace(folders, data=Path(each)) for each in paths]


def remember_workspace(folders: Folders) -> None:
    """Puts a workspace first in the list. A list that cannot be saved does not stop it from opening."""
    paths = dict.fromkeys(str(each.data.resolve()) for each in (folders, *known_folders(folders)))
    with suppress(HookscopeError):
        save_own_file(folders.config / _FILE, json.dumps(list(paths)[:_MAX_KNOWN], indent=2))
