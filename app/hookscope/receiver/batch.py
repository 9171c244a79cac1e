"""Turns a batch of arrivals into rows for the log, and the responses to give once they are on disk."""

from collections.abc import Container, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.delivery import Verification
from hookscope.model.reply_rule import ReplyRule
from hookscope.model.request import Arrival
from hookscope.model.response import Response
from hookscope.model.verdict import AUTHENTIC, Verdict
from hookscope.receiver.attempts import AttemptCounter
from hookscope.receiver.budget import Budget
from hookscope.receiver.copies import CopyFinder, RecentDeliveries
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.messages import PROXIED, READ_ON
from hookscope.receiver.observer import Observer, Refusal, RefusalReason
from hookscope.receiver.route import Route
from hookscope.receiver.route_table import RouteTable
from hookscope.store import deliveries
from hookscope.store.database import Log
from hookscope.store.deliveries import NewRow
from hookscope.store.spool import Parcel
from hookscope.store.spool_drain import row_of

OVER_BUDGET = 429


class BatchEntry(Struct, frozen=True, gc=False):
    """An arrival that gets a row."""

    place: int | None
    """Its place among the batch's responses, unless it was spooled."""
    source: str
    arrival: Arrival
    verification: Verification
    status: int | None
    proxy: Observer | None
    is_copy: bool


class Batch:
    """The rows of one transaction, built up one arrival at a time."""

    def __init__(
        self,
        log: Log,
        routes: RouteTable,
        limits: Limits,
        recent: RecentDeliveries,
        rules: Mapping[str, ReplyRule],
        observers: Sequence[Observer],
    ) -> None:
        self.responses: list[Response] = []
        self.rows: list[NewRow] = []
        self.entries: list[BatchEntry] = []
        self.refusals: list[Refusal] = []
        self.copies = CopyFinder(recent)
        self.budget = Budget(log, limits)
        self._routes, self._limits = routes, limits
        self._rules, self._observers = rules, observers
        self._attempts = AttemptCounter(log)

    def add_parcel(self, parcel: Parcel, hung_up: Container[int]) -> None:
        """Adds the rows of deliveries that have been answered. Their verdicts stand, and none is refused."""
        routes = self._routes.current.by_name
        for place, spooled in enumerate(parcel.deliveries):
            source, arrival, verification = spooled.source, spooled.arrival, spooled.verification
            route, status = routes.get(source.lower()), verification.response.status
            is_copy = route is not None and self.copies.is_copy(route, arrival.request)
            self.rows.append(row_of(spooled, answered=place not in hung_up))
            self.entries.append(BatchEntry(None, source, arrival, verification, status, None, is_copy))

    def add(self, arrival: Arrival) -> None:
        """Verifies an arrival, chooses its response, and adds its row unless it is refused or incomplete."""
        self.responses.append(self._add(arrival))

    def _add(self, arrival: Arrival) -> Response:
        route = self._routes.route(arrival.request)
        if arrival.cut and not arrival.defect and 0 < (arrival.request.stated_length or 0) <= route.max_body:
            return READ_ON
        if route.locked:
            self._routes.retry_locked()
        verification = route.verify(arrival)
        if verification.verdict is Verdict.TOO_LARGE:
            arrival = self._truncated(arrival, route)
        authentic = verification.verdict in AUTHENTIC
        if not authentic and not self.budget.admit_unsigned(route, arrival):
            return self._refuse(RefusalReason.UNSIGNED_FULL, route)
        is_copy = authentic and self.copies.is_copy(route, arrival.request)
        if is_copy and not self.budget.admit_copy(route, arrival.request):
            return self._refuse(RefusalReason.COPIES_FULL, route)
        logged = self._routes.current.as_logged(route, arrival, authentic=authentic)
        return self._add_row(route, logged, verification, is_copy)

    def _add_row(self, route: Route, arrival: Arrival, verification: Verification, is_copy: bool) -> Response:
        """Adds a row, and returns its response: a reply rule's, a proxy's, or the one for its verdict."""
        source, response, proxy = route.source.name, verification.response, None
        status, answered = response.status, response.ok
        rule = self._rules.get(source)
        ruled = rule is not None and self._attempts.rule_applies(rule, source, verification) and answered
        if rule and ruled:
            response = Response(status := rule.status or status, seconds=rule.delay)
            answered = response.ok and (route.profile is None or rule.delay < route.profile.transport.timeout)
        elif not (arrival.cut or verification.envelope.handshake):
            for observer in self._observers:
                if observer.will_proxy(source, arrival, verification):
                    response, status, answered, proxy = PROXIED, None, False, observer
                    break
        self.rows.append(deliveries.new_row(source, arrival, verification, status, answered, ruled))
        self.entries.append(
            BatchEntry(len(self.responses), source, arrival, verification, status, proxy, is_copy)
        )
        return response

    def _refuse(self, reason: RefusalReason, route: Route) -> Response:
        self.refusals.append(Refusal(reason, route.source.name))
        return Response(OVER_BUDGET)

    def _truncated(self, arrival: Arrival, route: Route) -> Arrival:
        kept = min(self._limits.small_body, route.max_body)
        return replace(arrival, request=replace(arrival.request, body=arrival.request.body[:kept]), cut=True)
