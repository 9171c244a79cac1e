"""The log's file: its connections and transactions."""

import atexit
import os
import sqlite3
import threading
import time
import weakref
from array import array
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from hookscope.i18n import _
from hookscope.model.progress import Progress, no_progress
from hookscope.model.verdict import PASSING, REJECTED
from hookscope.store import closing, integrity
from hookscope.store.errors import Explained, LogBusy, LogDamaged, LogError, damage_mark
from hookscope.store.private_folder import make_private_folder
from hookscope.store.schema import MIGRATIONS, migrate
from hookscope.store.sql_functions import register_functions

if TYPE_CHECKING:
    from sqlite_utils import Database

Parameters = Sequence[object] | Mapping[str, object]

PASSING_VERDICTS = "(" + ", ".join(f"'{verdict}'" for verdict in sorted(PASSING)) + ")"
"""The passing verdicts, as the right side of an SQL `IN`."""
REJECTED_VERDICTS = "(" + ", ".join(f"'{verdict}'" for verdict in sorted(REJECTED)) + ")"
IN_ARRAY = "IN (SELECT value FROM json_each(?))"
"""SQL to follow a column. Its parameter is a `json_array`."""

_IDS_PER_TRANSACTION = 500
_MAX_STATEMENT_ROWS = 64
_CHARACTERS_PER_DECODE = 1 << 18
_LOCK_TIMEOUT = 10
"""Seconds to wait for a lock."""
_LOCK_TRY = 0.003
_PRAGMAS = """
    PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;
    PRAGMA journal_size_limit = 83886080"""


class _ThreadConnection:
    """One thread's connection, closed when the thread ends."""

    def __init__(self, path: Path) -> None:
        self.connection = sqlite3.connect(
            path, timeout=_LOCK_TIMEOUT, isolation_level=None, check_same_thread=False
        )
        # A connection refers to itself, so it would stay open until the cycle collector came by.
        weakref.finalize(self, self.connection.close).atexit = False
        self.connection.executescript(_PRAGMAS)
        register_functions(self.connection)
        self.lock_timeout: float = _LOCK_TIMEOUT

    def set_lock_timeout(self, seconds: float) -> None:
        if seconds != self.lock_timeout:
            self.connection.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")
            self.lock_timeout = seconds

    @cached_property
    def db(self) -> "Database":
        # This import is a third of a short command's time. So the reads that `log`, `show`, `timeline`,
        # `wait` and the window make, those of settings included, stay on sqlite3.
        from sqlite_utils import Database

        self.connection.execute("PRAGMA temp_store = MEMORY")
        return Database(self.connection, execute_plugins=False)


class Log:
    """The open log file. Threads may share it: each gets a connection of its own."""

    def __init__(self, folder: Path, migrations: Path = MIGRATIONS) -> None:
        self.path = folder / "log.sqlite3"
        self._thread, self._explained = threading.local(), Explained(self.path)
        with self.explained():
            if not self.path.exists():
                make_private_folder(folder)
                self.path.touch(0o600)
            self._file, self._damage_mark = self.path.stat(), damage_mark(self.path)
            closing.postpone_rewrite(self.path)
            integrity.check_as_needed(self.path)
            migrate(self.connection, self.path, migrations)
        _open_logs.add(self)
        _written.setdefault(self.path, False)

    @property
    def connection(self) -> sqlite3.Connection:
        return self._thread_connection().connection

    @property
    def db(self) -> "Database":
        return self._thread_connection().db

    def check_in_place(self) -> None:
        """Raise `LogError` unless the file is the one that was opened, and is not known to be damaged."""
        before, self._file = self._file, self._same_file()
        if self._file.st_size < before.st_size:  # An older copy may have been written over it.
            with self.explained():
                integrity.check_as_needed(self.path, shrunk=True)
        self._refuse_if_damaged()

    def _refuse_if_damaged(self) -> None:
        if os.access(self._damage_mark, os.F_OK):  # `exists` raises and catches an error for each commit.
            raise LogDamaged.marked(self.path)

    def _same_file(self) -> os.stat_result:
        """Raise `LogError` if the file was moved or deleted: SQLite would write on, and report success."""
        with suppress(FileNotFoundError):
            if os.path.samestat(self._file, now := self.path.stat()):
                return now
        problem = _("The log {path} has been moved or deleted. Put it back, or start Hookscope again.")
        raise LogError(problem.format(path=self.path))

    def disconnect(self) -> None:
        """Close this thread's connection. The next use opens a new one."""
        if current := self._thread.__dict__.pop("current", None):
            current.connection.close()

    def _thread_connection(self) -> _ThreadConnection:
        current: _ThreadConnection | None = getattr(self._thread, "current", None)
        if current is None:
            self._same_file()
            current = self._thread.current = _ThreadConnection(self.path)
        return current

    def explained(self) -> AbstractContextManager[None]:
        return self._explained

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self.explained():
            return self.connection.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """Return the first column of the first row, or None."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def records(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        with self.explained():
            cursor = self.connection.execute(sql, parameters)
            names = [column[0] for column in cursor.description]
            return [dict(zip(names, row, strict=True)) for row in cursor]

    @contextmanager
    def writing(self, timeout: float = _LOCK_TIMEOUT) -> Iterator["Database"]:
        """Open a transaction, or join the one that is open. It takes the write lock before it reads."""
        with self.explained():
            db = self.db
            if db.conn.in_transaction:
                yield db
                return
            self._refuse_if_damaged()
            self._take_lock(db.conn, timeout)
            _written[self.path] = True
            with db.conn:
                yield db

    def _take_lock(self, connection: sqlite3.Connection, timeout: float) -> None:
        """Begin a write transaction, trying every few milliseconds until `timeout`.

        SQLite waits ever longer between its own tries, and would miss a busy receiver's short gaps.
        """
        deadline = time.monotonic() + timeout
        with self.waiting_at_most(_LOCK_TRY):
            while not connection.in_transaction:
                try:
                    with self.explained():
                        connection.execute("BEGIN IMMEDIATE")
                except LogBusy:
                    if time.monotonic() >= deadline:
                        raise

    def expect_many_writes(self) -> None:
        """Keep this thread's wait for a lock as short as `writing` makes it, which saves two statements each.

        Its reads need no longer one: in WAL mode, no lock holds up a connection that has read before.
        """
        self._thread_connection().set_lock_timeout(_LOCK_TRY)

    @contextmanager
    def waiting_at_most(self, seconds: float) -> Iterator[None]:
        """Shorten the time for which this thread's statements wait for a lock."""
        thread = self._thread_connection()
        usual = thread.lock_timeout
        thread.set_lock_timeout(seconds)
        try:
            yield
        finally:
            thread.set_lock_timeout(usual)

    def cancellable(self, progress: Progress) -> AbstractContextManager[None]:
        """Make the queries inside end with `Cancelled` as soon as `progress` raises."""
        return self.calling(lambda: progress(0, 0), 200_000)

    @contextmanager
    def calling(self, function: Callable[[], None], steps: int) -> Iterator[None]:
        """Make the statements inside call `function` after every so many of SQLite's steps."""
        with self.explained():
            connection = self.connection
        connection.set_progress_handler(function, steps)
        try:
            yield
        finally:
            connection.set_progress_handler(None, 0)


