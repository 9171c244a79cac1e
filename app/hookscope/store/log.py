"""The log's file: its connections and transactions."""

import sqlite3
import threading
import time
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from hookscope.model.progress import Progress, unwatched
from hookscope.store.failures import explained
from hookscope.store.schema import MIGRATIONS, migrate

Parameters = Sequence[object] | Mapping[str, object]

_CHUNK = 500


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
            migrate(self.db, self.path, migrations)

    @property
    def db(self) -> Database:
        db: Database | None = getattr(self._thread, "db", None)
        if db is None:
            connection = sqlite3.connect(self.path, timeout=10, isolation_level=None, check_same_thread=False)
            db = Database(connection, execute_plugins=False)
            weakref.finalize(db, connection.close).atexit = False
            db.executescript("PRAGMA synchronous = FULL; PRAGMA fullfsync = ON; PRAGMA foreign_keys = ON")
            self._thread.db = db
        return db

    def disconnect(self) -> None:
        """Close this thread's connection. The next use opens a new one."""
        if db := self._thread.__dict__.pop("db", None):
            db.close()

    def explained(self) -> AbstractContextManager[None]:
        return explained(self.path)

    def rows(self, sql: str, parameters: Parameters = ()) -> list[Any]:
        with self.explained():
            return self.db.conn.execute(sql, parameters).fetchall()

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first column of the first row, or None."""
        rows = self.rows(sql, parameters)
        return rows[0][0] if rows else None

    def records(self, sql: str, parameters: Sequence[object] = ()) -> list[dict[str, Any]]:
        with self.explained():
            return list(self.db.query(sql, parameters))

    @contextmanager
    def writing(self) -> Iterator[Database]:
        """A transaction, or part of the one that is open. It takes the write lock before it reads."""
        with self.explained():
            db = self.db
            if db.conn.in_transaction:
                yield db
                return
            db.execute("BEGIN IMMEDIATE")
            with db.conn:
                yield db

    @contextmanager
    def cancellable(self, progress: Progress) -> Iterator[None]:
        """Queries inside end with `Cancelled` as soon as `progress` raises."""
        connection = self.db.conn
        connection.set_progress_handler(lambda: progress(0, 0), 200_000)
        try:
            yield
        finally:
            connection.set_progress_handler(None, 0)


def in_chunks(ids: Sequence[int], progress: Progress = unwatched) -> Iterator[Sequence[int]]:
    """Split a long change into short transactions, with a pause for the receiver to get the lock."""
    for start in range(0, len(ids), _CHUNK):
        progress(start, len(ids))
        if start:
            time.sleep(0.003)
        yield ids[start : start + _CHUNK]


def among(ids: Sequence[int]) -> str:
    """The right side of an SQL `IN`."""
    return f"({','.join(str(int(each)) for each in ids)})"
