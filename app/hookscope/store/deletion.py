"""Deleting deliveries in short steps, so that no copy is left and the room is given back."""

import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress

from hookscope.model.progress import Progress, no_progress
from hookscope.store import backup, closing, search_index, spool_drain
from hookscope.store.database import Log, sql_in
from hookscope.store.errors import LogError
from hookscope.store.flags import settle
from hookscope.store.integrity import SHORT_LOG_BYTES

_ROWS_PER_STEP = 500
_BYTES_PER_STEP = 4 << 20
_PAGES_PER_STEP = 1000
_PAUSE = 0.01
"""Seconds between steps, in which a waiting receiver gets the lock."""
_READER_TIMEOUT = 10


def delete(log: Log, ids: Sequence[int], progress: Progress = no_progress) -> bool:
    """Delete deliveries, and every copy of them in the data folder, even if it is cancelled part of the way.

    Returns False if a reader kept the -wal in use. The copies there go when the log is closed.
    """
    if not ids:
        return True
    try:
        with log.explained():
            closing.rewrite_later(log.path)  # First, so that the erasing is finished after a crash too.
        delete_rows(log, ids, progress)
    finally:
        with log.explained():
            if not log.value("SELECT 1 FROM deliveries WHERE id = ?", [oldest := min(ids)]):
                for each in backup.upgrade_backups_holding(log.path, oldest):
                    backup.remove_backup(each)
            erased = _erase_copies(log)
    return erased


def erase_old_copies(log: Log, ids: Sequence[int]) -> None:
    """After these requests were overwritten, erase what the index, free pages and -wal hold of them."""
    if ids:
        with log.explained():
            closing.rewrite_later(log.path)
            _erase_copies(log)


def _erase_copies(log: Log) -> bool:
    search_index.drop_stale(log)
    _give_room_back(log)
    emptied = _empty_wal(log)
    try:
        spool_drain.drain(log)  # Its free pages keep what has passed through it.
    except LogError:
        return False
    return emptied


def delete_rows(log: Log, ids: Sequence[int], progress: Progress = no_progress) -> None:
    """Delete deliveries, and flag the rest again. This is enough for rows that Hookscope itself made."""
    try:
        for step in _steps(log, sorted(ids), progress):
            with log.writing() as db:
                db.execute(f"DELETE FROM deliveries WHERE id IN {sql_in(step)}")
            time.sleep(_PAUSE)
    finally:
        settle(log)


def _steps(log: Log, ids: Sequence[int], progress: Progress) -> Iterator[list[int]]:
    """Split the ids by rows and by bytes, since every deleted byte is overwritten under the write lock."""
    replies = "SELECT total(length(body)) FROM replies WHERE delivery_id = deliveries.id"
    for start in range(0, len(ids), _ROWS_PER_STEP):
        chunk = sql_in(ids[start : start + _ROWS_PER_STEP])
        step: list[int] = []
        room = _BYTES_PER_STEP
        sizes = log.rows(f"SELECT id, size + ({replies}) FROM deliveries WHERE id IN {chunk} ORDER BY id")
        for done, (delivery_id, size) in enumerate(sizes, start):
            if step and size > room:
                yield step
                step, room = [], _BYTES_PER_STEP
            progress(done, len(ids))
            step.append(delivery_id)
            room -= size
        if step:
            yield step


def _give_room_back(log: Log) -> None:
    """Rewrite a short log now. Cut the free pages off a long one, and leave its rewriting until later."""
    live = "(page_count - freelist_count) * page_size"
    sizes = "pragma_page_count, pragma_freelist_count, pragma_page_size"
    if log.value(f"SELECT {live} FROM {sizes}") <= SHORT_LOG_BYTES:
        with suppress(sqlite3.OperationalError):  # The lock or the disk space may be wanting.
            closing.rewrite(log.connection, log.path)
    if closing.shrinks_in_steps(log.connection):
        while free := log.value("PRAGMA freelist_count"):
            with log.writing() as db:
                # `sqlite3` runs this pragma for one page only.
                for _page in range(min(free, _PAGES_PER_STEP)):
                    db.conn.execute("PRAGMA incremental_vacuum(1)").close()
            time.sleep(_PAUSE)


def _empty_wal(log: Log) -> bool:
    """Try in short turns, since writers wait for as long as a checkpoint waits for a reader."""
    deadline = time.monotonic() + _READER_TIMEOUT
    with log.waiting_at_most(0.05):
        while not (emptied := closing.empty_wal(log.connection)) and time.monotonic() < deadline:
            time.sleep(0.1)
    return emptied
