"""The names of the keyring entries that the log refers to, whatever the purpose of their secrets."""

import os
from contextlib import suppress

from hookscope.store.database import Log


def in_use(log: Log) -> list[str]:
    return [entry for (entry,) in log.rows("SELECT DISTINCT entry FROM secrets WHERE storage = 'keyring'")]


def rename(log: Log, old: str, new: str) -> bool:
    """Make the secrets that use one entry use another. Return False if none uses it any more."""
    with log.writing() as db:
        sql = "UPDATE secrets SET entry = ? WHERE entry = ? AND storage = 'keyring'"
        return bool(db.execute(sql, [new, old]).rowcount)


def owners_of_unmarked(log: Log, own_mark: str) -> dict[str, str]:
    """Return the mark of the folder that made each entry from before format 5, or "" where it is unknown.

    The first call decides. A folder made an entry if it already held this log when the entry was made.
    """
    if log.value("SELECT 1 FROM unmarked_entries WHERE owner IS NULL"):
        with log.writing() as db:
            db.execute(
                "UPDATE unmarked_entries SET owner = iif(created_at > ?, ?, '') WHERE owner IS NULL",
                [_here_since(log), own_mark],
            )
    return dict(log.rows("SELECT entry, owner FROM unmarked_entries"))


def _here_since(log: Log) -> float | None:
    """Return when the log came into its folder, by a date that a move keeps and no copy can.

    On Windows that is the file's creation. Elsewhere it is the last change to the lock file that was used to
    create a log of format 4, and that nothing has touched since.
    """
    witness = log.path if os.name == "nt" else log.path.with_suffix(".migration-lock")
    with suppress(FileNotFoundError):
        return witness.stat().st_ctime * 1000
    return None
