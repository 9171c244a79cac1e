"""The icon, tone and word for each state of a queue and of a forward."""

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.table import Cell
from hookscope.model.send_attempt import ForwardState
from hookscope.usecases.forwarding.labels import forward_label
from hookscope.usecases.forwarding.status import DestinationStatus, QueueState

_OF_QUEUE = {
    QueueState.IDLE: (Tone.GOOD, "good"),
    QueueState.QUEUED: (Tone.ACCENT, "send"),
    QueueState.SLOW: (Tone.ACCENT, "clock"),
    QueueState.WAITING: (Tone.WARNING, "clock"),
    QueueState.PAUSED: (Tone.WARNING, "pause"),
    QueueState.STOPPED: (Tone.BAD, "bad"),
}
_OF_FORWARD = {
    ForwardState.ACCEPTED: (Tone.GOOD, "check"),
    ForwardState.RECOVERED: (Tone.MUTED, "check"),
    ForwardState.FAILED: (Tone.BAD, "close"),
    ForwardState.DUE: (Tone.WARNING, "clock"),
}


def queue_cell(status: DestinationStatus) -> Cell:
    if status.state is QueueState.IDLE and status.failed:
        return Cell(status.label, Tone.BAD, "warning")
    if status.state is QueueState.IDLE and not status.accepted:
        return Cell(status.label, Tone.MUTED, "info")
    return Cell(status.label, *_OF_QUEUE[status.state])


def forward_cell(state: ForwardState) -> Cell:
    return Cell(forward_label(state), *_OF_FORWARD.get(state, (Tone.MUTED, "pause")))
