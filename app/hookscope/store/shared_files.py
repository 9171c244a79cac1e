"""Replacing or removing a file that another process may be reading. Windows refuses while it is open."""

import errno
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from hookscope.i18n import _

_PAUSES = (0, 0.01, 0.05, 0.2, 0.75)


def replace_file(new: Path, old: Path) -> None:
    _once_closed(lambda: new.replace(old))


def remove_file(path: Path) -> None:
    _once_closed(lambda: path.unlink(missing_ok=True))


def _once_closed(change: Callable[[], object]) -> None:
    """Makes a change. On Windows it waits up to a second for a reader or a virus scanner to let go."""
    if sys.platform != "win32":
        change()
        return
    for pause in _PAUSES:
        time.sleep(pause)
        with suppress(PermissionError):
            change()
            return
    raise PermissionError(errno.EACCES, _("it is open in another program, or read-only"))
