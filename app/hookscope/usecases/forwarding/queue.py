"""Sending deliveries to their source's handler, untouched. Nothing here signs."""

from collections.abc import Iterator, Sequence
from functools import partial

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.client import Send, send_each
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.model.send_attempt import ForwardState, SendAttempt, SendMode
from hookscope.model.source import Source
from hookscope.model.verdict import Flag, Verdict
from hookscope.store import deliveries, forwards, search
from hookscope.store import sources as source_store
from hookscope.store.database import Log
from hookscope.usecases.replay.replay import whole_deliveries
from hookscope.usecases.replay.responses import TIMEOUT, SendResult
from hookscope.usecases.workspace import Workspace

MARK_HEADER = b"Hookscope-Forward"


def queue_new(log: Log, source: Source, up_to: int) -> bool:
    """Queue the next few arrivals that are to be forwarded. Returns whether there may be more.

    `up_to` is the newest id that is known to have come under these settings of the source.
    """
    return forwards.consider_new(log, source.name, up_to, partial(_forward_state, log, source))


def _forward_state(log: Log, source: Source, candidate: forwards.Candidate) -> ForwardState | None:
    """Decides whether a new delivery is due or held back. None means that it is not forwarded."""
    if candidate.marked:
        return ForwardState.HELD_LOOP
    opted_in = candidate.verdict is Verdict.UNVERIFIED and source.forward_unverified
    if candidate.verdict is not Verdict.VERIFIED and not opted_in:
        return None
    repeat = Flag.DUPLICATE in candidate.flags or (
        Flag.RETRY in candidate.flags and forwards.event_was_forwarded(log, source.name, candidate)
    )
    return ForwardState.HELD_REPEAT if repeat and not source.forward_repeats else ForwardState.DUE


def send_forward(log: Log, send: Send, delivery_id: int, request: Request, url: str) -> SendAttempt:
    """Forwards one delivery, and reports an error if it comes back to Hookscope.

    A URL may lead back here through a tunnel or another name, so a header marks each forward.
    """
    mark, newest, sent_at = f"{delivery_id}.{forwards.mark(log)}".encode(), search.newest_id(log), now_ms()
    response = send(replace(request, headers=(*request.headers, (MARK_HEADER, mark))), url)
    if echo := forwards.first_with_header(log, b" " + mark, newest):
        problem = _("It came back as #{id}: the forwarding URL leads to Hookscope itself, not to a handler.")
        response = Response(None, seconds=response.seconds, error=problem.format(id=echo))
    return SendAttempt(SendMode.FORWARDED, sent_at, url, response)


def destinations(workspace: Workspace, ids: Sequence[int]) -> dict[str, str]:
    """Returns the forwarding URL of each source of these deliveries, or raises if one cannot be sent."""
    urls = {source.name: source.forward_url for source in source_store.all_sources(workspace.log)}
    needed = {}
    for delivery in whole_deliveries(workspace, ids):
        if not (url := urls.get(delivery.source)):
            problem = _("#{id} is in {source}, which has no forwarding URL. Replay it instead.")
            raise HookscopeError(problem.format(id=delivery.id, source=delivery.source))
        needed[delivery.source] = url
    return needed


def forward_now(
    workspace: Workspace, ids: Sequence[int], progress: Progress = no_progress, timeout: float = TIMEOUT
) -> Iterator[SendResult]:
    """Forwards deliveries on request, whatever their verdicts and flags.

    A handler that does not answer is sent no more.
    """
    log, urls = workspace.log, destinations(workspace, ids)
    unresponsive = set()
    logged = deliveries.with_arrivals(log, ids)
    for (delivery, arrival), send, _report in send_each(logged, len(ids), timeout, progress):
        if (url := urls[delivery.source]) not in unresponsive:
            attempt = send_forward(log, send, delivery.id, arrival.request, url)
            forwards.record(log, {delivery.id: attempt})
            if attempt.response.status is None:
                unresponsive.add(url)
            yield SendResult(delivery, attempt)
