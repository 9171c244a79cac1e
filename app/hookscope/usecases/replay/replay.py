"""Sending logged deliveries to any URL: byte for byte, signed anew, or edited first."""

import time
from collections.abc import Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.client import send_each
from hookscope.http_client.urls import checked_url, default_timeout, whole_url
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Delivery
from hookscope.model.progress import Progress, no_progress
from hookscope.model.provenance import VerdictBasis
from hookscope.model.request import Request
from hookscope.model.send_attempt import SendAttempt, SendMode
from hookscope.model.source import Key, Secret
from hookscope.model.verdict import Verdict
from hookscope.store import deliveries, send_attempts
from hookscope.store import sources as source_store
from hookscope.usecases.deliveries.inspection import Inspection, inspect
from hookscope.usecases.diagnosis.causes import proven_secret_id
from hookscope.usecases.forwarding.acceptance import record_attempt
from hookscope.usecases.replay.resign import Signer, has_expired, likely_secrets, resigned, signing_key
from hookscope.usecases.replay.responses import SendResult
from hookscope.usecases.sources.typed_secrets import typed_secret_for
from hookscope.usecases.workspace import Workspace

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
    return ReplayDefaults(inspection, next(filter(None, urls), ""), secrets, needs_typing, typed, expired)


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
        request, mode, label = plan.edited or arrival.request, SendMode.REPLAYED, None
        if plan.signer:
            profile, key = signing_key(workspace, inspect(workspace, delivery.id), plan.signer)
            request, mode, label = resigned(profile, request, key), SendMode.RESIGNED, key.secret.label
        if plan.edited not in (None, arrival.request):
            mode = SendMode.EDITED
        edited_host = request.header(b"host") != arrival.request.header(b"host")
        host = plan.host or (request.header(b"host") if edited_host else None)
        attempt = SendAttempt(mode, now_ms(), url, send(request, url, host=host))
        record_attempt(workspace, delivery.id, attempt, same_event=request.body == arrival.request.body)
        yield SendResult(delivery, attempt, label)
        if attempt.response.status is None:
            return
