"""The connection of a thread that writes only what can be derived again."""

from hookscope.store.database import Log


def stop_waiting_for_disk(log: Log) -> None:
    """Lets this thread's commits return before they reach the disk.

    A power cut may then undo the last of them. It harms no other commit: each of those syncs the whole file.
    """
    log.rows("PRAGMA synchronous = NORMAL")
    log.rows("PRAGMA wal_autocheckpoint = 4000")
