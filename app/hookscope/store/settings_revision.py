"""Tells the other processes on a log that its settings have changed."""

from hookscope.store.database import Log


def announce_settings(log: Log) -> None:
    """Make every window and receiver read the settings again. Most changes do that by a trigger."""
    with log.writing() as db:
        db.execute("UPDATE counters SET settings = settings + 1")
