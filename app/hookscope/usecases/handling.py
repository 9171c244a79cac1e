"""What handlers made of a delivery: their replies, and where it stands with forwarding."""

from collections.abc import Sequence
from http import HTTPStatus
from typing import TYPE_CHECKING

from msgspec import Struct

from hookscope.language import N_, _, ngettext
from hookscope.model.delivery import Delivery
from hookscope.model.reply import Forward, Manner, Outcome, Reply
from hookscope.model.request import Request
from hookscope.store import forwards, replies
from hookscope.text import counted, duration, visible
from hookscope.usecases.body import BodyPreview, preview_note
from hookscope.usecases.workspace import Workspace

if TYPE_CHECKING:
    from hookscope.sender.wire import Sender

TIMEOUT = 30.0
"""Longer than vendors wait: a handler on a developer's machine may be starting up, or in a debugger."""

_MANNERS = {
    Manner.FORWARDED: N_("Forwarded"),
    Manner.REPLAYED: N_("Replayed"),
    Manner.RESIGNED: N_("Re-signed"),
    Manner.EDITED: N_("Edited"),
}
_STANDINGS = {
    Forward.DUE: N_("It waits its turn to be forwarded."),
    Forward.FAILED: N_("Its forward failed. It is sent again only on request."),
    Forward.HELD_REPEAT: N_("It was not forwarded, since it is a repeat."),
    Forward.HELD_LOOP: N_(
        "It was not forwarded, since it is one of Hookscope's own forwards that came back."
    ),
}


class History(Struct, frozen=True):
    forward: Forward | None
    replies: list[Reply]
    """Oldest first."""

    @property
    def standing(self) -> str | None:
        """A sentence, if forwarding did not simply succeed."""
        return _(_STANDINGS[self.forward]) if self.forward in _STANDINGS else None


class Sent(Struct, frozen=True):
    delivery: Delivery
    reply: Reply
    signed_with: str | None = None
    """The secret's label."""


class Score:
    """Sums up a run of sends, without holding their replies."""

    def __init__(self, total: int) -> None:
        self.total, self.sent, self.accepted = total, 0, 0
        self._last: Outcome | None = None

    @property
    def ok(self) -> bool:
        return self.accepted == self.total

    def add(self, sent: Sent) -> None:
        self._last = sent.reply.outcome
        self.sent += 1
        self.accepted += self._last.ok

    def sentence(self) -> str:
        last, left = self._last, self.total - self.sent
        if last and self.total == 1:
            answered = _("The handler answered {status} in {time}.")
            return last.error or answered.format(status=status_line(last), time=duration(last.seconds))
        if last and last.error and left:
            text = ngettext(
                "{reason} {count} more was not sent.", "{reason} {count} more were not sent.", left
            )
            return text.format(reason=last.error, count=counted(left))
        text = _("The handler accepted {accepted} of {total} deliveries.")
        return text.format(accepted=counted(self.accepted), total=counted(self.total))


def history(workspace: Workspace, delivery_id: int, last: int | None = None) -> History:
    handling = replies.handlings(workspace.log, [delivery_id]).get(delivery_id)
    return History(
        handling.forward if handling else None, replies.of_delivery(workspace.log, delivery_id, last)
    )


def failed_forwards(workspace: Workspace) -> Sequence[int]:
    return forwards.failed(workspace.log)


def new_sender(timeout: float = TIMEOUT) -> "Sender":
    from hookscope.sender.wire import Sender  # httpx is slow to import, and most runs send nothing.

    return Sender(timeout)


def name_of_manner(manner: Manner) -> str:
    return _(_MANNERS[manner])


def status_line(outcome: Outcome) -> str:
    if outcome.status is None:
        return _("No reply")
    try:
        return f"{outcome.status} {HTTPStatus(outcome.status).phrase}"
    except ValueError:
        return str(outcome.status)


def reply_text(outcome: Outcome) -> str:
    """The status, the headers and the start of the body, fit to show."""
    if outcome.error:
        return visible(outcome.error)
    preview = BodyPreview(Request("", b"", outcome.headers, outcome.body))
    headers = [visible(b"%s: %s" % pair) for pair in outcome.headers]
    lines = [status_line(outcome), *headers, "", preview.hex if preview.binary else preview.text]
    if preview.partial:
        lines += ["", "… " + preview_note(preview.most, len(preview.content))]
    return "\n".join(lines).rstrip("\n")
