"""Judges batches of arrivals and puts them on disk."""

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
    def __init__(
        self, log: Log, routes: RouteTable, limits: Limits, report: Callable[[StorageStatus], None]
    ) -> None:
        self.rules: Mapping[str, ReplyRule] = {}
        self._log, self._routes, self._limits, self._report = log, routes, limits, report
        self._tuned: sqlite3.Connection | None = None
        self._trouble = StorageStatus(None)
        self._large_bytes = 0

    def prepare(self) -> None:
        with self._log.explained():
            self._log.check_in_place()
            if (connection := self._log.db.conn) is not self._tuned:
                self._tuned = connection.executescript(_TUNING).connection
            self._routes.refresh()

    def write(self, batch: list[Arrival]) -> list[Response]:
        try:
            responses, storage_error = self._write(batch), StorageStatus(None)
        except Exception as error:
            responses, storage_error = [Response(TRY_AGAIN)] * len(batch), self._give_up(error)
        if storage_error != self._trouble:
            self._trouble = storage_error
            with suppress(OSError):  # It may go to a file on the very disk that is full.
                self._report(storage_error)
        self._shed_memory(sum(len(arrival.request.body) for arrival in batch))
        return responses

    def _shed_memory(self, written: int) -> None:
        """A connection's cached statements keep several copies of the last bodies that each was given."""
        if written > _LARGE_BATCH:
            self._large_bytes += written
            if self._large_bytes > _MAX_LARGE_BYTES:
                self._large_bytes = 0
                self._log.disconnect()

    def _write(self, batch: list[Arrival]) -> list[Response]:
        """The write lock is taken last, so that other writers have their turn meanwhile."""
        while True:
            self.prepare()
            draft = Batch(self._log, self._routes, self._limits, self.rules)
            responses = list(map(draft.add, batch))
            with self._log.writing(self._timeout(batch[0])) as db:
                if self._routes.is_current():
                    deliveries.append_all(db.conn, draft.rows)
                    if draft.refused:
                        count_store.count_refusals(self._log, draft.refused)
                    return responses
            self._routes.invalidate()  # The batch is judged again, so that none is logged by old settings.

    def _timeout(self, oldest: Arrival) -> float:
        """Time in the queue counts, or each batch behind a lock would wait longer than the last."""
        most, queued = self._limits.lock_timeout, max(0, now_ms() - oldest.received_at) / 1000
        return max(most - queued, most / 10)

    def _give_up(self, error: Exception) -> StorageStatus:
        self._routes.invalidate()  # It may have been half loaded.
        self._log.disconnect()  # A new connection notices restored permissions.
        if isinstance(error, LogError):
            return StorageStatus(str(error))
        logging.getLogger(__name__).error("A batch could not be logged", exc_info=error)
        return StorageStatus(_("The log cannot be written: {reason}.").format(reason=error))
