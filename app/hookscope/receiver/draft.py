"""What a batch adds to the log, and what each sender is told once that is on disk."""

import shutil
from collections import Counter
from collections.abc import Mapping

from msgspec.structs import replace

from hookscope.model.delivery import Judgement
from hookscope.model.request import Arrival
from hookscope.model.rule import ReplyRule
from hookscope.model.verdict import AUTHENTIC, Verdict
from hookscope.receiver.limits import Limits
from hookscope.receiver.link import READ_ON, Response
from hookscope.receiver.roster import Roster, Route
from hookscope.store import deliveries, tallies
from hookscope.store.deliveries import Answer, Row
from hookscope.store.log import Log
from hookscope.vendors.judge import judge

OVER_BUDGET = 429


class Draft:
    def __init__(self, log: Log, roster: Roster, limits: Limits, rules: Mapping[str, ReplyRule]) -> None:
        self.rows: list[Row] = []
        self.refused = 0
        self._log, self._roster, self._limits, self._rules = log, roster, limits, rules
        self._unsigned_room: int | None = None
        self._attempts: Counter[tuple[str, str | None, Verdict]] = Counter()
        """Those of this batch, which the log does not hold yet."""

    def add(self, arrival: Arrival) -> Response:
        route = self._roster.route(arrival.request)
        if arrival.cut and (stated := arrival.request.stated_length) and stated <= route.max_body:
            return READ_ON
        if route.locked:
            self._roster.retry_locked()
        judgement = judge(arrival, route.source, route.profile, route.keys)
        if judgement.verdict not in AUTHENTIC:
            if judgement.verdict is Verdict.TOO_LARGE:
                arrival = self._prefix_of(arrival, route)
            if not self._admit_unsigned(arrival):
                self.refused += 1
                return Response(OVER_BUDGET)
        source, status = route.source.name, judgement.status
        assert status is not None  # Only imports are inconclusive.
        rule = self._count_attempt(source, judgement) if source in self._rules else None
        if rule and status < 300:
            status = rule.status or status
            in_time = route.profile is None or rule.delay < route.profile.transport.timeout
            response = Response(status, delay=rule.delay)
            answer = Answer(status, status < 300 and in_time, ruled=True)
        else:
            response, answer = Response(status, judgement.reply_body), Answer(status, status < 300)
        self.rows.append(deliveries.new_row(source, arrival, judgement, answer))
        return response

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

    def _count_attempt(self, source: str, judgement: Judgement) -> ReplyRule | None:
        """Returns the source's rule, if that covers this attempt."""
        rule = self._rules[source]
        if rule.first_attempts is None:
            return rule
        event = source, judgement.envelope.event_id, judgement.verdict
        earlier = self._attempts[event] + deliveries.attempts_so_far(self._log, *event, rule.first_attempts)
        self._attempts[event] += judgement.envelope.event_id is not None
        return rule if earlier < rule.first_attempts else None
