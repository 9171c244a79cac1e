"""The columns of the subscriptions table, and the badge of each API environment."""

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.table import Cell
from hookscope.i18n import N_, _
from hookscope.model.subscription import Subscription, SubscriptionState
from hookscope.usecases.subscriptions.api_access import ApiEnvironment
from hookscope.usecases.subscriptions.status import SubscriptionStatus

_STATES = {
    SubscriptionState.ACTIVE: (N_("Active"), Tone.GOOD, "good"),
    SubscriptionState.PAUSED: (N_("Paused"), Tone.WARNING, "pause"),
    SubscriptionState.DISABLED: (N_("Disabled"), Tone.BAD, "bad"),
    SubscriptionState.UNKNOWN: (N_("Unknown"), Tone.MUTED, "unknown"),
}
ENVIRONMENTS = {
    ApiEnvironment.SANDBOX: (N_("Sandbox"), Tone.ACCENT, "test"),
    ApiEnvironment.TESTING: (N_("Certification"), Tone.GOOD, "good"),
    ApiEnvironment.PRODUCTION: (N_("PRODUCTION"), Tone.BAD, "warning"),
    ApiEnvironment.UNKNOWN: (N_("May be production"), Tone.WARNING, "warning"),
}


def headings() -> list[str]:
    return [_("State"), _("URL"), _("Environment"), _("Secret"), _("Events")]


def cells(status: SubscriptionStatus, subscription: Subscription) -> list[Cell | str]:
    word, tone, icon = _STATES[subscription.state]
    environment = Cell(subscription.environment or "")
    if subscription.environment not in (None, status.api.test_environment):
        environment = Cell(subscription.environment or "", Tone.BAD, "warning")
    if subscription.id in status.held:
        secret = Cell(_("Stored"), icon="key")
    elif None in status.held:
        secret = Cell(_("Perhaps stored"), Tone.MUTED, "unknown")
    else:
        secret = Cell(_("Not stored"), Tone.WARNING, "warning")
    events = ", ".join(subscription.events)
    if set(subscription.events) == set(status.api.events):
        events = _("All {count} events").format(count=len(status.api.events))
    return [Cell(_(word), tone, icon), Cell(subscription.url, mono=True), environment, secret, events]
