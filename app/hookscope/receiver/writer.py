"""Judges batches of arrivals and puts them on disk."""

import logging
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import suppress

from hookscope.language import _
from hookscope.model.clock import now_ms
from hookscope.model.request import Arrival
from hookscope.model.rule import ReplyRule
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.draft import Draft
from hookscope.receiver.limits import Limits
from hookscope.receiver.link import Response
from hookscope.receiver.messages import Trouble
from hookscope.receiver.roster import Roster
from hookscope.store import deliveries, tallies
from hookscope.store.failures import LogError
from hookscope.store.log import Log

_LARGE_BATCH = 256 << 10
_MOST_LARGE_BYTES = 4 << 20
_TUNING = "PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000"


class Writer:
    def __init__(self, log: Log, roster: Roster, limits: Limits, report: Callable[[Trouble], None]) -> None:
        self.rules: Mapping[str, ReplyRule] = {}
        self._log, self._roster, self._limits, self._report = log, roster, limits, report
        self._tuned: sqlite3.Connection | None = None
        self._trouble = Trouble(None)
        self._large_bytes = 0

    def prepare(self) -> None:
        with self._log.explained():
            self._log.check_in_place()
            if (connection := self._log.db.conn) is not self._tuned:
                self._tuned = connection.executescript(_TUNING).connection
            self._roster.refresh()

    def write(self, batch: list[Arrival]) -> list[Response]:
        try:
            responses, trouble = self._write(batch), Trouble(None)
        except Exception as error:
            responses, trouble = [Response(TRY_AGAIN)] * len(batch), self._give_up(error)
        if trouble != self._trouble:
            self._trouble = trouble
            with suppress(OSError):  # It may go to a file on the very disk that is full.
                self._report(trouble)
        self._shed_memory(sum(len(arrival.request.body) for arrival in batch))
        return responses

    def _shed_memory(self, written: int) -> None:
        """A connection's cached statements keep several copies of the last bodies that each was given."""
        if written > _LARGE_BATCH:
            self._large_bytes += written
            if self._large_bytes > _MOST_LARGE_BYTES:
                self._large_bytes = 0
                self._log.disconnect()

    def _write(self, batch: list[Arrival]) -> list[Response]:
        """The write lock is taken last, so that other writers have their turn meanwhile."""
        while True:
            self.prepare()
            draft = Draft(self._log, self._roster, self._limits, self.rules)
            responses = list(map(draft.add, batch))
            with self._log.writing(self._patience(batch[0])) as db:
                if self._roster.is_current():
                    deliveries.append_all(db.conn, draft.rows)
                    if draft.refused:
                        tallies.count_refusals(self._log, draft.refused)
                    return responses
            self._roster.invalidate()  # The batch is judged again, so that none is logged by old settings.

    def _patience(self, oldest: Arrival) -> float:
        """Time in the queue counts, or each batch behind a lock would wait longer than the last."""
        most, queued = self._limits.lock_seconds, max(0, now_ms() - oldest.received_at) / 1000
        return max(most - queued, most / 10)

    def _give_up(self, error: Exception) -> Trouble:
        self._roster.invalidate()  # It may have been half loaded.
        self._log.disconnect()  # A new connection notices restored permissions.
        if isinstance(error, LogError):
            return Trouble(str(error))
        logging.getLogger(__name__).error("A batch could not be logged", exc_info=error)
        return Trouble(_("The log cannot be written: {reason}.").format(reason=error))
