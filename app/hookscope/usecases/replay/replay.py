"""Sending logged deliveries to any URL: byte for byte, signed anew, or edited first."""

import time
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.client import SendWithHost, send_each
from hookscope.http_client.urls import checked_url, default_timeout, whole_url
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Delivery
from hookscope.model.progress import Progress, no_progress
from hookscope.model.provenance import VerdictBasis
from hookscope.model.request import Arrival, Request
from hookscope.model.send_attempt import SendAttempt, SendMode
from hookscope.model.source import Key, Secret
from hookscope.model.verdict import Verdict
from hookscope.store import deliveries, send_attempts
from hookscope.store import sources as source_store
from hookscope.usecases.deliveries.inspection import Inspection, inspect
from hookscope.usecases.diagnosis.causes import proven_secret_id
from hookscope.usecases.forwarding.acceptance import record_attempt
from hookscope.usecases.replay.addressing import called_url, send_url
from hookscope.usecases.replay.resign import (
    Signer,
    has_expired,
    is_bound_to_url,
    likely_secrets,
    resigned,
    signing_key,
    signing_source,
)
from hookscope.usecases.replay.responses import SendResult
from hookscope.usecases.replay.signing_target import signing_target
from hookscope.usecases.sources.tokens import with_tokens
from hookscope.usecases.sources.typed_secrets import typed_secret_for
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.hidden_tokens import without_echo

_POLL_SECONDS = 0.05


class ReplayPlan(Struct, frozen=True):
    """Which deliveries to replay, where to, and how."""

    ids: Sequence[int]
    """The deliveries, in the order to send them."""
    url: str
    signer: Signer | None = None
    """None leaves each signature as it was."""
    timed: bool = False
    """Keep the gaps that there were between their arrivals."""
    edited: Request | None = None
    """Sent in place of the one delivery's own request."""
    timeout: float | None = None
    """Seconds to wait for each reply. None leaves it to where the URL is."""
    host: bytes | None = None
    """A Host header that the user set. One that differs in `edited` is sent too."""

    def for_deliveries(self, ids: Sequence[int]) -> "ReplayPlan | None":
        """Adapts this plan to other deliveries, or returns None if the user must be asked.

        An edit or a chosen secret applies only to the deliveries that it was made for.
        """
        if ids == self.ids:
            return self
        if self.signer and self.signer.typed is not None:
            return None
        return replace(self, ids=ids, edited=None, host=None, signer=self.signer and Signer())


class ReplayDefaults(Struct, frozen=True):
    inspection: Inspection
    url: str
    secrets: list[Secret]
    """The secrets that may sign it, the likeliest first."""
    needs_typing: bool
    """It was checked with a typed secret, and no source's secret fits it."""
    typed: Key | None
    """That secret, while it is in memory."""
    expired: bool
    """It is verified, but a handler would now refuse its timestamp."""
    bound_to_url: bool = False
    """It is verified, but its signature covers the URL that it first came to."""


def replay_defaults(workspace: Workspace, delivery_id: int) -> ReplayDefaults:
    """Suggests a URL for a replay of this delivery, and the secrets that may sign it."""
    inspection = inspect(workspace, delivery_id)
    secrets = likely_secrets(workspace, inspection)
    replayed = send_attempts.last_replay_urls(workspace.log)
    forwarded = {source.name: source.forward_url for source in source_store.all_sources(workspace.log)}
    names = [inspection.delivery.source, *(secret.source for secret in secrets[:1])]
    urls = [known.get(name) for name in names for known in (replayed, forwarded)]
    urls += replayed.values()  # Never the URL that an import names: a file must not choose where we send.
    needs_typing = inspection.basis is VerdictBasis.TYPED and proven_secret_id(workspace, inspection) is None
    typed = typed_secret_for(workspace, inspection)
    profile, verified = inspection.profile, inspection.delivery.verdict is Verdict.VERIFIED
    expired = bool(verified and profile and has_expired(profile, inspection.arrival.request))
    bound = verified and is_bound_to_url(profile, inspection.arrival.request)
    url = next(filter(None, urls), "")
    return ReplayDefaults(inspection, url, secrets, needs_typing, typed, expired, bound)


