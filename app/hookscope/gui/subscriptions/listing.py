"""How a subscription, and what is at stake at its vendor, look in the pane."""

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.table import Cell
from hookscope.language import N_, _
from hookscope.model.subscription import State, Subscription
from hookscope.usecases.standing import Standing
from hookscope.usecases.vendor_api import Stakes

_STATES = {
    State.ACTIVE: (N_("Active"), Tone.GOOD, "good"),
    State.PAUSED: (N_("Paused"), Tone.WARNING, "pause"),
    State.DISABLED: (N_("Disabled"), Tone.BAD, "bad"),
    State.UNKNOWN: (N_("Unknown"), Tone.MUTED, "unknown"),
}
STAKES = {
    Stakes.SANDBOX: (N_("Sandbox"), Tone.ACCENT, "test"),
    Stakes.TESTING: (N_("Certification"), Tone.GOOD, "good"),
    Stakes.PRODUCTION: (N_("PRODUCTION"), Tone.BAD, "warning"),
    Stakes.UNKNOWN: (N_("May be production"), Tone.WARNING, "warning"),
}


def headings() -> list[str]:
    return [_("State"), _("URL"), _("Environment"), _("Secret"), _("Events")]


def cells(standing: Standing, subscription: Subscription) -> list[Cell | str]:
    word, tone, glyph = _STATES[subscription.state]
    environment = Cell(subscription.environment or "")
    if subscription.environment not in (None, standing.api.test_environment):
        environment = Cell(subscription.environment or "", Tone.BAD, "warning")
    if subscription.id in standing.held:
        secret = Cell(_("Stored"), glyph="key")
    elif None in standing.held:
        secret = Cell(_("Perhaps stored"), Tone.MUTED, "unknown")
    else:
        secret = Cell(_("Not stored"), Tone.WARNING, "warning")
    events = ", ".join(subscription.events)
    if set(subscription.events) == set(standing.api.events):
        events = _("All {count} events").format(count=len(standing.api.events))
    return [Cell(_(word), tone, glyph), Cell(subscription.url, mono=True), environment, secret, events]
