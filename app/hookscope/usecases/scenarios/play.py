"""Playing a scenario at a URL, signed with a source's secret."""

import time
from collections.abc import Collection, Iterator, Mapping, Sequence

from msgspec import Struct

from hookscope.content.json_tokens import is_json
from hookscope.errors import HookscopeError
from hookscope.http_client.client import send_each
from hookscope.http_client.urls import checked_url
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Envelope
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.model.source import Key, Source
from hookscope.scenarios.compose import sign_as_vendor, tampered
from hookscope.scenarios.templates import Scenario, build_requests
from hookscope.scenarios.twists import DELAY_SECONDS, PlannedDelivery, Twist, plan_deliveries
from hookscope.usecases.sources.own_events import record_own_events
from hookscope.usecases.sources.secrets import live_keys
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import read_envelope
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile

_WELL_PAST_TOLERANCE = 600


class SentDelivery(Struct, frozen=True):
    planned: PlannedDelivery
    envelope: Envelope
    response: Response

    @property
    def as_expected(self) -> bool:
        """Whether a valid delivery was accepted, or a tampered or stale one was refused."""
        invalid = self.planned.twist in (Twist.TAMPER, Twist.STALE)
        return self.response.status is not None and self.response.ok != invalid


def plan_scenario(
    scenario: Scenario, values: Mapping[str, str] | None = None, twists: Collection[Twist] = (), seed: int = 0
) -> list[PlannedDelivery]:
    """Fills in a scenario's values and applies the twists, giving the deliveries to send."""
    requests = build_requests(scenario, values or {}, now_ms())
    # A value that stands for a number has no quotes. The handler must not get the blame for a typo in it.
    if not _all_json(requests) and _all_json(build_requests(scenario, {}, now_ms())):
        raise HookscopeError(
            _("With these values the body is not JSON. Give a number where one is expected.")
        )
    return plan_deliveries(requests, twists, seed)


def dropped_event_note(scenario: Scenario, plan: Sequence[PlannedDelivery]) -> str | None:
    """Returns a sentence that names the event that the plan drops, if it drops one."""
    count = len(scenario.events)
    for number in set(range(1, count + 1)) - {planned.number for planned in plan}:
        return _("Event {number} of {count} was dropped.").format(number=number, count=count)
    return None


def play_scenario(
    workspace: Workspace,
    source: Source,
    plan: Sequence[PlannedDelivery],
    url: str,
    progress: Progress = no_progress,
) -> Iterator[SentDelivery]:
    """Signs and sends the planned deliveries one at a time, and stops if the URL does not answer."""
    checked_url(url)
    profile, key = workspace.vendors.require(source.vendor), live_keys(workspace, source)[0]
    record_own_events(workspace, source, [planned.request for planned in plan])
    for planned, send, _report in send_each(plan, len(plan), profile.transport.timeout, progress):
        if planned.twist is Twist.DELAY:
            time.sleep(DELAY_SECONDS)
        response = send(signed_request(profile, key, planned), url)
        yield SentDelivery(planned, read_envelope(profile, source, Payload(planned.request)), response)
        if response.status is None:
            return


def signed_request(profile: Profile, key: Key, planned: PlannedDelivery, offset: int = 0) -> Request:
    """Signs a planned delivery and applies its twist. `offset` moves the signing time, in seconds."""
    assert key.value is not None
    if planned.twist is Twist.STALE:
        offset -= profile.signature.tolerance + _WELL_PAST_TOLERANCE
    seconds = now_ms() // 1000 + offset
    request = sign_as_vendor(profile, planned.request, key.value, seconds, key.secret.key_id, planned.attempt)
    return tampered(request) if planned.twist is Twist.TAMPER else request


def _all_json(requests: Sequence[Request]) -> bool:
    return all(is_json(request.body) for request in requests)
