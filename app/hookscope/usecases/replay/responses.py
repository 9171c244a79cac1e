"""Handlers' responses to a delivery, and its forwarding state."""

from msgspec import Struct

from hookscope.i18n import N_, _, ngettext
from hookscope.model.delivery import Delivery
from hookscope.model.response import Response
from hookscope.model.send_attempt import ForwardState, Resigning, SendAttempt, SendMode
from hookscope.store import forward_status, send_attempts
from hookscope.store.forward_status import Forward
from hookscope.text import format_count, format_duration
from hookscope.usecases.replay.response_text import status_line
from hookscope.usecases.workspace import Workspace

TIMEOUT = 30.0
"""Seconds to wait for a handler. Vendors wait less, but a local one may be starting up or in a debugger."""

_MODE_LABELS = {
    SendMode.FORWARDED: N_("Forwarded"),
    SendMode.REPLAYED: N_("Replayed"),
    SendMode.RESIGNED: N_("Re-signed"),
    SendMode.EDITED: N_("Edited"),
    SendMode.VARIANT: N_("Wrongly signed, to diagnose"),
}
_RESIGNING_LABELS = {
    Resigning.EXPIRED: N_("Forwarded, signed afresh"),
    Resigning.DESTINATION_SECRET: N_("Forwarded, re-signed with its secret"),
    Resigning.OTHER_URL: N_("Forwarded, signed for its URL"),
}
_RESIGNING_NOTES = {
    Resigning.EXPIRED: N_("Its timestamp had expired, so it was signed afresh as it left."),
    Resigning.DESTINATION_SECRET: N_("It was signed with the destination's own secret."),
    Resigning.OTHER_URL: N_("Its signature covered the URL, so it was signed afresh for the destination's."),
}
_FORWARD_NOTES = {
    ForwardState.DUE: N_("It waits its turn to be forwarded to {name}."),
    ForwardState.HELD_REPEAT: N_("It was not forwarded to {name}, since it is a repeat."),
    ForwardState.HELD_LOOP: N_(
        "It was not forwarded to {name}, since it is one of Hookscope's own forwards that came back."
    ),
    ForwardState.HELD_UNVERIFIED: N_("It was not forwarded to {name}, since it does not verify."),
    ForwardState.HELD_REMOVED: N_("It had not reached {name} when that destination was removed."),
    ForwardState.SKIPPED: N_("It was skipped in the queue of {name}."),
    ForwardState.FILTERED: N_("It was not forwarded to {name}, whose filter leaves it out."),
    ForwardState.RECOVERED: N_("Its forward to {name} failed, but a repeat of it has since been accepted."),
}


def forward_note(forward: Forward) -> str | None:
    """Says in a sentence why a destination has not accepted a delivery, or returns None if it has."""
    if forward.state is not ForwardState.FAILED:
        note = _FORWARD_NOTES.get(forward.state)
        return note and _(note).format(name=forward.destination)
    if forward.status is None:
        text = _("Its forward to {name} failed. {reason}")
        return text.format(name=forward.destination, reason=forward.error or "").strip()
    text = _("The destination {name} answered {status}, so its forward failed.")
    return text.format(name=forward.destination, status=status_line(Response(forward.status)))


def resigning_note(resigning: Resigning | None) -> str | None:
    return _(_RESIGNING_NOTES[resigning]) if resigning else None


class SendHistory(Struct, frozen=True):
    """Where a delivery stands with each destination, and the attempts to send it to a handler."""

    forwards: list[Forward]
    replies: list[SendAttempt]
    """Oldest first."""

    @property
    def forward(self) -> ForwardState | None:
        """Its most pressing state at any destination."""
        states = {each.state for each in self.forwards}
        return next((state for state in ForwardState if state in states), None)

    @property
    def forward_note(self) -> str | None:
        """A sentence for each destination that has not accepted the delivery, or None."""
        return " ".join(filter(None, map(forward_note, self.forwards))) or None


class SendResult(Struct, frozen=True):
    delivery: Delivery
    reply: SendAttempt
    signed_with: str | None = None
    """The secret's label."""
    note: str | None = None
    """Says what about the signature may be why it was refused."""


class SendSummary:
    """Sums up a run of sends, without holding their replies."""

    def __init__(self, total: int) -> None:
        self.total, self.sent, self.accepted = total, 0, 0
        self._last: Response | None = None
        self._note: str | None = None

    @property
    def ok(self) -> bool:
        return self.accepted == self.total

    def add(self, sent: SendResult) -> None:
        self._last, self._note = sent.reply.response, sent.note or self._note
        self.sent += 1
        self.accepted += self._last.ok

    def sentence(self) -> str:
        return " ".join(filter(None, (self._outcome(), self._note)))

    def _outcome(self) -> str:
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
    return SendHistory(
        forward_status.of_deliveries(workspace.log, [delivery_id]),
        send_attempts.of_delivery(workspace.log, delivery_id, last),
    )


def attempt_label(attempt: SendAttempt) -> str:
    """Says how a delivery was sent, and whether a forward was signed as it left."""
    return _(_RESIGNING_LABELS[attempt.resigning] if attempt.resigning else _MODE_LABELS[attempt.mode])
