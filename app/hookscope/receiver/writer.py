"""Verifies batches of arrivals and writes them to the log."""

import logging
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress

from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.reply_rule import ReplyRule
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.batch import Batch
from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import StorageStatus
from hookscope.receiver.routes import RouteTable
from hookscope.store import counts as count_store
from hookscope.store import deliveries
from hookscope.store.database import Log
from hookscope.store.errors import LogError

_LARGE_BATCH = 256 << 10
_MAX_LARGE_BYTES = 4 << 20
_TUNING = "PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000"


class Writer:
    """Commits each batch in one transaction, and reports when writing fails or recovers."""

    def __init__(
        self, log: Log, routes: RouteTable, limits: Limits, report: Callable[[StorageStatus], None]
    ) -> None:
        self.rules: Mapping[str, ReplyRule] = {}
        self._log, self._routes, self._limits, self._report = log, routes, limits, report
        self._tuned: sqlite3.Connection | None = None
        self._status = StorageStatus(None)
        self._large_bytes = 0

    def prepare(self) -> None:
        """Checks that the log is in place, tunes a new connection, and refreshes the routes."""
        with self._log.explained():
            self._log.check_in_place()
            if (connection := self._log.db.conn) is not self._tuned:
                self._tuned = connection.executescript(_TUNING).connection
            self._routes.refresh()

    def write(self, arrivals: list[Arrival]) -> list[Response]:
        """Logs the arrivals and returns their responses. If that fails, each sender is told to try again."""
        try:
            responses, status = self._write(arrivals), StorageStatus(None)
        except Exception as error:
            responses, status = [Response(TRY_AGAIN)] * len(arrivals), self._handle_failure(error)
        if status != self._status:
            self._status = status
            with suppress(OSError):  # It may go to a file on the very disk that is full.
                self._report(status)
        self._release_memory(sum(len(arrival.request.body) for arrival in arrivals))
        return responses

    def _release_memory(self, written: int) -> None:
        """Reconnects after large writes, since cached statements keep copies of the last bodies."""
        if written > _LARGE_BATCH:
            self._large_bytes += written
            if self._large_bytes > _MAX_LARGE_BYTES:
                self._large_bytes = 0
                self._log.disconnect()

    def _write(self, arrivals: list[Arrival]) -> list[Response]:
        """Verifies and commits a batch. It takes the write lock last, so that other writers get a turn."""
        while True:
            self.prepare()
            batch = Batch(self._log, self._routes, self._limits, self.rules)
            responses = list(map(batch.add, arrivals))
            with self._log.writing(self._lock_timeout(arrivals[0])) as db:
                if self._routes.is_current():
                    deliveries.append_all(db.conn, batch.rows)
                    if batch.refused:
                        count_store.count_refusals(self._log, batch.refused)
                    return responses
            self._routes.invalidate()  # The batch is verified again, so that none is logged by old settings.

    def _lock_timeout(self, oldest: Arrival) -> float:
        """Returns how long to wait for the lock. Queued time counts, or each batch would wait longer."""
        limit, queued = self._limits.lock_timeout, max(0, now_ms() - oldest.received_at) / 1000
        return max(limit - queued, limit / 10)

    def _handle_failure(self, error: Exception) -> StorageStatus:
        self._routes.invalidate()  # It may have been half loaded.
        self._log.disconnect()  # A new connection notices restored permissions.
        if isinstance(error, LogError):
            return StorageStatus(str(error))
        logging.getLogger(__name__).error("A batch could not be logged", exc_info=error)
        return StorageStatus(_("The log cannot be written: {reason}.").format(reason=error))
