"""Leaving the log as one whole file, with no more room than it needs."""

import logging
import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from hookscope.errors import Cancelled
from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.store import integrity
from hookscope.store.errors import damage_mark
from hookscope.store.shared_files import remove_file

_CHECKPOINT_TIMEOUT = 0.3
_NOTICEABLE_BYTES = 128 << 20

_rewriting: set[Path] = set()
"""The logs that this process rewrites as it leaves, if that is due. Other commands do not wait for it."""


def leave(path: Path, *, flush: bool, progress: Progress = no_progress) -> None:
    """Tidy the log as a process ends, after it has closed the connections that it can.

    SQLite merges the -wal only when the very last connection closes. A thread that still runs, or two
    processes that end together, would prevent that, so `flush` merges it regardless.
    """
    # What is committed is safe in the -wal, and nobody is left to tell.
    with suppress(sqlite3.Error, OSError, KeyboardInterrupt, SystemExit):
        last = not integrity.wal_of(path).exists()
        if not (last or flush) or damage_mark(path).exists():
            return
        address = f"{path.absolute().as_uri()}?mode=rw"
        with closing(sqlite3.connect(address, _CHECKPOINT_TIMEOUT, isolation_level=None, uri=True)) as db:
            db.execute("PRAGMA fullfsync = ON")
            if last and path in _rewriting and _rewrite_mark(path).exists():
                with suppress(sqlite3.OperationalError, Cancelled):  # The mark stays, for the next time.
                    _rewrite_unless_opened(db, path, progress)
            empty_wal(db)
        integrity.keep_checked(path)


def rewrite_later(path: Path) -> None:
    """Have the log rewritten by this process or by a receiver, whichever is the last to leave."""
    _rewrite_mark(path).touch(0o600)
    rewrite_on_leaving(path)


def rewrite_on_leaving(path: Path) -> None:
    """Let this process carry out a rewrite that is due, if it is the last to leave."""
    _rewriting.add(path)


def leave_early(path: Path, progress: Progress) -> None:
    """Carry out a rewrite that is due now, where it can be watched and cancelled, and not at the exit."""
    rewrite_on_leaving(path)
    try:
        leave(path, flush=False, progress=progress)
    finally:
        _rewriting.discard(path)


def rewrite_is_due(path: Path) -> bool:
    return _rewrite_mark(path).exists()


def postpone_rewrite(path: Path) -> None:
    """Stop a process that is rewriting the log as it leaves, so that this one need not wait for it."""
    with suppress(OSError):
        os.utime(_rewrite_mark(path))


def empty_wal(db: sqlite3.Connection) -> bool:
    """Move all that the -wal holds into the file, and cut it to nothing. Return False if it is in use."""
    db.execute("PRAGMA wal_checkpoint(PASSIVE)")  # This does most of the work, and holds up no writer.
    busy, _frames, _moved = db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()
    return not busy


def shrinks_in_steps(db: sqlite3.Connection) -> bool:
    """Return False for a log that was made before format 5, and has not been rewritten since."""
    return bool(db.execute("SELECT * FROM pragma_auto_vacuum").fetchone()[0])


def rewrite(db: sqlite3.Connection, path: Path) -> None:
    """Build the file anew from its live rows, able to shrink in steps. Other writers wait throughout.

    Nothing else removes the scraps that SQLite leaves in a page when it moves rows to another.
    """
    marked_at = _marked_at(path)
    db.executescript("PRAGMA secure_delete = ON; PRAGMA auto_vacuum = INCREMENTAL; VACUUM")
    if _marked_at(path) == marked_at:
        remove_file(_rewrite_mark(path))


def _rewrite_unless_opened(db: sqlite3.Connection, path: Path, progress: Progress) -> None:
    def should_stop() -> bool:
        progress(0, 0)  # An exception here, Ctrl+C included, also stops SQLite.
        return _marked_at(path) != marked_at

    marked_at = _marked_at(path)
    if path.stat().st_size > _NOTICEABLE_BYTES:
        logging.getLogger(__name__).warning(
            _(
                "Rewriting the log, to clear the last traces of what was deleted. That takes about 20 s for "
                "each gigabyte. Ctrl+C safely leaves it until the window or `hookscope listen` next closes."
            )
        )
    db.set_progress_handler(should_stop, 20_000)
    try:
        rewrite(db, path)
    finally:
        db.set_progress_handler(None, 0)


def _marked_at(path: Path) -> int | None:
    with suppress(FileNotFoundError):
        return _rewrite_mark(path).stat().st_mtime_ns
    return None


def _rewrite_mark(path: Path) -> Path:
    return path.with_suffix(".rewrite")
