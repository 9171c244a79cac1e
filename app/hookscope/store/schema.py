"""Bringing a log up to this version's schema with numbered migrations: all of them, or none."""

import sqlite3
from contextlib import closing
from pathlib import Path

from hookscope.i18n import _
from hookscope.store.errors import LogError

MIGRATIONS = Path(__file__).parent / "migrations"
_APPLICATION_ID = int.from_bytes(b"Hook")


def migrate(db: sqlite3.Connection, path: Path, migrations: Path) -> None:
    """Back the log up once, and run all the migrations that it lacks in one transaction."""
    scripts = sorted(migrations.glob("*.sql"))
    if _version(db, path, len(scripts)) == len(scripts):
        return
    from filelock import FileLock  # Slow to import, and seldom needed.

    with FileLock(path.with_suffix(".upgrade-lock"), mode=0o600):
        found = _version(db, path, len(scripts))
        if found == len(scripts):  # Another process has just done the work.
            return
        if found:
            _back_up(db, path.with_name(f"{path.stem}.v{found}.backup{path.suffix}"))
        else:
            db.execute("PRAGMA auto_vacuum = INCREMENTAL")  # Only an empty file can take this cheaply.
        db.execute("PRAGMA journal_mode = WAL")
        steps = "\n".join(script.read_text("utf-8") for script in scripts[found:])
        try:
            db.executescript(f"""
                BEGIN IMMEDIATE;
                {steps}
                PRAGMA application_id = {_APPLICATION_ID};
                PRAGMA user_version = {len(scripts)};
                COMMIT;
            """)
        finally:
            db.rollback()


def _version(db: sqlite3.Connection, path: Path, latest: int) -> int:
    version, owner, tables = db.execute(
        "SELECT *, (SELECT count(*) FROM sqlite_master) FROM pragma_user_version, pragma_application_id"
    ).fetchone()
    if tables and owner != _APPLICATION_ID:
        raise LogError(_("{path} is not a Hookscope log. Choose another data folder.").format(path=path))
    if version > latest:
        raise LogError(
            _(
                "The log {path} was written by a newer Hookscope (format {found}; this one reads up to "
                "{latest}). Upgrade Hookscope, or choose another data folder."
            ).format(path=path, found=version, latest=latest)
        )
    return int(version)


def _back_up(db: sqlite3.Connection, backup: Path) -> None:
    backup.touch(0o600)
    with closing(sqlite3.connect(backup)) as copy:
        db.backup(copy)
