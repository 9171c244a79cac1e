"""Verifies batches of arrivals and writes them to the log."""

import logging
import sqlite3
import time
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from http import HTTPStatus

from msgspec.structs import replace

from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import ReplyOutcome
from hookscope.model.reply_rule import ReplyRule
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import TRY_AGAIN, Verdict
from hookscope.receiver.batch import Batch, BatchEntry
from hookscope.receiver.commit import Commit
from hookscope.receiver.copies import RecentDeliveries
from hookscope.receiver.give_way import giving_way
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.messages import BatchWritten, ProxyResponse, ToListener, WriteBatch
from hookscope.receiver.listener.process import ListenerProcess
from hookscope.receiver.memory import release_free_memory
from hookscope.receiver.messages import StorageStatus
from hookscope.receiver.observer import Committed, Observer, Refusal, RefusalReason
from hookscope.receiver.permit import permit_for
from hookscope.receiver.route_table import RouteTable
from hookscope.store import counts as count_store
from hookscope.store import deliveries, secret_spans, spool_drain
from hookscope.store.checkpoints import checkpoint_often, checkpoint_seldom
from hookscope.store.database import Log
from hookscope.store.errors import LogError
from hookscope.store.flag_rules import FlagColumns
from hookscope.store.spool import Parcel, decode_parcel

_SMALL_DELIVERY = 64 << 10
_LARGE_BATCH = 256 << 10
_MAX_LARGE_BYTES = 4 << 20
_FLOOD_BATCH = 8
_FLOOD_SECONDS = 2
"""How long after its last large batch a flood counts as over."""


