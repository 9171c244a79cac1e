"""Puts batches on disk. All of it runs on one thread, away from the event loop."""

import logging
import sqlite3
import time
from collections.abc import Callable, Mapping

from hookscope.language import _
from hookscope.model.clock import now_ms
from hookscope.model.rule import ReplyRule
from hookscope.receiver.draft import Draft
from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import Trouble
from hookscope.receiver.pending import Pending, judge_all
from hookscope.receiver.response import Response
from hookscope.receiver.roster import Roster
from hookscope.store import deliveries, settings, tallies
from hookscope.store.failures import LogBusy, LogError
from hookscope.store.log import Log
from hookscope.vendors.judge import TRY_AGAIN

# SQLite waits ever longer between its own tries for a lock, and would miss another writer's short pauses.
_TUNING = "PRAGMA busy_timeout = 3; PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000"


class Writer:
    def __init__(self, log: Log, roster: Roster, limits: Limits, report: Callable[[Trouble], None]) -> None:
        self.rules: Mapping[str, ReplyRule] = {}
        self._log, self._roster, self._limits, self._report = log, roster, limits, report
        self._tuned: sqlite3.Connection | None = None
        self._trouble = Trouble(None)

    def open(self) -> None:
        with self._log.explained():
            self._roster.current()
            self._connection()

    def write(self, batch: list[Pending]) -> list[Response]:
        try:
            responses, trouble = self._insist(batch), Trouble(None)
        except Exception as error:
            responses, trouble = [Response(TRY_AGAIN)] * len(batch), self._give_up(error)
        if trouble != self._trouble:
            self._trouble = trouble
            self._report(trouble)
        return responses

    def _insist(self, batch: list[Pending]) -> list[Response]:
        """Time in the queue counts, or each batch behind a lock would wait longer than the last."""
        patience, queued = self._limits.lock_seconds, (now_ms() - batch[0].arrival.received_at) / 1000
        deadline = time.monotonic() + min(patience, max(patience - queued, patience / 10))
        while True:
            try:
                with self._log.explained():
                    if responses := self._try(batch):
                        return responses
                self._roster.invalidate()
            except LogBusy:
                if time.monotonic() > deadline:
                    raise

    def _try(self, batch: list[Pending]) -> list[Response] | None:
        """None if a source or secret has changed, so that no delivery is logged by old settings."""
        self._log.check_in_place()
        routes = self._roster.current()
        judge_all(batch, routes)
        draft = Draft(self._log, self._limits, self.rules)
        responses = list(map(draft.add, batch))
        with self._connection() as connection:
            if draft.refused:
                connection.execute("BEGIN IMMEDIATE")
                if settings.revision(self._log) != routes.revision:
                    return None
                tallies.count_refusals(self._log, draft.refused)
            # Usually its own transaction: each further call would wait for the event loop to free the GIL.
            if draft.rows and not deliveries.append_unless_changed(connection, draft.rows, routes.revision):
                return None
        return responses

    def _connection(self) -> sqlite3.Connection:
        connection = self._log.db.conn
        if connection is not self._tuned:
            self._tuned = connection.executescript(_TUNING).connection
        return connection

    def _give_up(self, error: Exception) -> Trouble:
        self._log.disconnect()  # A new connection notices restored permissions.
        if isinstance(error, LogError):
            return Trouble(str(error))
        logging.getLogger(__name__).error("A batch could not be logged", exc_info=error)
        return Trouble(_("The log cannot be written: {reason}.").format(reason=error))
