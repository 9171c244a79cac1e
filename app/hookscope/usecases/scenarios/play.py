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
from hookscope.usecases.replay.addressing import SigningTarget, send_url
from hookscope.usecases.replay.signing_target import keys_to_sign_with, signing_target
from hookscope.usecases.sources.own_events import record_own_events
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import read_envelopes
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.signature import Coverage, coverage
from hookscope.vendors.signing.signed_bytes import NO_CONTEXT

_WELL_PAST_TOLERANCE = 600


class SentDelivery(Struct, frozen=True):
    planned: PlannedDelivery
    envelope: Envelope
    response: Response
    unnoticeable: bool = False
    """Its twist changed what the vendor does not sign or check, so a handler may accept it."""

    @property
    def as_expected(self) -> bool:
        """Whether a valid delivery was accepted, or a tampered or stale one was refused."""
        invalid = self.planned.twist in (Twist.TAMPER, Twist.STALE)
        return self.response.status is not None and (self.unnoticeable or self.response.ok != invalid)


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
    profile, key = workspace.vendors.require(source.vendor), keys_to_sign_with(workspace, source)[0]
    target = signing_target(workspace, source, url)
    record_own_events(workspace, source, [planned.request for planned in plan])
    for planned, send, _report in send_each(plan, len(plan), profile.transport.timeout, progress):
        if planned.twist is Twist.DELAY:
            time.sleep(DELAY_SECONDS)
        request = signed_request(profile, key, planned, target=target)
        response = send(request, send_url(url, request))
        unnoticeable = (planned.twist is Twist.STALE and not profile.signature.checks_clock) or (
            planned.twist is Twist.TAMPER and coverage(profile.signature, request) is Coverage.NONE
        )
        yield SentDelivery(planned, first_envelope(profile, source, request), response, unnoticeable)
        if response.status is None:
            return


def unnoticeable_note(sent: Sequence[SentDelivery]) -> str | None:
    """Returns a sentence that says why a tampered or stale delivery may rightly have been accepted."""
    notes = {
        Twist.TAMPER: _("This vendor does not sign the body, so no handler can notice the tampering."),
        Twist.STALE: _("This vendor sets no limit on a signature's age, so an old one may be accepted."),
    }
    twists = {each.planned.twist for each in sent if each.unnoticeable}
    return " ".join(note for twist, note in notes.items() if twist in twists) or None


def first_envelope(profile: Profile, source: Source, request: Request) -> Envelope:
    """Returns the envelope of a request's event, or of the first in its batch."""
    return next(iter(read_envelopes(profile, source, Payload(request))), Envelope())


def signed_request(
    profile: Profile, key: Key, planned: PlannedDelivery, offset: int = 0, target: SigningTarget | None = None
) -> Request:
    """Signs a planned delivery and applies its twist. `offset` moves the signing time, in seconds."""
    assert key.value is not None
    if planned.twist is Twist.STALE:
        offset -= profile.signature.tolerance + _WELL_PAST_TOLERANCE
    seconds = now_ms() // 1000 + offset
    request, context = planned.request, NO_CONTEXT
    if target:
        request, context = target.addressed(profile.signature, request, both_queries=True), target.context
    request = sign_as_vendor(
        profile, request, key.value, seconds, key.secret.key_id, planned.attempt, context
    )
    return tampered(request, profile.signature) if planned.twist is Twist.TAMPER else request


def _all_json(requests: Sequence[Request]) -> bool:
    return all(is_json(request.body) for request in requests)
