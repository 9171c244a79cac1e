"""Passes deliveries on at once while their senders wait, and gives those the handler's own response."""

import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hookscope.errors import Cancelled, HookscopeError
from hookscope.http_client.client import new_client
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.destination import Destination
from hookscope.model.message import MAX_BODY
from hookscope.model.request import Request
from hookscope.model.response import Response, SendFailure
from hookscope.model.send_attempt import ForwardOutcome, ForwardState, SendAttempt, SendMode
from hookscope.model.source import Source
from hookscope.model.verdict import TRY_AGAIN, Verdict
from hookscope.receiver.observer import Committed
from hookscope.store import forwards
from hookscope.store import sources as source_store
from hookscope.store.errors import LogError
from hookscope.text import format_size
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.forwarding.outgoing import ForwardSender, came_back, timeout_of
from hookscope.usecases.forwarding.queue import ReportForward
from hookscope.usecases.forwarding.rules import passes_filter, takes_verdict
from hookscope.usecases.workspace import Workspace

if TYPE_CHECKING:
    from hookscope.http_client.transport import HttpClient

_AT_ONCE = 64
_COMMIT_SECONDS = 15
_GATEWAY_TIMEOUT = 504


class Proxy:
    """Serves the destinations that answer senders themselves. The writer's thread hands it the deliveries."""

    def __init__(self, workspace: Workspace, report: ReportForward) -> None:
        self._workspace, self._log, self._report = workspace, workspace.log, report
        self._mark = forwards.mark(self._log).encode()
        self._threads = ThreadPoolExecutor(_AT_ONCE, "proxy")
        self._idle_clients: deque[HttpClient] = deque()
        self._expected_until = 0.0
        self._passing: set[int] = set()
        self._stopping = False

    def forget_settings(self) -> None:
        vars(self).pop("_by_source", None)

    def serves(self, source: str) -> bool:
        return source in self._by_source

    def will_take(self, source: str, request: Request, verdict: Verdict) -> bool:
        if not self.serves(source) or not self._takers(source, verdict) or came_back(request, self._mark):
            return False
        self._expected_until = time.monotonic() + _COMMIT_SECONDS
        return True

    def take(self, deliveries: Sequence[Committed]) -> None:
        """Starts passing on those of a commit whose senders wait."""
        for delivery in deliveries:
            if delivery.respond:
                self._passing.add(delivery.id)
                takers = self._takers(delivery.source, delivery.verification.verdict)
                self._threads.submit(self._serve, delivery, takers)
        self._expected_until = 0

    def is_proxying(self, delivery_id: int) -> bool:
        """Returns whether a delivery is being passed on, or a commit of some that will be is under way."""
        return time.monotonic() < self._expected_until or delivery_id in self._passing

    def close(self) -> None:
        self._stopping = True
        self._threads.shutdown()
        for client in self._idle_clients:
            client.close()

    @cached_property
    def _by_source(self) -> dict[str, tuple[Source, list[Destination]]]:
        answering = [each for each in all_destinations(self._workspace) if each.proxy and not each.paused]
        return {
            source.name: (source, own)
            for source in source_store.all_sources(self._log)
            if (own := [each for each in answering if each.source == source.name])
        }

    def _takers(self, name: str, verdict: Verdict) -> list[Destination]:
        source, destinations = self._by_source.get(name, (None, []))
        return [each for each in destinations if source and takes_verdict(source, each, verdict)]

    def _serve(self, delivery: Committed, takers: list[Destination]) -> None:
        """Answers the sender through the first destination whose filter matches. The rest queue it."""
        assert delivery.respond
        response, passed = Response(TRY_AGAIN), None
        try:
            with suppress(Cancelled, HookscopeError):  # It is still due, so the queue takes it up.
                chosen = next(
                    (each for each in takers if passes_filter(self._workspace, each, delivery.id)), None
                )
                passed = chosen and (chosen, self._pass_on(delivery, chosen))
                response = _for_sender(passed[1].response) if passed else delivery.verification.response
        finally:
            delivery.respond(response)
            if passed:
                self._record(delivery.id, *passed)
            self._passing.discard(delivery.id)

    def _pass_on(self, delivery: Committed, destination: Destination) -> SendAttempt:
        try:
            client = self._idle_clients.pop()
        except IndexError:
            client = new_client(0)
        client.timeout, client.max_body = timeout_of(destination), MAX_BODY
        send = partial(client.send, on_wait=self._cancel_if_stopping)
        try:
            self._cancel_if_stopping()
            sender = ForwardSender(self._workspace, destination)
            attempt = sender.send(send, delivery.id, delivery.verification.verdict, delivery.arrival.request)
        except (LogError, Cancelled):
            raise
        except HookscopeError as error:
            unsent = Response(None, error=str(error))
            return SendAttempt(SendMode.FORWARDED, now_ms(), destination.url, unsent, destination.id)
        finally:
            self._idle_clients.append(client)
        if attempt.response.cut:
            problem = _("Its reply was longer than {size}, so the sender got 502.").format(
                size=format_size(MAX_BODY)
            )
            return replace(attempt, response=Response(None, seconds=attempt.response.seconds, error=problem))
        return attempt

    def _record(self, delivery_id: int, destination: Destination, attempt: SendAttempt) -> None:
        """Stores the outcome. The sender was told of a failure, so trying again is left to it."""
        state = ForwardState.ACCEPTED if attempt.response.ok else ForwardState.FAILED
        outcome = ForwardOutcome(delivery_id, state, attempt)
        self._report(destination, outcome)
        while True:
            try:
                return forwards.settle(self._log, destination.id, [outcome])
            except LogError:  # Leaving it due would send it twice.
                if self._stopping:
                    return None
                self._log.disconnect()
                time.sleep(1)

    def _cancel_if_stopping(self) -> None:
        if self._stopping:
            raise Cancelled


def _for_sender(response: Response) -> Response:
    """Returns what a gateway answers: the handler's response, or else 502 or 504."""
    if response.failure is SendFailure.TIMED_OUT:
        return Response(_GATEWAY_TIMEOUT)
    return Response(response.status, response.headers, response.body)
