"""A workspace that ends with its process."""

import atexit
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.usecases.workspace import Folders, Workspace


def throwaway_workspace(folders: Folders) -> Workspace:
    """Returns a workspace with these settings, and a data folder that is removed at the exit.

    Only then have the other threads closed their connections, and Windows removes no file that is open.
    """
    data = Path(tempfile.mkdtemp(prefix="hookscope-demo-"))
    workspace = Workspace(replace(folders, data=data), long_running=True, temporary=True)
    atexit.register(_remove, workspace)
    return workspace


def _remove(workspace: Workspace) -> None:
    with suppress(HookscopeError):
        workspace.disconnect()
    shutil.rmtree(workspace.folders.data, ignore_errors=True)