class Writer:
    """Commits each batch in one transaction, and reports when writing fails or recovers."""

    def __init__(
        self, log: Log, routes: RouteTable, limits: Limits, report: Callable[[StorageStatus], None]
    ) -> None:
        self.rules: Mapping[str, ReplyRule] = {}
        self._log, self._routes, self._limits, self._report = log, routes, limits, report
        self._tuned: tuple[sqlite3.Connection, bool] | None = None
        """The connection that was last tuned, and whether for a flood."""
        self._flood_until = 0.0
        self._status = StorageStatus(None)
        self._large_bytes = 0
        self._outcomes: list[ReplyOutcome] = []
        """Outcomes that are not in the log yet. After a failure they wait for the next batch."""
        self._dropped = 0
        """Requests that the listener dropped, and that the log has not counted yet."""
        self._parcels: list[tuple[Parcel, set[int]]] = []
        """Parcels that are not in the log yet, each with its hang-ups. They too wait for the next batch."""
        self._recent = RecentDeliveries()
        self.observers: Sequence[Observer] = ()

    def prepare(self) -> None:
        """Checks that the log is in place, tunes the connection, and refreshes the routes."""
        with self._log.explained():
            self._log.check_in_place()
            connection, flood = self._log.db.conn, time.monotonic() < self._flood_until
            if (connection, flood) != self._tuned:
                connection.execute("PRAGMA cache_size = -6000")
                (checkpoint_seldom if flood else checkpoint_often)(self._log)
                self._log.expect_many_writes()
                self._tuned = connection, flood
            if self._routes.refresh():
                for observer in self.observers:
                    observer.settings_changed()

    def serve(self, listener: ListenerProcess) -> None:
        """Writes the listener's batches until it ends."""
        for work in listener.batches():
            self._write_and_respond(work, listener.send)
            del work  # Or its bodies would stay in memory while idle.

    def _write_and_respond(self, work: WriteBatch, send: Callable[[ToListener], None]) -> None:
        """Logs a batch, sends its responses and tells the observers. If it fails, senders must try again."""
        arrivals, dropped = work.arrivals, work.dropped
        refusals = [Refusal(RefusalReason.OVERLOADED)] * dropped
        self._outcomes += work.outcomes
        self._dropped += dropped
        self._parcels += [(decode_parcel(content), hung_up) for content, hung_up in work.parcels]
        try:
            with giving_way(self._log, wanted=bool(work.parcels) and not arrivals) as give_way:
                batch, added, written = self._write(work, give_way)
        except Exception as error:
            send(BatchWritten([Response(TRY_AGAIN)] * len(arrivals), [0] * len(arrivals)))
            refusals += [Refusal(RefusalReason.LOG_FAILED)] * len(arrivals)
            status = self._handle_failure(error)
        else:
            send(written)
            if added:
                _notify(self.observers, batch.entries, added, send)
            refusals += batch.refusals
            status = StorageStatus(None)
        if status != self._status:
            self._status = status
            with suppress(OSError):  # It may go to a file on the very disk that is full.
                self._report(status)
        for observer in self.observers if refusals else ():
            observer.refused(Counter(refusals))
        self._release_memory(sum(len(arrival.request.body) for arrival in arrivals))

    def _release_memory(self, written: int) -> None:
        """Reconnects after large writes, since cached statements keep copies of the last bodies."""
        if written > _LARGE_BATCH:
            self._large_bytes += written
            if self._large_bytes > _MAX_LARGE_BYTES:
                self._large_bytes = 0
                self._log.disconnect()
                release_free_memory()

    def _write(
        self, work: WriteBatch, give_way: Callable[[], None]
    ) -> tuple[Batch, dict[int, FlagColumns], BatchWritten]:
        """Verifies and commits a batch. It takes the write lock last, so that other writers get a turn."""
        arrivals = work.arrivals
        while True:
            self.prepare()
            batch = Batch(self._log, self._routes, self._limits, self._recent, self.rules, self.observers)
            for parcel, hung_up in self._parcels:
                give_way()
                batch.add_parcel(parcel, hung_up)
            for arrival in arrivals:
                batch.add(arrival)
            with Commit() as commit, self._log.writing(self._lock_timeout(arrivals)) as db:
                if not self._routes.is_current():
                    self._routes.invalidate()
                    continue  # The batch is verified again, so that none is logged by old settings.
                if self._parcels and spool_drain.is_logged(self._log, self._parcels[0][0]):
                    self._parcels = []  # The listener has died, and another process has drained its spool.
                    continue
                added, written = self._store(db.conn, batch)
                if work.in_stream:
                    written = replace(written, permit=self._permit(batch))
                elif len(added) == 1 and batch.rows[0].size <= _SMALL_DELIVERY:
                    for observer in self.observers:
                        observer.committing(min(added), batch.entries[0].source, commit)
            if len(added) >= _FLOOD_BATCH:
                self._flood_until = time.monotonic() + _FLOOD_SECONDS
            self._outcomes, self._dropped, self._parcels = [], 0, []
            self._recent.update(batch.copies.fingerprints)
            return batch, added, written

    def _permit(self, batch: Batch) -> bytes | None:
        verified = {each.source for each in batch.entries if each.verification.verdict is Verdict.VERIFIED}
        return permit_for(verified, self._routes.current, batch.budget, self.rules, self.observers)

    def _store(
        self, connection: sqlite3.Connection, batch: Batch
    ) -> tuple[dict[int, FlagColumns], BatchWritten]:
        if self._outcomes:
            deliveries.record_outcomes(self._log, self._outcomes)
        added = deliveries.append_all(connection, batch.rows)
        parcels = [parcel for parcel, _hung_up in self._parcels]
        parcel_ids = spool_drain.note_logged(connection, parcels, min(added)) if parcels else []
        ids, unsearched, copies = [0] * len(batch.responses), [], []
        for row, entry in zip(added, batch.entries, strict=True):
            if entry.place is not None:
                ids[entry.place] = row
                unsearched.append((row, entry.arrival.request))
            if entry.is_copy:
                copies.append(row)
        secret_spans.record(connection, self._routes.current.secret_search, unsearched)
        if copies:
            count_store.count_copies(self._log, copies)
        if refused := len(batch.refusals) + self._dropped:
            count_store.count_refusals(self._log, refused)
        return added, BatchWritten(batch.responses, ids, parcel_ids)

    def _lock_timeout(self, arrivals: list[Arrival]) -> float:
        """Returns how long to wait for the lock. Queued time counts, or each batch would wait longer."""
        if self._parcels:  # Senders wait behind them.
            arrivals = [self._parcels[0][0].deliveries[0].arrival]
        queued = max(0, now_ms() - arrivals[0].received_at) / 1000 if arrivals else 0
        return max(self._limits.lock_timeout - queued, self._limits.lock_timeout / 10)

    def _handle_failure(self, error: Exception) -> StorageStatus:
        self._routes.invalidate()  # It may have been half loaded.
        self._log.disconnect()  # A new connection notices restored permissions.
        if isinstance(error, LogError):
            return StorageStatus(str(error))
        logging.getLogger(__name__).error("A batch could not be logged", exc_info=error)
        return StorageStatus(_("The log cannot be written: {reason}.").format(reason=error))


def _notify(
    observers: Sequence[Observer],
    entries: list[BatchEntry],
    added: dict[int, FlagColumns],
    send: Callable[[ToListener], None],
) -> None:
    """Tells the observers of a commit. If one fails, receiving goes on, and no sender is left waiting."""
    committed = [
        Committed(row, each.source, each.arrival, each.verification, each.status, flags.flags, flags.first_id)
        for each, (row, flags) in zip(entries, added.items(), strict=True)
    ]
    for observer in observers:
        own = [
            replace(each, respond=partial(_respond, send, each.id)) if entry.proxy is observer else each
            for each, entry in zip(committed, entries, strict=True)
        ]
        try:
            observer.committed(own)
        except Exception:
            logging.getLogger(__name__).exception("An observer of the receiver failed")
            for delivery in own:
                if delivery.respond:
                    delivery.respond(Response(None))


def _respond(send: Callable[[ToListener], None], delivery_id: int, response: Response) -> None:
    """Sends a handler's response to the listener, or 502 if the handler gave no final one."""
    if (response.status or 0) < HTTPStatus.OK:
        response = Response(HTTPStatus.BAD_GATEWAY.value)
    send(ProxyResponse(delivery_id, Response(response.status, response.headers, response.body)))
