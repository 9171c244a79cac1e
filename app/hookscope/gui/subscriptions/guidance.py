"""What to do next in the Subscriptions pane: in place of the list, or under it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hookscope.gui.sources.actions import add_secret
from hookscope.gui.subscriptions.actions import SubscriptionActions
from hookscope.gui.subscriptions.services import SubscriptionServices
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button
from hookscope.gui.widgets.layout import clear_layout, column
from hookscope.gui.widgets.notices import EmptyState, NoticeActions
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.subscription import Subscription, SubscriptionState
from hookscope.usecases.subscriptions.status import SubscriptionStatus

_Step = tuple[str, str, str, NoticeActions]
"""An icon name, a title, advice, and buttons with the best first."""


class Guidance(QWidget):
    """Shows the next step in place of the list of subscriptions, while that is empty."""

    def __init__(self, window: MainWindow, services: SubscriptionServices) -> None:
        super().__init__()
        self._window, self._services, self._box = window, services, column()
        self._shown: object = None
        self.setLayout(self._box)

    def guide(self, status: SubscriptionStatus, actions: SubscriptionActions) -> None:
        icon, title, advice, buttons = self._step(status, actions)
        showing = status.source, title, advice, [text for text, _slot in buttons]
        if showing != self._shown:  # Building it again would drop the focus, or a click.
            self._shown = showing
            clear_layout(self._box)
            widgets = [
                button(*spec, None if position else "primary") for position, spec in enumerate(buttons)
            ]
            self._box.addWidget(EmptyState(icon, title, advice, *widgets))

    def _step(self, status: SubscriptionStatus, actions: SubscriptionActions) -> _Step:
        source, services = status.source, self._services
        if source.sandbox and not status.connected:
            advice = _("It stands in for the vendors on this machine, and needs no account and no tunnel.")
            return (
                "test",
                _("The sandbox is not running"),
                advice,
                [(_("Start the sandbox"), services.sandbox.open)],
            )
        if not status.api.calls.list:
            return self._without_api(status, actions)
        if not status.connected:
            return (
                "key",
                _("Connect to {vendor}").format(vendor=status.vendor),
                _("With an API key, Hookscope subscribes, sends tests and rotates secrets from here."),
                [(_("Enter the API key…"), actions.enter_api_key)],
            )
        if status.listed_at is None:
            advice = _("The vendor has not answered with a list yet.")
            return "clock", _("No list yet"), advice, [(_("List the subscriptions"), actions.refresh)]
        title, subscribe = _("No subscription yet"), (_("Subscribe…"), actions.subscribe)
        if status.unfinished:
            return "warning", title, *_unfinished(status, actions)
        if url := services.destination(source, self._window.session.url):
            advice = _("Subscribe, and {vendor} delivers its events to {url}.")
            return "globe", title, advice.format(vendor=status.vendor, url=url), [subscribe]
        advice = _("{vendor} cannot reach this machine. Get a public URL first, then subscribe.")
        return (
            "globe",
            title,
            advice.format(vendor=status.vendor),
            [(_("Go public…"), services.go_public), subscribe],
        )

    def _without_api(self, status: SubscriptionStatus, actions: SubscriptionActions) -> _Step:
        source, session = status.source, self._window.session
        title = _("Subscriptions are made at {vendor}").format(vendor=status.vendor)
        test = [(_("Send a local test"), partial(actions.test, None))] if status.held else []
        if source.sandbox:
            advice = _(
                "The real vendor documents no API for this: the URL and keys are set there. Here one "
                "button does both. Press it again to rotate."
            )
            return "key", title, advice, [(_("Make a key"), actions.make_key), *test]
        url = self._services.destination(source, session.url)
        url_button = (
            (_("Copy the URL"), partial(session.copy, url))
            if url
            else (_("Go public…"), self._services.go_public)
        )
        add = _("Add a secret…"), partial(add_secret, self._window, source)
        return "globe", title, f"{status.unsupported['list']}\n{url}".strip(), [url_button, add, *test]


def remark_on(
    status: SubscriptionStatus,
    actions: SubscriptionActions,
    chosen: Subscription | None,
    services: SubscriptionServices,
) -> tuple[str, Tone, NoticeActions] | None:
    """Returns the most urgent notice about the selected subscription, if there is one."""
    if chosen is None:
        return None
    change = partial(actions.subscribe, chosen)
    if chosen.state is SubscriptionState.DISABLED:
        text = _(
            "{vendor} disabled this subscription for good: {reason}. Fix the endpoint, then register it "
            "again."
        )
        text = text.format(vendor=status.vendor, reason=(chosen.disabled_reason or "?").rstrip("."))
        return text, Tone.BAD, [(_("Register again…"), change)]
    if status.unfinished:
        advice, buttons = _unfinished(status, actions)
        return advice, Tone.WARNING, buttons
    current = services.public.url
    once_ours = any(map(chosen.is_under, status.public_urls)) and not status.source.sandbox
    if once_ours and not (current and chosen.is_under(current)):
        url_button = (_("Change it…"), change) if current else (_("Go public…"), services.go_public)
        return (
            _("Its URL is an earlier public URL, which may no longer lead here."),
            Tone.WARNING,
            [url_button],
        )
    if not chosen.addresses(status.source.name) and chosen.id not in status.held:
        text = _("Its URL does not end in /{source}, so it seems to serve another system. Take care with it.")
        return text.format(source=status.source.name), Tone.MUTED, ()
    if not status.held & {chosen.id, None}:
        text = _("Hookscope does not hold its secret. Add it in Secrets if you have it, or rotate it.")
        return text, Tone.WARNING, [(_("Rotate the secret…"), partial(actions.rotate, chosen))]
    unsupported = [status.unsupported[call] for call in ("update", "test") if call in status.unsupported]
    return (" ".join(unsupported), Tone.MUTED, ()) if unsupported else None


def _unfinished(status: SubscriptionStatus, actions: SubscriptionActions) -> tuple[str, NoticeActions]:
    url = status.unfinished[0]
    text = _("The request for {url} has no known outcome. Subscribing again finishes it, with no second one.")
    forget = _("Forget the request"), partial(actions.forget_request, url)
    return text.format(url=url), [(_("Subscribe…"), actions.subscribe), forget]
