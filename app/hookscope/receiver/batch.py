"""Turns a batch of arrivals into rows for the log, and the responses to give once they are on disk."""

import shutil
from collections import Counter
from collections.abc import Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.delivery import Verification
from hookscope.model.reply_rule import ReplyRule
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import AUTHENTIC, Verdict
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.messages import PROXIED, READ_ON
from hookscope.receiver.observer import Observer
from hookscope.receiver.routes import Route, RouteTable
from hookscope.store import counts as count_store
from hookscope.store import deliveries
from hookscope.store.database import Log
from hookscope.store.deliveries import NewRow
from hookscope.vendors.signing.verify import verify

OVER_BUDGET = 429


class Entry(Struct, frozen=True, gc=False):
    """An arrival that gets a row, with its place among the batch's responses."""

    place: int
    source: str
    arrival: Arrival
    verification: Verification
    status: int | None
    proxy: Observer | None


class Batch:
    """The rows of one transaction, built up one arrival at a time."""

    def __init__(
        self,
        log: Log,
        routes: RouteTable,
        limits: Limits,
        rules: Mapping[str, ReplyRule],
        observers: Sequence[Observer],
    ) -> None:
        self.responses: list[Response] = []
        self.entries: list[Entry] = []
        self._observers = observers
        self.rows: list[NewRow] = []
        self.refused = 0
        self._log, self._routes, self._limits, self._rules = log, routes, limits, rules
        self._unsigned_bytes_left: int | None = None
        self._attempts: Counter[tuple[str, str | None, Verdict]] = Counter()
        """Counts the attempts in this batch, which the log does not hold yet."""

    def add(self, arrival: Arrival) -> None:
        """Verifies an arrival, chooses its response, and adds its row unless it is refused or incomplete."""
        self.responses.append(self._add(arrival))

    def _add(self, arrival: Arrival) -> Response:
        route = self._routes.route(arrival.request)
        if arrival.cut and (stated := arrival.request.stated_length) and stated <= route.max_body:
            return READ_ON
        if route.locked:
            self._routes.retry_locked()
        verification = verify(arrival, route.source, route.profile, route.keys)
        if verification.verdict not in AUTHENTIC:
            if verification.verdict is Verdict.TOO_LARGE:
                arrival = self._truncated(arrival, route)
            if not self._admit_unsigned(arrival):
                self.refused += 1
                return Response(OVER_BUDGET)
        source, response, answered = route.source.name, verification.response, verification.response.ok
        rule = self._count_attempt(source, verification) if source in self._rules else None
        if rule_applied := rule is not None and response.ok:
            assert rule is not None
            response = Response(rule.status or response.status, seconds=rule.delay)
            answered = response.ok and (route.profile is None or rule.delay < route.profile.transport.timeout)
        status, proxy = response.status, None
        if not rule_applied and not arrival.cut:
            for observer in self._observers:
                if observer.will_proxy(source, arrival, verification):
                    response, status, answered, proxy = PROXIED, None, False, observer
                    break
        self.rows.append(deliveries.new_row(source, arrival, verification, status, answered, rule_applied))
        self.entries.append(Entry(len(self.responses), source, arrival, verification, status, proxy))
        return response

    def _truncated(self, arrival: Arrival, route: Route) -> Arrival:
        kept = min(self._limits.small_body, route.max_body)
        return replace(arrival, request=replace(arrival.request, body=arrival.request.body[:kept]), cut=True)

    def _admit_unsigned(self, arrival: Arrival) -> bool:
        """Takes the body's size from the budget for unsigned requests. Returns False if it does not fit."""
        if self._unsigned_bytes_left is None:
            self._unsigned_bytes_left = min(
                self._limits.unsigned_bytes - count_store.unsigned_bytes(self._log),
                shutil.disk_usage(self._log.path.parent).free - self._limits.spare_disk,
            )
        size = len(arrival.request.body)
        if size >= self._unsigned_bytes_left:
            return False
        self._unsigned_bytes_left -= size
        return True

    def _count_attempt(self, source: str, verification: Verification) -> ReplyRule | None:
        """Counts this attempt at its event, and returns the source's reply rule if that applies to it."""
        rule = self._rules[source]
        if rule.first_attempts is None:
            return rule
        event = source, verification.envelope.event_id, verification.verdict
        earlier = self._attempts[event] + deliveries.attempts_so_far(self._log, *event, rule.first_attempts)
        self._attempts[event] += verification.envelope.event_id is not None
        return rule if earlier < rule.first_attempts else None
