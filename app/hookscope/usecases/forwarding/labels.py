"""Where a delivery stands with its handlers, in the word or two that a list shows."""

from hookscope.i18n import N_, _
from hookscope.model.send_attempt import ForwardState, SendStatus

_FORWARD_LABELS = {
    ForwardState.FAILED: N_("Failed"),
    ForwardState.DUE: N_("Waiting"),
    ForwardState.HELD_REMOVED: N_("Held"),
    ForwardState.HELD_UNVERIFIED: N_("Held"),
    ForwardState.SKIPPED: N_("Skipped"),
    ForwardState.ACCEPTED: N_("Accepted"),
    ForwardState.RECOVERED: N_("Recovered"),
    ForwardState.HELD_LOOP: N_("Loop"),
    ForwardState.HELD_REPEAT: N_("Held"),
    ForwardState.FILTERED: N_("Filtered out"),
}


def forward_label(state: ForwardState) -> str:
    return _(_FORWARD_LABELS[state])


def handler_word(send_status: SendStatus | None) -> str | None:
    """Says in a word or two what handlers made of a delivery, as a table's cell."""
    if send_status is None:
        return None
    state, answer = send_status.forward, str(send_status.status or _("No reply"))
    if state is ForwardState.FAILED:
        return f"{forward_label(state)}: {answer}"
    return answer if state is None or state is ForwardState.ACCEPTED else forward_label(state)
