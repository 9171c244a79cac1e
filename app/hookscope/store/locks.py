"""Locks on files beside the log. The system releases one however its process ends."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from filelock import BaseFileLock


def file_lock(path: Path) -> "BaseFileLock":
    from filelock import FileLock  # Slow to import, and seldom needed.

    return FileLock(path, mode=0o600, thread_local=False)  # One thread may release what another took.


def is_held(path: Path) -> bool:
    try:
        with file_lock(path).acquire(timeout=0):
            return False
    except TimeoutError:
        return True
