"""Sending deliveries to their source's handler, untouched. Nothing here signs."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.clock import now_ms
from hookscope.model.progress import Progress, unwatched
from hookscope.model.reply import Forward, Manner, Outcome, Reply
from hookscope.model.request import Request
from hookscope.model.source import Source
from hookscope.model.verdict import Flag, Verdict
from hookscope.store import deliveries, forwards, search, settings
from hookscope.store.log import Log
from hookscope.usecases.handling import TIMEOUT, Sent, new_sender
from hookscope.usecases.replaying import whole_deliveries
from hookscope.usecases.workspace import Workspace

if TYPE_CHECKING:
    from hookscope.sender.wire import Sender

MARK_HEADER = b"Hookscope-Forward"


def queue_new(log: Log, source: Source, up_to: int) -> bool:
    """Queue the next few arrivals that are to be forwarded. Returns whether there may be more.

    `up_to` is the newest id that is known to have come under these settings of the source.
    """
    return forwards.consider_new(log, source.name, up_to, partial(_decide, log, source))


def _decide(log: Log, source: Source, candidate: forwards.Candidate) -> Forward | None:
    if candidate.marked:
        return Forward.HELD_LOOP
    on_request = candidate.verdict is Verdict.UNVERIFIED and source.forward_unverified
    if candidate.verdict is not Verdict.VERIFIED and not on_request:
        return None
    repeat = Flag.DUPLICATE in candidate.flags or (
        Flag.RETRY in candidate.flags and forwards.event_was_forwarded(log, source.name, candidate)
    )
    return Forward.HELD_REPEAT if repeat and not source.forward_repeats else Forward.DUE


def send_forward(
    log: Log,
    sender: "Sender",
    delivery_id: int,
    request: Request,
    url: str,
    meanwhile: Callable[[], object] = lambda: None,
) -> Reply:
    """No URL tells whether it leads back here, by a tunnel or another name, so the forward is marked."""
    mark, newest, sent_at = f"{delivery_id}.{forwards.mark(log)}".encode(), search.newest_id(log), now_ms()
    outcome = sender.send(replace(request, headers=(*request.headers, (MARK_HEADER, mark))), url, meanwhile)
    if echo := forwards.first_with_header(log, b" " + mark, newest):
        problem = _("It came back as #{id}: the forwarding URL leads to Hookscope itself, not to a handler.")
        outcome = Outcome(outcome.seconds, error=problem.format(id=echo))
    return Reply(Manner.FORWARDED, sent_at, url, outcome)


def destinations(workspace: Workspace, ids: Sequence[int]) -> dict[str, str]:
    """The forwarding URL of each of their sources. Raises for a delivery that cannot be forwarded."""
    urls = {source.name: source.forward_url for source in settings.sources(workspace.log)}
    needed = {}
    for delivery in whole_deliveries(workspace, ids):
        if not (url := urls.get(delivery.source)):
            problem = _("#{id} is in {source}, which has no forwarding URL. Replay it instead.")
            raise HookscopeError(problem.format(id=delivery.id, source=delivery.source))
        needed[delivery.source] = url
    return needed


def forward_now(
    workspace: Workspace, ids: Sequence[int], progress: Progress = unwatched, timeout: float = TIMEOUT
) -> Iterator[Sent]:
    """On request, whatever their verdicts and flags. A handler that does not answer is sent no more."""
    log, urls = workspace.log, destinations(workspace, ids)
    silent = set()
    with new_sender(timeout) as sender:
        for done, (delivery, arrival) in enumerate(deliveries.with_arrivals(log, ids)):
            report = partial(progress, done, len(ids))
            report()
            if (url := urls[delivery.source]) not in silent:
                reply = send_forward(log, sender, delivery.id, arrival.request, url, report)
                forwards.record(log, {delivery.id: reply})
                if reply.outcome.status is None:
                    silent.add(url)
                yield Sent(delivery, reply)