_open_logs: "weakref.WeakSet[Log]" = weakref.WeakSet()
_written: dict[Path, bool] = {}
"""Each log that this process has opened, and whether it wrote to it."""


@atexit.register
def _leave_logs() -> None:
    for log in list(_open_logs):
        log.disconnect()
    for path, written in list(_written.items()):
        closing.leave(path, flush=written or threading.active_count() > 1)


def in_chunks(ids: Sequence[int], progress: Progress = no_progress) -> Iterator[Sequence[int]]:
    """Split a long change into short transactions, with a pause for the receiver to get the lock."""
    for start in range(0, len(ids), _IDS_PER_TRANSACTION):
        progress(start, len(ids))
        if start:
            time.sleep(0.003)
        yield ids[start : start + _IDS_PER_TRANSACTION]


def sql_in(ids: Sequence[int]) -> str:
    """Format ids as the right side of an SQL `IN`."""
    return f"({','.join(str(int(each)) for each in ids)})"


def json_array(items: Iterable[object]) -> str:
    """Encode items as the one parameter of `json_each(?)`."""
    return msgspec.json.encode(list(items)).decode()


def execute_with_values(
    connection: sqlite3.Connection, sql: str, rows: Sequence[Sequence[object]]
) -> list[Any]:
    """Run `sql` with many rows in place of `{values}`, and return what it selects.

    A statement takes a multiple of eight rows, or the last few, so that few shapes arise and all stay cached.
    """
    selected, start = [], 0
    while remaining := len(rows) - start:
        count = min(_MAX_STATEMENT_ROWS, remaining - remaining % 8 or remaining)
        values = chain.from_iterable(rows[start : start + count])
        statement = _with_placeholders(sql, count, len(rows[0]))
        selected += connection.execute(statement, list(values)).fetchall()
        start += count
    return selected


@cache
def _with_placeholders(sql: str, rows: int, columns: int) -> str:
    return sql.format(values=", ".join([f"({', '.join('?' * columns)})"] * rows))


def select_ids(log: Log, sql: str, parameters: Parameters = ()) -> "array[int]":
    """Return the `id` column of a query as a compact array.

    SQLite joins the ids itself: a million rows fetched one by one would hold up the window's thread.
    """
    joined: str = log.value(f"SELECT group_concat(id) FROM ({sql})", parameters) or ""
    ids, start = array("q"), 0
    while start < len(joined):
        end = joined.find(",", start + _CHARACTERS_PER_DECODE)
        end = len(joined) if end < 0 else end
        ids.extend(msgspec.json.decode(f"[{joined[start:end]}]"))
        start = end + 1
    return ids
