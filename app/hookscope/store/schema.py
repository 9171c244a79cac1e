"""Bringing a log up to this version's schema with numbered migrations: all of them, or none."""

import sqlite3
from pathlib import Path

from hookscope.i18n import _
from hookscope.store.backup import back_up_for_upgrade
from hookscope.store.errors import LogDamaged, LogError, damage_mark
from hookscope.store.locks import file_lock

MIGRATIONS = Path(__file__).parent / "migrations"
_APPLICATION_ID = int.from_bytes(b"Hook")


def migrate(db: sqlite3.Connection, path: Path, migrations: Path) -> None:
    """Back the log up once, and run all the migrations that it lacks in one transaction."""
    scripts = sorted(migrations.glob("*.sql"))
    if _version(db, path, len(scripts)) == len(scripts):
        db.execute("PRAGMA journal_mode = WAL")  # A copy that another tool made may have lost it.
        return
    with file_lock(path.with_suffix(".upgrade-lock")):
        found = _version(db, path, len(scripts))
        if found == len(scripts):  # Another process has just done the work.
            return
        if damage_mark(path).exists():
            raise LogDamaged.marked(path)
        if found:
            back_up_for_upgrade(db, path, found)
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
