"""Lists forwards: those of one destination, and those of one delivery that are still open."""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.destination import Destination
from hookscope.model.response import MAX_RESPONSE, Response, is_success
from hookscope.model.send_attempt import ForwardState, SendAttempt, SendMode
from hookscope.store import deliveries, forward_status, send_attempts
from hookscope.store.forward_status import Forward
from hookscope.text import shortened
from hookscope.usecases.replay.responses import forward_note
from hookscope.usecases.workspace import Workspace

LISTED = 100
"""The most rows that `list_queue` returns."""

_ANSWERED = (ForwardState.ACCEPTED, ForwardState.FAILED, ForwardState.RECOVERED)
_RECENT_REPLIES = 50
_QUOTED = 160
_SEARCHED = 4096


class QueueRow(NamedTuple):
    delivery: Delivery
    forward: Forward


class QueueListing(NamedTuple):
    rows: list[QueueRow]
    reply_times: list[tuple[float, bool]]
    """The seconds that each of the latest replies took, and whether it was a 2xx. Oldest first."""


class OpenForward(NamedTuple):
    """A forward that has failed or still waits, and a sentence that says so."""

    forward: Forward
    sentence: str


def list_queue(
    workspace: Workspace, destination: Destination, states: Sequence[ForwardState]
) -> QueueListing:
    """Lists a destination's newest forwards in these states or, of those that wait, the next to leave."""
    log, newest = workspace.log, list(states) != [ForwardState.DUE]
    listed = forward_status.of_destination(log, destination.id, states, LISTED, newest=newest)
    by_id = {each.delivery_id: each for each in listed}
    answered = forward_status.of_destination(log, destination.id, _ANSWERED, _RECENT_REPLIES, newest=True)
    return QueueListing(
        [QueueRow(delivery, by_id[delivery.id]) for delivery in deliveries.read(log, list(by_id))],
        [(each.seconds, is_success(each.status)) for each in reversed(answered) if each.seconds is not None],
    )


def last_attempt(workspace: Workspace, forward: Forward) -> SendAttempt | None:
    """Returns the latest try of a forward, with the handler's whole response."""
    for attempt in reversed(send_attempts.of_delivery(workspace.log, forward.delivery_id, _RECENT_REPLIES)):
        if attempt.mode is SendMode.FORWARDED and attempt.destination_id in (None, forward.destination_id):
            return attempt
    return None


def open_forwards(workspace: Workspace, delivery_id: int) -> list[OpenForward]:
    """Returns a delivery's failed and waiting forwards. A refusal is quoted."""
    found = []
    for forward in forward_status.of_deliveries(workspace.log, [delivery_id]):
        if forward.state in (ForwardState.FAILED, ForwardState.DUE):
            attempt = last_attempt(workspace, forward) if forward.state is ForwardState.FAILED else None
            words = attempt and _gist(attempt.response)
            quoted = _("It said: {words}").format(words=words) if words else None
            found.append(OpenForward(forward, " ".join(filter(None, [forward_note(forward), quoted]))))
    return found


def _gist(response: Response) -> str:
    """Returns the start of a body that is text. Of an HTML page it takes the error's line, or the title."""
    text = (response.decoded_body(MAX_RESPONSE) or b"")[:_SEARCHED].decode("utf-8", "replace").strip()
    if text.startswith("<"):  # Express puts the error in <pre>, and Django and Flask in <title>.
        line = re.search(r"<pre>([^<]+)", text) or re.search(r"<title>([^<]+)", text)
        text = html.unescape(line[1]) if line else ""
    words = shortened(" ".join(text.split()), _QUOTED)
    return "" if "\ufffd" in words else words
