"""Noticing that the log is damaged, without reading all of a long one at every start.

Two small files beside the log carry what is known from one process to the next. `log.checked` says that the
log passed a check and that only Hookscope has changed it since. `log.damaged` stops every writer.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.store.errors import Explained, LogDamaged, damage_mark
from hookscope.store.shared_files import remove_file

SHORT_LOG_BYTES = 16 << 20
"""A log of this size is checked, or rewritten, in a fraction of a second."""

_CHECKPOINT_SECONDS = 2
_NEWEST_ROWS = 20_000


def wal_of(path: Path) -> Path:
    return path.with_name(f"{path.name}-wal")


def check_as_needed(path: Path, *, shrunk: bool = False) -> None:
    """Check as much of the log as there is reason to, and mark it if it is damaged.

    Raises `LogDamaged` if a damaged log has a -wal file: closing a connection would merge the two for good.
    """
    lag = _changed_after_wal(path)
    short = path.stat().st_size <= SHORT_LOG_BYTES
    # A long log with an empty -wal is most likely in use, and too costly to check on a doubt.
    if not _is_as_left(path, whole=lag is None and (short or not wal_of(path).exists())):
        remove_file(_checked_mark(path))
    # Where a copy keeps its dates, as on Windows, they cannot show that the file was replaced.
    maybe_replaced = shrunk or (lag is not None and (lag >= 0 or os.name == "nt"))
    try:
        if damage_mark(path).exists() or (short and (maybe_replaced or not is_checked(path))):
            check(path, thorough=True)
        elif lag is not None and lag > _CHECKPOINT_SECONDS:
            check(path)
        elif maybe_replaced:
            _check_newest_rows(path)
    except LogDamaged:
        if lag is None:
            return
        if not _is_sound_alone(path):
            raise
        problem = _(
            "The log {path} is damaged by {wal}, which belongs to another copy of it. If you have restored a "
            "backup, close Hookscope, move that file away, and start again."
        )
        raise LogDamaged(problem.format(path=path, wal=wal_of(path).name)) from None


def check(path: Path, progress: Progress = no_progress, *, thorough: bool = False) -> None:
    """Read every page, and raise `LogDamaged` at a fault. `thorough` also compares indexes with tables."""
    with Explained(path), closing(_read_only(path)) as db:
        if not is_sound(db, progress, thorough=thorough):
            raise LogDamaged.marked(path)
    with suppress(OSError):  # A full disk only costs another check.
        remove_file(damage_mark(path))
        _checked_mark(path).touch(0o600)
        keep_checked(path)


def is_sound(db: sqlite3.Connection, progress: Progress = no_progress, *, thorough: bool = False) -> bool:
    db.set_progress_handler(lambda: progress(0, 0), 200_000)
    findings = db.execute(f"PRAGMA {'integrity' if thorough else 'quick'}_check(1)").fetchall()
    return findings == [("ok",)] and _has_its_requests(db)


def _has_its_requests(db: sqlite3.Connection, newest: int = -1) -> bool:
    """Return whether the deliveries, or the newest of them, are those whose requests are stored.

    An older copy and a newer -wal can add up to a file that is well formed, yet lacks rows.
    """
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'requests'").fetchall():
        return True  # It is new, or not a log at all.
    ids = f"(SELECT total(id) FROM (SELECT id FROM {{}} ORDER BY id DESC LIMIT {newest}))"
    return bool(db.execute(f"SELECT {ids.format('deliveries')} = {ids.format('requests')}").fetchone()[0])


def is_checked(path: Path) -> bool:
    return _checked_mark(path).exists()


def keep_checked(path: Path) -> None:
    """Note the state in which a checked log is left, so that a change by another program shows."""
    if is_checked(path) and not _is_as_left(path, whole=True):
        _checked_mark(path).write_text(" ".join(_fingerprint(path)))


def _checked_mark(path: Path) -> Path:
    return path.with_suffix(".checked")


def _fingerprint(path: Path) -> list[str]:
    file = path.stat()
    return [str(file.st_ino), str(file.st_size), str(file.st_mtime_ns)]


def _is_as_left(path: Path, *, whole: bool) -> bool:
    """Compare the file with its note. Unless it is `whole` it may be in use, so only its identity counts."""
    compared = slice(None if whole else 1)
    with suppress(FileNotFoundError, PermissionError):  # Windows refuses a file that is being removed.
        return (
            _checked_mark(path).read_text(errors="replace").split()[compared] == _fingerprint(path)[compared]
        )
    return False


def _changed_after_wal(path: Path) -> float | None:
    """Return how many seconds after its -wal the file last changed, or None if the -wal holds nothing.

    SQLite changes the file only in a checkpoint, straight after a commit. A later change was a restore.
    """
    with suppress(FileNotFoundError):
        if (wal := wal_of(path).stat()).st_size:
            file = path.stat()
            return max(file.st_ctime, file.st_mtime) - wal.st_mtime
    return None


def _check_newest_rows(path: Path) -> None:
    """Check the rows whose pages would be missing between an older copy and a newer -wal."""
    with Explained(path), closing(_read_only(path)) as db:
        if not _has_its_requests(db, _NEWEST_ROWS):
            raise LogDamaged.marked(path)


def _is_sound_alone(path: Path) -> bool:
    with suppress(sqlite3.DatabaseError), closing(_read_only(path, "&immutable=1")) as db:
        return is_sound(db)
    return False


def _read_only(path: Path, options: str = "") -> sqlite3.Connection:
    """Open a connection that leaves both files as they are, even when it is the last to close."""
    return sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro{options}", uri=True)
