"""Sends one destination's queue, in order and one delivery at a time."""

import logging
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import closing, suppress
from functools import partial

from hookscope.errors import Cancelled, HookscopeError
from hookscope.http_client.client import new_client
from hookscope.model.clock import now_ms
from hookscope.model.destination import Destination, Stall
from hookscope.model.send_attempt import ForwardOutcome, ForwardState, SendAttempt
from hookscope.receiver.commit import Commit
from hookscope.store import counts as count_store
from hookscope.store import destinations as destination_store
from hookscope.store import forwards
from hookscope.store.checkpoints import checkpoint_seldom
from hookscope.store.errors import LogError
from hookscope.store.forwards import QueuedDelivery
from hookscope.usecases.forwarding.journal import Journal
from hookscope.usecases.forwarding.outage import Outage
from hookscope.usecases.forwarding.outgoing import ForwardSender, is_away, timeout_of
from hookscope.usecases.forwarding.rules import QueueRules
from hookscope.usecases.workspace import Workspace

ReportForward = Callable[[Destination, ForwardOutcome], None]

_SLOW_MS = 500
_AFTER_ERROR_SECONDS = 1.0
_BEHIND_PROXY_SECONDS = 0.1
_GRACE_SECONDS = 1.5


class QueueWorker(threading.Thread):
    """The thread that empties a destination's queue. It ends when it is stopped or the destination goes."""

    def __init__(
        self,
        workspace: Workspace,
        destination: Destination,
        report: ReportForward,
        is_proxying: Callable[[int], bool],
    ) -> None:
        """`is_proxying` tells whether a delivery is, or may be about to be, passed on without the queue."""
        super().__init__(name=f"forward {destination.title}", daemon=True)
        self.destination, self.wake = destination, threading.Event()
        self._workspace, self._log, self._report, self._is_proxying = (
            workspace,
            workspace.log,
            report,
            is_proxying,
        )
        self._journal, self._client = Journal(self._log, destination.id), new_client(timeout_of(destination))
        self._stop_by: float | None = None
        self._revision: tuple[int, int] | None = None
        self._rules: QueueRules
        self._sender: ForwardSender | None = None
        self._outage: Outage | None = None
        self._stall: Stall | None = None
        self._done_to = self._newest_id = self._replies = 0
        self._ahead: deque[QueuedDelivery] = deque()
        """The next few deliveries. They are read again once any setting, delivery or forward changes."""
        self._accepted: set[forwards.SentEvent] = set()
        """The events whose acceptance is only in the journal, which is all up to the id `_done_to`."""
        self._is_idle = False
        self._expected: tuple[QueuedDelivery, Commit] | None = None

    def expect(self, delivery_id: int, commit: Commit) -> None:
        """Lets it prepare a delivery while the disk is busy with its commit. Call it in that transaction."""
        if self._is_idle and not self._must_read_rows:
            for queued in forwards.next_due(self._log, self.destination.id, after=delivery_id - 1):
                self._expected = queued, commit
                self.wake.set()

    @property
    def _must_read_rows(self) -> bool:
        return bool(self.destination.filter or self.destination.proxy)

    def stop(self) -> None:
        """Makes it end. A reply that is about to come is still awaited, so that nothing is sent twice."""
        self._stop_by = time.monotonic() + _GRACE_SECONDS
        self.wake.set()

    def run(self) -> None:
        with self._client, closing(self._journal):
            while self._stop_by is None:
                try:
                    self.wake.clear()
                    self._rest(self._advance())
                except Cancelled:
                    continue
                except Exception as error:
                    if not isinstance(error, LogError):  # The receiver reports those.
                        logging.getLogger(__name__).exception("A forward could not be made")
                    self._log.disconnect()  # A new connection notices restored permissions.
                    self._revision = None
                    time.sleep(_AFTER_ERROR_SECONDS)
            with suppress(LogError):  # The journal then keeps it for the next start.
                self._flush()
                self._set_stall(None)

    def _rest(self, seconds: float | None) -> None:
        """Waits to be woken, for at most `seconds`, and flushes the journal when its time has come."""
        waits = [each for each in (seconds, self._journal.seconds_left) if each is not None]
        if seconds != 0 and self._stop_by is None:
            self._is_idle = seconds is None
            self.wake.wait(min(waits, default=None))
            self._is_idle = False
        if self._journal.seconds_left == 0:
            self._flush()

    def _advance(self) -> float | None:
        """Deals with the next delivery. Returns the seconds until there is more to do, or None if unknown."""
        expected, self._expected = self._expected, None  # First, so that the queue is read up to it.
        self._load_settings()
        queued = None
        try:
            self._apply_filter()
            if (queued := self._next()) is None:
                return self._send_expected(*expected) if expected else None
            if self.destination.proxy and self._left_to_proxy(queued):
                return _BEHIND_PROXY_SECONDS
            if state := self._hold(queued):
                self._journal.add(ForwardOutcome(queued.id, state))
                self._done_to = queued.id
                return 0
            return self._send(queued) if self._may_send() else None
        except (LogError, Cancelled):
            raise
        except HookscopeError as error:  # A secret cannot be read, or the filter no longer holds.
            if queued := queued or self._next():
                self._set_stall(queued.id, str(error))
            return _AFTER_ERROR_SECONDS

    def _send_expected(self, queued: QueuedDelivery, commit: Commit) -> float | None:
        """Sends a delivery the moment that it is committed. Any other fate waits until it is in the queue."""
        if queued.id <= self._newest_id or not commit.is_running or self._must_read_rows:
            return None
        try:
            return self._send(queued, commit) if not self._hold(queued) and self._may_send() else None
        except LogError:
            raise
        except HookscopeError:  # Such as for a token, which is restored from the delivery's row.
            return None

    def _hold(self, queued: QueuedDelivery) -> ForwardState | None:
        return self._rules.hold(queued, event_accepted=queued.is_repeat(self._accepted))

    def _load_settings(self) -> None:
        counters = count_store.change_counters(self._log)
        if counters.replies != self._replies:
            self._ahead.clear()
        self._newest_id, self._replies = counters.newest_id, counters.replies
        if (counters.settings, counters.edits) == self._revision:
            return
        self._flush()  # An older delivery may have become due, and must not be overtaken.
        if (destination := destination_store.by_id(self._log, self.destination.id)) is None:
            self.stop()
            raise Cancelled
        if self._revision is None:
            checkpoint_seldom(self._log)
            destination_store.set_stall(self._log, destination.id, self._stall)
        if destination != self.destination:
            self._outage = None
        self.destination, self._client.timeout = destination, timeout_of(destination)
        self._rules, self._sender = QueueRules(self._workspace, destination), None
        self._revision = counters.settings, counters.edits

    def _apply_filter(self) -> None:
        for delivery_id in self._rules.newly_left_out():
            if delivery_id not in self._journal.outcomes:
                self._journal.add(ForwardOutcome(delivery_id, ForwardState.FILTERED))

    def _next(self) -> QueuedDelivery | None:
        while True:
            while self._ahead and self._ahead[0].id <= self._done_to:
                self._ahead.popleft()
            self._ahead = self._ahead or deque(
                forwards.next_due(self._log, self.destination.id, self._done_to)
            )
            queued = self._ahead[0] if self._ahead else None
            if queued is None or queued.requested or queued.id not in self._journal.outcomes:
                return queued
            self._done_to = queued.id

    def _left_to_proxy(self, queued: QueuedDelivery) -> bool:
        return self._is_proxying(queued.id) or not self._still_due(queued.id)  # It may have just finished.

    def _still_due(self, delivery_id: int) -> bool:
        return forwards.state_of(self._log, self.destination.id, delivery_id) is ForwardState.DUE

    def _may_send(self) -> bool:
        destination = self.destination
        if destination.paused:
            return destination.steps > 0
        if not destination.stop_on_failure:
            return True
        if forwards.in_state(self._log, destination.id, ForwardState.FAILED, limit=1):
            return False
        # A failure that was resumed since the queue was read goes first. That change wakes this thread.
        counters = count_store.change_counters(self._log)
        return (counters.settings, counters.edits) == self._revision

    def _send(self, queued: QueuedDelivery, commit: Commit | None = None) -> float | None:
        outage = self._outage if self._outage and self._outage.delivery_id == queued.id else Outage(queued.id)
        if wait := outage.seconds_to_wait(partial(self._client.is_served, self.destination.url)):
            return wait
        self._sender = self._sender or ForwardSender(self._workspace, self.destination)
        on_wait = partial(self._while_waiting, queued.id, now_ms())
        send = partial(self._client.send, on_wait=on_wait, gate=commit.then if commit else None)
        attempt = self._sender.send(send, queued.id, queued.verdict, queued.request, self._newest_id)
        if commit:  # It may have failed before it came to the gate.
            commit.wait()
        if is_away(attempt.response):
            self._outage, is_news = outage, outage.note(attempt.response)
            if not outage.delivery_is_to_blame:
                self._keep_waiting(queued, attempt, outage, is_news=is_news)
                return 0
        self._finish(queued, attempt)
        return 0 if queued.id < self._newest_id else None  # Whatever has come since has woken it.

    def _keep_waiting(
        self, queued: QueuedDelivery, attempt: SendAttempt, outage: Outage, *, is_news: bool
    ) -> None:
        """Records that the handler is away, but only once for each way in which that shows."""
        self._set_stall(queued.id, outage.problem)
        if is_news:
            outcome = ForwardOutcome(queued.id, ForwardState.DUE, attempt)
            forwards.settle(self._log, self.destination.id, [outcome])
            self._report(self.destination, outcome)

    def _finish(self, queued: QueuedDelivery, attempt: SendAttempt) -> None:
        destination, ok = self.destination, attempt.response.ok
        outcome = ForwardOutcome(queued.id, ForwardState.ACCEPTED if ok else ForwardState.FAILED, attempt)
        self._journal.add(outcome)
        self._done_to, self._outage = queued.id, None
        if ok:
            self._accepted.update(queued.sent_events())
        self._report(destination, outcome)
        if destination.paused:
            destination_store.use_step(self._log, destination.id)
        if destination.stop_on_failure and not ok:
            self._flush()
        self._set_stall(None)

    def _while_waiting(self, delivery_id: int, since: int) -> None:
        """Keeps the log up to date while a handler is slow, and gives up if the user has moved on."""
        if self._stop_by is not None and time.monotonic() > self._stop_by:
            raise Cancelled
        with suppress(HookscopeError):  # Giving up for a busy log would send the delivery twice.
            self._apply_filter()
            self._flush()
            if now_ms() - since > _SLOW_MS:
                self._set_stall(delivery_id, since=since)
        with suppress(LogError):
            if not self._still_due(delivery_id):
                raise Cancelled

    def _flush(self) -> None:
        self._journal.flush()
        self._done_to = 0
        self._accepted.clear()
        self._ahead.clear()

    def _set_stall(
        self, delivery_id: int | None, problem: str | None = None, since: int | None = None
    ) -> None:
        old, stall = self._stall, None
        if delivery_id is not None:
            continues = old and old.delivery_id == delivery_id and since is None
            stall = Stall(delivery_id, old.since if old and continues else since or now_ms(), problem)
        if stall != old:
            destination_store.set_stall(self._log, self.destination.id, stall)
            self._stall = stall
