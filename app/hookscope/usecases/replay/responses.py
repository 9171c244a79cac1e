"""Handlers' responses to a delivery, and its forwarding state."""

from collections.abc import Sequence
from http import HTTPStatus

from msgspec import Struct

from hookscope.content.preview import BodyPreview, preview_note
from hookscope.i18n import N_, _, ngettext
from hookscope.model.delivery import Delivery
from hookscope.model.response import Response
from hookscope.model.send_attempt import ForwardState, SendAttempt, SendMode
from hookscope.store import forwards, send_attempts
from hookscope.text import format_count, format_duration, visible
from hookscope.usecases.workspace import Workspace

TIMEOUT = 30.0
"""Seconds to wait for a handler. Vendors wait less, but a local one may be starting up or in a debugger."""

_MODE_LABELS = {
    SendMode.FORWARDED: N_("Forwarded"),
    SendMode.REPLAYED: N_("Replayed"),
    SendMode.RESIGNED: N_("Re-signed"),
    SendMode.EDITED: N_("Edited"),
}
_FORWARD_NOTES = {
    ForwardState.DUE: N_("It waits its turn to be forwarded."),
    ForwardState.FAILED: N_("Its forward failed. It is sent again only on request."),
    ForwardState.HELD_REPEAT: N_("It was not forwarded, since it is a repeat."),
    ForwardState.HELD_LOOP: N_(
        "It was not forwarded, since it is one of Hookscope's own forwards that came back."
    ),
}


class SendHistory(Struct, frozen=True):
    """A delivery's forwarding state, and the attempts to send it to a handler."""

    forward: ForwardState | None
    replies: list[SendAttempt]
    """Oldest first."""

    @property
    def forward_note(self) -> str | None:
        """A sentence that says why the delivery is not forwarded yet, or None."""
        return _(_FORWARD_NOTES[self.forward]) if self.forward in _FORWARD_NOTES else None


class SendResult(Struct, frozen=True):
    delivery: Delivery
    reply: SendAttempt
    signed_with: str | None = None
    """The secret's label."""


class SendSummary:
    """Sums up a run of sends, without holding their replies."""

    def __init__(self, total: int) -> None:
        self.total, self.sent, self.accepted = total, 0, 0
        self._last: Response | None = None

    @property
    def ok(self) -> bool:
        return self.accepted == self.total

    def add(self, sent: SendResult) -> None:
        self._last = sent.reply.response
        self.sent += 1
        self.accepted += self._last.ok

    def sentence(self) -> str:
        last, left = self._last, self.total - self.sent
        if last and self.total == 1:
            answered = _("The handler answered {status} in {time}.")
            return last.error or answered.format(status=status_line(last), time=format_duration(last.seconds))
        if last and last.error and left:
            text = ngettext(
                "{reason} {count} more was not sent.", "{reason} {count} more were not sent.", left
            )
            return text.format(reason=last.error, count=format_count(left))
        text = _("The handler accepted {accepted} of {total} deliveries.")
        return text.format(accepted=format_count(self.accepted), total=format_count(self.total))


def send_history(workspace: Workspace, delivery_id: int, last: int | None = None) -> SendHistory:
    send_status = send_attempts.statuses(workspace.log, [delivery_id]).get(delivery_id)
    return SendHistory(
        send_status.forward if send_status else None,
        send_attempts.of_delivery(workspace.log, delivery_id, last),
    )


def failed_forwards(workspace: Workspace) -> Sequence[int]:
    return forwards.failed(workspace.log)


def mode_label(mode: SendMode) -> str:
    return _(_MODE_LABELS[mode])


def status_line(response: Response) -> str:
    if response.status is None:
        return _("No reply")
    try:
        return f"{response.status} {HTTPStatus(response.status).phrase}"
    except ValueError:
        return str(response.status)


def response_text(response: Response) -> str:
    """Formats a response's status, headers and the start of its body for display."""
    if response.error:
        return visible(response.error)
    preview = BodyPreview(response)
    headers = [visible(b"%s: %s" % pair) for pair in response.headers]
    lines = [status_line(response), *headers, "", preview.hex if preview.binary else preview.text]
    if preview.partial:
        lines += ["", "… " + preview_note(preview.limit, len(preview.content))]
    return "\n".join(lines).rstrip("\n")
