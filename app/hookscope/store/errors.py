"""SQLite's errors, as sentences that say what to do."""

import sqlite3
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from hookscope.errors import Cancelled, HookscopeError
from hookscope.i18n import N_, _

_DAMAGED = N_(
    "The log {path} is damaged, and has been left as it is. Restore a backup, or move it aside to start anew."
)
_NO_ACCESS = N_("The log {path} cannot be written. Check the permissions of the file and its folder.")
_MESSAGES = {
    sqlite3.SQLITE_BUSY: N_("Another program holds a lock on the log {path}. Close that program."),
    sqlite3.SQLITE_FULL: N_("The disk that holds the log {path} is full. Free some space."),
    sqlite3.SQLITE_IOERR: N_("The log {path} cannot be written. Its disk may be full or failing."),
    sqlite3.SQLITE_READONLY: _NO_ACCESS,
    sqlite3.SQLITE_CANTOPEN: _NO_ACCESS,
    sqlite3.SQLITE_PERM: _NO_ACCESS,
}


class LogError(HookscopeError):
    """The log cannot be read or written."""


class LogBusy(LogError):
    """Another connection is writing."""


class LogDamaged(LogError):
    """The log's file is not as SQLite wrote it."""

    @classmethod
    def marked(cls, path: Path) -> "LogDamaged":
        """Mark the log, so that no process writes to it any more, and return the error to raise."""
        with suppress(OSError):
            damage_mark(path).touch(0o600)
        return cls(_(_DAMAGED).format(path=path))


def damage_mark(path: Path) -> Path:
    """Return the file that lies beside a log from when damage is met until the log passes a check."""
    return path.with_suffix(".damaged")


class Explained(AbstractContextManager[None]):
    """Turns failures of the environment into `LogError`. A mistake in our SQL keeps its traceback.

    It surrounds every statement, and a class is several times quicker to enter than a `contextmanager`.
    """

    def __init__(self, path: Path) -> None:
        self._path = path

    def __enter__(self) -> None:
        pass

    def __exit__(self, _kind: object, error: BaseException | None, _traceback: object) -> None:
        if not isinstance(error, (OSError, sqlite3.Error)):
            return
        path = self._path
        if isinstance(error, OSError):
            problem = _("The log {path} cannot be opened: {reason}.")
            raise LogError(problem.format(path=path, reason=error.strerror)) from error
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        if code == sqlite3.SQLITE_INTERRUPT:
            raise Cancelled from None
        if code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
            raise LogDamaged.marked(path) from error
        if code in _MESSAGES:
            kind = LogBusy if code == sqlite3.SQLITE_BUSY else LogError
            raise kind(_(_MESSAGES[code]).format(path=path)) from error
