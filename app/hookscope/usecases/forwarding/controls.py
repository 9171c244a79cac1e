"""What a user can do to a destination's queue: pause, resume, step, skip and send again."""

from collections.abc import Sequence

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.destination import Destination
from hookscope.model.send_attempt import ForwardState
from hookscope.store import destinations as destination_store
from hookscope.store import forwards
from hookscope.usecases.workspace import Workspace

_DUE, _FAILED = ForwardState.DUE, ForwardState.FAILED


def pause(workspace: Workspace, destination: Destination) -> None:
    """Lets nothing more leave. A delivery that the handler already has is still awaited."""
    with workspace.log.writing():
        destination_store.update(
            workspace.log, replace(_current(workspace, destination), paused=True, steps=0)
        )


def resume(workspace: Workspace, destination: Destination) -> None:
    """Lets the queue run. If it had stopped at a failure, that delivery goes first."""
    with workspace.log.writing():
        destination = _current(workspace, destination)
        if destination.stop_on_failure:
            _requeue(workspace, destination, None)
        destination_store.update(workspace.log, replace(destination, paused=False, steps=0))


def step(workspace: Workspace, destination: Destination) -> int:
    """Lets one more delivery leave, keeps the rest paused, and returns the id that heads the queue."""
    with workspace.log.writing():
        destination = _current(workspace, destination)
        head = _head(workspace, destination)
        forwards.move(workspace.log, destination.id, _FAILED, _DUE, [head])
        waiting = len(forwards.in_state(workspace.log, destination.id, _DUE, limit=destination.steps + 1))
        destination_store.update(workspace.log, replace(destination, paused=True, steps=waiting))
    return head


def skip(workspace: Workspace, destination: Destination, ids: Sequence[int] = ()) -> Sequence[int]:
    """Sets waiting or failed deliveries aside, by default the one that heads the queue. Returns their ids."""
    with workspace.log.writing():
        ids = ids or [_head(workspace, _current(workspace, destination))]
        for delivery_id in ids:
            if forwards.state_of(workspace.log, destination.id, delivery_id) not in (_DUE, _FAILED):
                problem = _("#{id} is neither waiting for {name} nor failed there.")
                raise HookscopeError(problem.format(id=delivery_id, name=destination.title))
        forwards.put(workspace.log, destination.id, ids, ForwardState.SKIPPED)
    return ids


def send_again(workspace: Workspace, destination: Destination, ids: Sequence[int] | None = None) -> int:
    """Puts deliveries back in the queue in their order of arrival, by default all that failed.

    Returns how many. Of the failed deliveries of one event, the first to be accepted holds the rest back.
    """
    with workspace.log.writing():
        count = _requeue(workspace, destination, ids)
        destination_store.update(workspace.log, _current(workspace, destination))  # Its worker looks again.
    return count


def _requeue(workspace: Workspace, destination: Destination, ids: Sequence[int] | None) -> int:
    if ids is None:
        return forwards.move(workspace.log, destination.id, _FAILED, _DUE)
    return forwards.put(workspace.log, destination.id, ids, _DUE)


def _current(workspace: Workspace, destination: Destination) -> Destination:
    if current := destination_store.by_id(workspace.log, destination.id):
        return current
    raise HookscopeError(_("{name} has been removed.").format(name=destination.title))


def _head(workspace: Workspace, destination: Destination) -> int:
    """Returns the delivery that the queue has stopped at, or else the next to leave."""
    for state in (_FAILED, _DUE) if destination.stop_on_failure else (_DUE,):
        for delivery_id in forwards.in_state(workspace.log, destination.id, state, limit=1):
            return delivery_id
    raise HookscopeError(_("Nothing is waiting for {name}.").format(name=destination.title))
