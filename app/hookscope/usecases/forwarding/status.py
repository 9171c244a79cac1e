"""How each destination is doing: its state in a word and a sentence, its counts, and its queue."""

from enum import StrEnum

from msgspec import Struct

from hookscope.i18n import N_, _
from hookscope.model.destination import Destination, Stall
from hookscope.model.send_attempt import HELD, ForwardState
from hookscope.store import destinations as destination_store
from hookscope.store import forward_status, forwards
from hookscope.text import local_time
from hookscope.usecases.forwarding.destinations import all_destinations
from hookscope.usecases.workspace import Workspace


class QueueState(StrEnum):
    """What a destination's queue is doing. Scripts rely on these values."""

    IDLE = "idle"
    QUEUED = "queued"
    SLOW = "slow"
    WAITING = "waiting"
    PAUSED = "paused"
    STOPPED = "stopped"


_QUEUE_LABELS = {
    QueueState.IDLE: N_("Up to date"),
    QueueState.QUEUED: N_("Queued"),
    QueueState.SLOW: N_("Awaiting a reply"),
    QueueState.WAITING: N_("Waiting"),
    QueueState.PAUSED: N_("Paused"),
    QueueState.STOPPED: N_("Stopped"),
}


class DestinationStatus(Struct, frozen=True):
    """A destination with its counts, and what holds its queue up."""

    destination: Destination
    waiting: int
    failed: int
    held: int
    accepted: int
    """All that it ever accepted, deleted deliveries included."""
    stall: Stall | None
    stopped_at: int | None
    """The failed delivery that the queue has stopped at."""

    @property
    def state(self) -> QueueState:
        if self.stall and self.stall.problem is None:
            return QueueState.SLOW
        if self.destination.paused:
            return QueueState.PAUSED
        if self.stopped_at:
            return QueueState.STOPPED
        if self.stall:
            return QueueState.WAITING
        return QueueState.QUEUED if self.waiting else QueueState.IDLE

    @property
    def label(self) -> str:
        if self.state is QueueState.IDLE and self.failed:
            return _("Has failures")
        if self.state is QueueState.IDLE and not self.accepted:
            return _("Nothing sent yet")
        return _(_QUEUE_LABELS[self.state])

    @property
    def reason(self) -> str | None:
        """Says why the queue is not moving, and what moves it."""
        state, stall = self.state, self.stall
        if state is QueueState.STOPPED:
            text = _(
                "It stopped at #{id}, which failed. Resume tries that again, and Skip goes on without it."
            )
            return text.format(id=self.stopped_at)
        if state is QueueState.PAUSED:
            text = _("Deliveries wait in order. Step sends the next one.")
            return f"{text} {stall.problem}" if stall and self.destination.steps else text
        if stall is None:
            return None
        since = local_time(stall.since, dated=False, precision="seconds")
        if state is QueueState.SLOW:
            text = _(
                "The handler has had #{id} since {time}, perhaps at a breakpoint. The rest wait behind it."
            )
            return text.format(id=stall.delivery_id, time=since)
        text = _("{problem} Deliveries have waited since {time}, and go out in order by themselves.")
        return text.format(problem=stall.problem, time=since)


def destination_statuses(workspace: Workspace, source: str | None = None) -> list[DestinationStatus]:
    return [status_of(workspace, each) for each in all_destinations(workspace, source)]


def status_of(workspace: Workspace, destination: Destination) -> DestinationStatus:
    log, own = workspace.log, destination.id
    failed = forwards.in_state(log, own, ForwardState.FAILED, limit=1) if destination.stop_on_failure else []
    return DestinationStatus(
        destination,
        waiting=forward_status.count(log, [ForwardState.DUE], own),
        failed=forward_status.count(log, [ForwardState.FAILED], own),
        held=forward_status.count(log, HELD, own),
        accepted=forward_status.accepted_so_far(log, own),
        stall=destination_store.stall_of(log, own),
        stopped_at=next(iter(failed), None),
    )


def count_failed(workspace: Workspace) -> int:
    """Counts the deliveries that `is:forward_failed` lists."""
    return forward_status.count_failed_deliveries(workspace.log)
