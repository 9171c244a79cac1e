"""Whole copies of the log: those that the user asks for, and those that an upgrade leaves beside it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from hookscope.model.progress import Progress, no_progress
from hookscope.store import integrity
from hookscope.store.errors import LogDamaged

_PAGES_PER_STEP = 2000


def copy_log(db: sqlite3.Connection, target: Path, progress: Progress = no_progress) -> None:
    """Copy the log as it is at this moment into an empty file. Writers carry on meanwhile."""
    db.execute("BEGIN")
    try:
        # A read fixes the moment, or each commit would restart the copy.
        db.execute("SELECT 1 FROM sqlite_master").fetchall()
        with closing(sqlite3.connect(target)) as copy:
            db.backup(copy, pages=_PAGES_PER_STEP, progress=lambda _, left, all_: progress(all_ - left, all_))
    finally:
        db.rollback()


def checked_count(path: Path, copy: Path, progress: Progress) -> int:
    """Return the number of deliveries in a copy of the log at `path`, and raise if the copy is damaged."""
    with closing(sqlite3.connect(copy)) as db:
        if not integrity.is_sound(db, progress):
            raise LogDamaged.marked(path)
        return int(db.execute("SELECT count(*) FROM deliveries").fetchone()[0])


def back_up_for_upgrade(db: sqlite3.Connection, path: Path, version: int) -> None:
    backup = path.with_name(f"{path.stem}.v{version}.backup{path.suffix}")
    remove_backup(backup)
    backup.touch(0o600)
    try:
        copy_log(db, backup)
    except BaseException:
        remove_backup(backup)
        raise


def upgrade_backups_holding(path: Path, delivery_id: int) -> list[Path]:
    """Return the backups that upgrades made after this delivery arrived."""
    backups = sorted(path.parent.glob(f"{path.stem}.v[0-9]*.backup{path.suffix}"))
    return [backup for backup in backups if _may_hold(backup, delivery_id)]


def remove_backup(backup: Path) -> None:
    for ending in ("", "-wal", "-shm", "-journal"):
        backup.with_name(backup.name + ending).unlink(missing_ok=True)


def _may_hold(backup: Path, delivery_id: int) -> bool:
    address = f"{backup.absolute().as_uri()}?immutable=1"
    with suppress(sqlite3.DatabaseError), closing(sqlite3.connect(address, uri=True)) as db:
        return bool(db.execute("SELECT max(id) >= ? FROM deliveries", [delivery_id]).fetchone()[0])
    return True