def whole_deliveries(workspace: Workspace, ids: Sequence[int]) -> Iterator[Delivery]:
    """Yields the deliveries, and raises for one that is missing or whose body was truncated."""
    missing = set(ids)
    for delivery in deliveries.stream(workspace.log, ids):
        missing.discard(delivery.id)
        if delivery.verdict is Verdict.TOO_LARGE and inspect(workspace, delivery.id).arrival.cut:
            problem = _("Only the start of #{id} was kept, since it was too large, so it cannot be sent.")
            raise HookscopeError(problem.format(id=delivery.id))
        if delivery.verdict is Verdict.NOT_HTTP:
            raise HookscopeError(
                _("#{id} is not an HTTP request, so it cannot be sent.").format(id=delivery.id)
            )
        yield delivery
    if missing:
        raise HookscopeError(_("There is no delivery #{id} in the log.").format(id=min(missing)))


def check_plan(workspace: Workspace, plan: ReplayPlan) -> None:
    """Raises what would stop the replay, before anything is sent."""
    checked_url(plan.url)
    one_of_each = {(each.source, each.vendor): each.id for each in whole_deliveries(workspace, plan.ids)}
    if plan.signer:
        for delivery_id in one_of_each.values():
            signing_key(workspace, inspect(workspace, delivery_id), plan.signer)


def replay(workspace: Workspace, plan: ReplayPlan, progress: Progress = no_progress) -> Iterator[SendResult]:
    """Sends the plan's deliveries one at a time, and records each response.

    Re-signing happens just before each send. The replay ends early if the URL does not answer.
    """
    check_plan(workspace, plan)
    url, timeout, start = whole_url(plan.url), plan.timeout or default_timeout(plan.url), None
    logged = deliveries.with_arrivals(workspace.log, plan.ids)
    for (delivery, arrival), send, report in send_each(logged, len(plan.ids), timeout, progress):
        if plan.timed and arrival.timed:
            start = start or time.monotonic() - delivery.received_at / 1000
            while (wait := start + delivery.received_at / 1000 - time.monotonic()) > 0:
                time.sleep(min(wait, _POLL_SECONDS))
                report()
        result = _replay_one(workspace, replace(plan, url=url), delivery, arrival, send)
        yield result
        if result.reply.response.status is None:
            return


def _replay_one(
    workspace: Workspace, plan: ReplayPlan, delivery: Delivery, arrival: Arrival, send: SendWithHost
) -> SendResult:
    request, url, mode, label = plan.edited or arrival.request, plan.url, SendMode.REPLAYED, None
    profile, same_event = workspace.vendors.get(delivery.vendor), request.body == arrival.request.body
    edited_host = request.header(b"host") != arrival.request.header(b"host")
    host = plan.host or (request.header(b"host") if edited_host else None)
    if plan.signer:
        inspection = inspect(workspace, delivery.id)
        profile, key = signing_key(workspace, inspection, plan.signer)
        target = signing_target(workspace, signing_source(workspace, inspection, key), url, host)
        request, mode, label = resigned(profile, request, key, target), SendMode.RESIGNED, key.secret.label
        url = send_url(url, request)
    if plan.edited not in (None, arrival.request):
        mode = SendMode.EDITED
    request, sent_at = with_tokens(workspace, arrival, request), now_ms()
    response = without_echo(profile, request, send(request, url, host=host))
    attempt = SendAttempt(mode, sent_at, plan.url, response)
    record_attempt(workspace, delivery.id, attempt, same_event=same_event)
    refused = response.status and not response.ok
    note = _refusal_note(plan, profile, arrival, request, called_url(url, host)) if refused else None
    return SendResult(delivery, attempt, label, note)


def _refusal_note(
    plan: ReplayPlan, profile: Profile | None, arrival: Arrival, sent: Request, called: str
) -> str | None:
    """Says what about the replay itself may be why a handler refused it."""
    if profile and plan.signer and profile.signature.uses_public_key:
        return _("It was signed with a test key pair, whose public key the handler must hold.")
    if not plan.signer and is_bound_to_url(profile, sent) and called != arrival.url.partition("?")[0]:
        return _("Its signature covers the URL that it first came to. Re-sign it for this one.")
    if sent.body and sent.header(b"content-type") is None:  # People often paste only the signature's header.
        return _("It has no Content-Type header, which many handlers need. Edit it to add one.")
    return None
