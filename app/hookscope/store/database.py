"""The log's file: its connections and transactions."""

import os
import sqlite3
import threading
import time
import weakref
from array import array
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.store.errors import LogBusy, LogError, explained
from hookscope.store.flag_rules import flag_rules
from hookscope.store.schema import MIGRATIONS, migrate

if TYPE_CHECKING:
    from sqlite_utils import Database

Parameters = Sequence[object] | Mapping[str, object]

_CHUNK = 500
_DECODED_AT_ONCE = 1 << 18
_TIMEOUT = 10
"""Seconds to wait for a lock."""
_SETTINGS = """
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON"""


class _Own:
    """One thread's connection, closed when the thread ends."""

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(
            path, timeout=_TIMEOUT, isolation_level=None, check_same_thread=False
        )
        # A connection refers to itself, so it would stay open until the cycle collector came by.
        weakref.finalize(self, self.connection.close).atexit = False
        self.connection.executescript(_SETTINGS)

    @cached_property
    def db(self) -> "Database":
        from sqlite_utils import Database  # A third of a command's start, and reading needs none of it.

        self.connection.executescript(f"PRAGMA temp_store = MEMORY; {flag_rules()}")
        return Database(self.connection, execute_plugins=False)


class Log:
    """May be shared between threads: each gets a connection of its own."""

    def __init__(self, folder: Path, migrations: Path = MIGRATIONS) -> None:
        self.path = folder / "log.sqlite3"
        self._thread = threading.local()
        with self.explained():
            if not self.path.exists():
                folder.mkdir(0o700, parents=True, exist_ok=True)
                if not any(folder.iterdir()):  # A folder that holds other things is not ours to lock.
                    folder.chmod(0o700)
                self.path.touch(0o600)
            self._file = self.path.stat()
            migrate(self.connection, self.path, migrations)

    @property
    def connection(self) -> sqlite3.Connection:
        return self._own().connection

    @property
    def db(self) -> "Database":
        return self._own().db

    def check_in_place(self) -> None:
        """SQLite goes on writing to a file that has been deleted, and reports success."""
        with suppress(FileNotFoundError):
            if os.path.samestat(self._file, self.path.stat()):
                return
        problem = _("The log {path} has been moved or deleted. Put it back, or start Hookscope again.")
        raise LogError(problem.format(path=self.path))

    def disconnect(self) -> None:
        """Close this thread's connection. The next use opens a new one."""
        if own := self._thread.__dict__.pop("own", None):
            own.connection.close()

    def _own(self) -> _Own:
        own: _Own | None = getattr(self._thread, "own", None)
        if own is None:
            self.check_in_place()
            own = self._thread.own = _Own(self.path)
        return own

    def explained(self) -> AbstractContextManager[None]:
        return explained(self.path)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self.explained():
            return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def records(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        with self.explained():
            cursor = self.connection.execute(sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    @contextmanager
    def writing(self, timeout: float = _TIMEOUT) -> Iterator["Database"]:
        """A transaction, or part of the one that is open. It takes the write lock before it reads."""
        with self.explained():
            db = self.db
            if db.conn.in_transaction:
                yield db
                return
            self._take_lock(db.conn, timeout)
            with db.conn:
                yield db

    def _take_lock(self, connection: sqlite3.Connection, timeout: float) -> None:
        """SQLite waits ever longer between its own tries, and would miss a busy receiver's short gaps."""
        deadline = time.monotonic() + timeout
        connection.execute("PRAGMA busy_timeout = 3")
        try:
            while not connection.in_transaction:
                with suppress(LogBusy) if time.monotonic() < deadline else nullcontext(), self.explained():
                    connection.execute("BEGIN IMMEDIATE")
        finally:
            connection.execute(f"PRAGMA busy_timeout = {_TIMEOUT * 1000}")

    @contextmanager
    def cancellable(self, progress: Progress) -> Iterator[None]:
        """Queries inside end with `Cancelled` as soon as `progress` raises."""
        with self.explained():
            connection = self.connection
        connection.set_progress_handler(lambda: progress(0, 0), 200_000)
        try:
            yield
        finally:
            connection.set_progress_handler(None, 0)


def in_chunks(ids: Sequence[int], progress: Progress = no_progress) -> Iterator[Sequence[int]]:
    """Split a long change into short transactions, with a pause for the receiver to get the lock."""
    for start in range(0, len(ids), _CHUNK):
        progress(start, len(ids))
        if start:
            time.sleep(0.003)
        yield ids[start : start + _CHUNK]


def sql_in(ids: Sequence[int]) -> str:
    """The right side of an SQL `IN`."""
    return f"({','.join(str(int(each)) for each in ids)})"


def select_ids(log: Log, sql: str, parameters: Parameters = ()) -> "array[int]":
    """SQLite joins the ids itself: a million rows fetched one by one would hold up the window's thread."""
    joined: str = log.value(f"SELECT group_concat(id) FROM ({sql})", parameters) or ""
    ids, start = array("q"), 0
    while start < len(joined):
        end = joined.find(",", start + _DECODED_AT_ONCE)
        end = len(joined) if end < 0 else end
        ids.extend(msgspec.json.decode(f"[{joined[start:end]}]"))
        start = end + 1
    return ids
