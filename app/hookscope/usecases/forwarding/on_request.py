"""Forwarding chosen deliveries at once, without the queue, whatever their verdicts and flags."""

from collections.abc import Iterator, Sequence
from functools import partial

from hookscope.errors import HookscopeError
from hookscope.http_client.client import new_client
from hookscope.i18n import _
from hookscope.model.destination import Destination
from hookscope.model.progress import Progress, no_progress
from hookscope.model.send_attempt import ForwardOutcome, ForwardState, SendAttempt
from hookscope.store import deliveries, forwards
from hookscope.store.database import Log
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.forwarding.outgoing import ForwardSender, is_away, timeout_of
from hookscope.usecases.forwarding.rules import passes_filter
from hookscope.usecases.replay.replay import whole_deliveries
from hookscope.usecases.replay.responses import SendResult
from hookscope.usecases.workspace import Workspace

ForwardPlan = dict[int, list[Destination]]
"""The destinations of each delivery, in the order of sending."""


def plan_forwards(workspace: Workspace, ids: Sequence[int], name: str | None = None) -> ForwardPlan:
    """Chooses where each delivery goes, or raises if one cannot be sent.

    Without a destination's `name`, it goes where it has failed, or else wherever a filter lets it.
    """
    everyone, plan = all_destinations(workspace), {}
    for delivery in whole_deliveries(workspace, ids):
        own = [each for each in everyone if each.source == delivery.source and name in (None, each.name)]
        if not own and name:
            problem = _("#{id} is in {source}, which has no destination named {name}.")
            raise HookscopeError(problem.format(id=delivery.id, source=delivery.source, name=name))
        if not own:
            problem = _("#{id} is in {source}, which has no forwarding URL. Replay it instead.")
            raise HookscopeError(problem.format(id=delivery.id, source=delivery.source))
        if len(own) > 1:
            state = partial(forwards.state_of, workspace.log, delivery_id=delivery.id)
            failed = [each for each in own if state(each.id) is ForwardState.FAILED]
            own = failed or [each for each in own if passes_filter(workspace, each, delivery.id)]
        if not own:
            problem = _("No destination of {source} has a filter that matches #{id}. Replay it instead.")
            raise HookscopeError(problem.format(id=delivery.id, source=delivery.source))
        plan[delivery.id] = own
    return plan


def planned_urls(plan: ForwardPlan) -> set[str]:
    return {destination.url for destinations in plan.values() for destination in destinations}


def planned_count(plan: ForwardPlan) -> int:
    return sum(map(len, plan.values()))


def forward_now(
    workspace: Workspace, plan: ForwardPlan, progress: Progress = no_progress, timeout: float | None = None
) -> Iterator[SendResult]:
    """Sends what the plan says, and records each response. A handler that does not answer is sent no more."""
    senders = {each: ForwardSender(workspace, each) for each in {*(d for ds in plan.values() for d in ds)}}
    with new_client(0) as client:
        for done, (delivery, arrival) in enumerate(deliveries.with_arrivals(workspace.log, list(plan))):
            progress(done, len(plan))
            send = partial(client.send, on_wait=partial(progress, done, len(plan)))
            for destination in filter(senders.__contains__, plan[delivery.id]):
                client.timeout = timeout or timeout_of(destination)
                attempt = senders[destination].send(send, delivery.id, delivery.verdict, arrival.request)
                _record(workspace.log, destination, delivery.id, attempt)
                if attempt.response.status is None:
                    del senders[destination]
                yield SendResult(delivery, attempt)


def _record(log: Log, destination: Destination, delivery_id: int, attempt: SendAttempt) -> None:
    with log.writing():
        waiting = forwards.state_of(log, destination.id, delivery_id) is ForwardState.DUE
        state = ForwardState.ACCEPTED if attempt.response.ok else ForwardState.FAILED
        if waiting and is_away(attempt.response):
            state = ForwardState.DUE
        elif state is ForwardState.FAILED:
            forwards.put(log, destination.id, [delivery_id], state)
        forwards.settle(log, destination.id, [ForwardOutcome(delivery_id, state, attempt)])
