"""The spool: a small file beside the log, for deliveries that are answered before they are in the log.

A commit to the log writes a page of every index. One to the spool writes a single row, a numbered parcel.
The file exists only while deliveries stream in, or after a crash until it is drained.
"""

import os
import sqlite3
from contextlib import ExitStack, closing
from pathlib import Path

import msgspec

from hookscope.model.delivery import Verification
from hookscope.model.request import Arrival
from hookscope.store.integrity import wal_of
from hookscope.store.locks import file_lock
from hookscope.store.shared_files import remove_file

_OPEN = """
    PRAGMA page_size = 8192; PRAGMA locking_mode = EXCLUSIVE; PRAGMA fullfsync = ON;
    PRAGMA synchronous = FULL; PRAGMA journal_mode = WAL; PRAGMA wal_autocheckpoint = 200;
    PRAGMA secure_delete = OFF; PRAGMA cache_size = -500;
    CREATE TABLE IF NOT EXISTS parcels (number INTEGER PRIMARY KEY, content BLOB NOT NULL)"""
# Overwriting syncs twice as fast as appending, so the -wal is given its whole length at once.
_GROW = "CREATE TABLE padding AS SELECT zeroblob(200 * 8192); DROP TABLE padding"
# Large parcels would fill so short a -wal at once.
_LARGE_PARCEL, _LENGTHEN = 32 << 10, "PRAGMA wal_autocheckpoint = 800"


class Spooled(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """A verified delivery that holds no secret. Its sender got the response of its verification."""

    source: str
    arrival: Arrival
    verification: Verification


class Parcel(msgspec.Struct, frozen=True):
    """Deliveries that went to the disk together. A crash may leave one for a later release to read."""

    spool: str
    """A random name. Each spool numbers its parcels from 1."""
    number: int
    deliveries: list[Spooled]
    searched_for: list[int]
    """The ids of the secrets that they are known not to hold."""


encode_parcel = msgspec.msgpack.Encoder().encode
decode_parcel = msgspec.msgpack.Decoder(Parcel).decode


def spool_path(folder: Path) -> Path:
    return folder / "spool.sqlite3"


def drain_mark(folder: Path) -> Path:
    """Return the file that asks the listener to empty and remove its spool. It goes with that spool."""
    return folder / "spool.drain"


class Spool:
    """A data folder's spool. One process holds it at a time: another that opens it gets `TimeoutError`."""

    def __init__(self, folder: Path) -> None:
        self._path, self.drain_mark = spool_path(folder), drain_mark(folder)
        self._lock = file_lock(self._path.with_suffix(".lock"))
        self._db: sqlite3.Connection
        self._dropped = 0
        self.is_open = False

    def open(self, *, new: bool) -> None:
        """Raise `FileExistsError` or `FileNotFoundError` unless the file is as `new` says."""
        with ExitStack() as on_failure:
            on_failure.enter_context(self._lock.acquire(timeout=0))
            if new:
                remove_file(self.drain_mark)  # It may have come just after the last spool went.
            os.close(os.open(self._path, os.O_RDWR | (os.O_CREAT | os.O_EXCL if new else 0), 0o600))
            if new:
                on_failure.callback(self._remove_files)
            self._db = on_failure.enter_context(closing(sqlite3.connect(self._path, isolation_level=None)))
            self._db.executescript(f"{_OPEN}; {_GROW}" if new else _OPEN)
            on_failure.pop_all()
        self.is_open, self._dropped = True, 0

    def add(self, number: int, content: bytes, logged: int) -> None:
        """Write an encoded parcel to the disk, and drop those up to the number `logged`."""
        if len(content) > _LARGE_PARCEL:
            self._db.execute(_LENGTHEN)
        with self._db as db:
            if logged > self._dropped:
                db.execute("BEGIN")
                db.execute("DELETE FROM parcels WHERE number <= ?", [logged])
            db.execute("INSERT INTO parcels VALUES (?, ?)", [number, content])
        self._dropped = logged

    def parcels(self) -> list[Parcel]:
        rows = self._db.execute("SELECT content FROM parcels ORDER BY number").fetchall()
        return [decode_parcel(content) for (content,) in rows]

    def close(self, *, remove: bool = False) -> None:
        """Let go of it, if it is open. Unless it is removed, its parcels are left to be recovered."""
        if self.is_open:
            self.is_open = False
            try:
                self._db.close()
                if remove:
                    self._remove_files()
            finally:
                self._lock.release()

    def _remove_files(self) -> None:
        for path in (wal_of(self._path), self._path, self.drain_mark):
            remove_file(path)
