"""How long this thread's commits let the `-wal` file grow, before they copy it into the log."""

from hookscope.store.database import Log


def checkpoint_often(log: Log) -> None:
    """Suits small commits: a short file is soon reused, and overwriting syncs twice as fast as appending."""
    log.rows("PRAGMA wal_autocheckpoint = 1000")


def checkpoint_seldom(log: Log) -> None:
    """Suits a flood, which changes the same pages again and again, and any thread that writes beside it."""
    log.rows("PRAGMA wal_autocheckpoint = 20000")
