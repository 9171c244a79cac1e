"""Judges arrivals and commits them in batches. No reply is known before its batch is on disk."""

import asyncio
import logging
import shutil
import sqlite3
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor

from msgspec.structs import replace

from hookscope.language import _
from hookscope.model.delivery import Judgement
from hookscope.model.request import Arrival
from hookscope.model.rule import ReplyRule
from hookscope.model.verdict import AUTHENTIC, Verdict
from hookscope.receiver.limits import Limits
from hookscope.receiver.messages import Trouble
from hookscope.receiver.reply import Reply
from hookscope.receiver.roster import Roster, Route
from hookscope.store import deliveries, tallies
from hookscope.store.deliveries import Answer, Row
from hookscope.store.failures import LogBusy, LogError
from hookscope.store.log import Log
from hookscope.vendors.judge import TRY_AGAIN, judge

OVER_BUDGET = 429
_SMALL_BATCH = 24

# Waiting for a lock inside SQLite would stop the event loop.
_TUNING = "PRAGMA busy_timeout = 0; PRAGMA cache_size = -16000; PRAGMA wal_autocheckpoint = 4000"


class Intake:
    """While a thread writes one batch, the event loop reads the next."""

    def __init__(self, log: Log, roster: Roster, limits: Limits, report: Callable[[Trouble], None]) -> None:
        self.rules: Mapping[str, ReplyRule] = {}
        self._log, self._roster, self._limits, self._report = log, roster, limits, report
        self._loop = asyncio.get_running_loop()
        self._waiting: list[tuple[Arrival, asyncio.Future[Reply]]] = []
        self._writer: asyncio.Task[None] | None = None
        self._disk = ThreadPoolExecutor(1, "disk")  # Its own, so that a stuck keyring cannot take its place.
        self._tuned: sqlite3.Connection | None = None
        self._unsigned_room: int | None = None
        self._trouble = Trouble(None)
        with log.explained():
            self._connection()  # Or the first delivery would wait for it.

    def submit(self, arrival: Arrival) -> asyncio.Future[Reply]:
        reply: asyncio.Future[Reply] = self._loop.create_future()
        self._waiting.append((arrival, reply))
        if self._writer is None or self._writer.done():
            self._writer = self._loop.create_task(self._write_all())
        return reply

    async def _write_all(self) -> None:
        size = 0
        while self._waiting:
            batch: list[tuple[Arrival, asyncio.Future[Reply]]] = []
            try:
                with self._log.explained():
                    connection = await self._begin()
                    # Half of all that are under way, or the loop and the disk would take turns at waiting.
                    size = max(_SMALL_BATCH, (size + len(self._waiting) + 1) // 2)
                    batch, self._waiting = self._waiting[:size], self._waiting[size:]
                    size = len(batch)
                    rows, replies = self._prepare(connection, [arrival for arrival, _reply in batch])
                    await self._loop.run_in_executor(self._disk, _write, connection, rows)
                trouble = Trouble(None)
            except Exception as error:
                trouble = self._give_up(error)
                if not batch:
                    batch, self._waiting = self._waiting, []
                replies = [Reply(TRY_AGAIN)] * len(batch)
            for (_arrival, future), reply in zip(batch, replies, strict=True):
                if not future.done():
                    future.set_result(reply)
            if trouble != self._trouble:
                self._trouble = trouble
                self._report(trouble)

    def _give_up(self, error: Exception) -> Trouble:
        self._log.disconnect()  # Rolls back, and a new connection notices restored permissions.
        if isinstance(error, LogError):
            return Trouble(str(error))
        logging.getLogger(__name__).error("A batch could not be logged", exc_info=error)
        return Trouble(_("The log cannot be written: {reason}.").format(reason=error))

    def _connection(self) -> sqlite3.Connection:
        connection = self._log.db.conn
        if connection is not self._tuned:
            self._tuned = connection.executescript(_TUNING).connection
        return connection

    async def _begin(self) -> sqlite3.Connection:
        """Take the write lock. While it is held no source can change, so none is judged by old settings."""
        self._log.check_in_place()
        connection = self._connection()
        deadline = time.monotonic() + self._limits.lock_seconds
        while True:
            try:
                with self._log.explained():
                    connection.execute("BEGIN IMMEDIATE")
            except LogBusy:
                if time.monotonic() > deadline:
                    raise
                await asyncio.sleep(0.001)
                continue
            if self._roster.is_current():
                return connection
            connection.rollback()
            await self._roster.load()

    def _prepare(self, connection: sqlite3.Connection, batch: list[Arrival]) -> tuple[list[Row], list[Reply]]:
        self._unsigned_room = None
        rows: list[Row] = []
        replies, refused = [], 0
        for arrival in batch:
            route = self._roster.route(arrival.request)
            judgement = judge(arrival, route.source, route.profile, route.keys)
            if judgement.verdict not in AUTHENTIC:
                if judgement.verdict is Verdict.TOO_LARGE:
                    arrival = self._prefix_of(arrival, route)
                if not self._admit_unsigned(arrival):
                    refused += 1
                    replies.append(Reply(OVER_BUDGET))
                    continue
            if route.source.name in self.rules:  # A rule counts earlier attempts, those of this batch too.
                deliveries.append_all(connection, rows)
                rows = []
            reply, answer = self._answer(route, judgement)
            rows.append(deliveries.new_row(route.source.name, arrival, judgement, answer))
            replies.append(reply)
        if refused:
            tallies.count_refusals(self._log, refused)
        return rows, replies

    def _prefix_of(self, arrival: Arrival, route: Route) -> Arrival:
        kept = min(self._limits.small_body, route.max_body)
        return replace(arrival, request=replace(arrival.request, body=arrival.request.body[:kept]), cut=True)

    def _admit_unsigned(self, arrival: Arrival) -> bool:
        if self._unsigned_room is None:
            self._unsigned_room = min(
                self._limits.unsigned_bytes - tallies.unsigned_bytes(self._log),
                shutil.disk_usage(self._log.path.parent).free - self._limits.spare_disk,
            )
        size = len(arrival.request.body)
        if size >= self._unsigned_room:
            return False
        self._unsigned_room -= size
        return True

    def _answer(self, route: Route, judgement: Judgement) -> tuple[Reply, Answer]:
        status = judgement.status
        assert status is not None  # Only imports are inconclusive.
        rule = self.rules.get(route.source.name) if status < 300 else None
        if rule is None or (
            rule.first_attempts is not None
            and deliveries.attempts_so_far(self._log, route.source.name, judgement, rule.first_attempts)
            >= rule.first_attempts
        ):
            return Reply(status, judgement.reply_body), Answer(status, status < 300)
        status = rule.status or status
        in_time = route.profile is None or rule.delay < route.profile.transport.timeout
        return Reply(status, delay=rule.delay), Answer(status, status < 300 and in_time, ruled=True)


def _write(connection: sqlite3.Connection, rows: list[Row]) -> None:
    deliveries.append_all(connection, rows)
    connection.commit()
