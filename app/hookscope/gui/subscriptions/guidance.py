"""What to do next in the Subscriptions pane: in place of the list, or under it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hookscope.gui.sources.actions import add_secret
from hookscope.gui.subscriptions.api_dialog import ApiDialog
from hookscope.gui.subscriptions.deeds import Deeds
from hookscope.gui.subscriptions.facilities import Facilities
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button
from hookscope.gui.widgets.layout import column, empty
from hookscope.gui.widgets.notices import EmptyState, Offers
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.model.subscription import State, Subscription
from hookscope.usecases.standing import Standing

_Step = tuple[str, str, str, Offers]
"""A glyph, a title, advice, and the ways forward with the best first."""


class Guidance(QWidget):
    """Stands in for the list while there is none."""

    def __init__(self, window: MainWindow, facilities: Facilities) -> None:
        super().__init__()
        self._window, self._facilities, self._box = window, facilities, column()
        self._shown: object = None
        self.setLayout(self._box)

    def guide(self, standing: Standing, deeds: Deeds) -> None:
        glyph, title, advice, offers = self._step(standing, deeds)
        showing = standing.source, title, advice, [text for text, _slot in offers]
        if showing != self._shown:  # Building it again would drop the focus, or a click.
            self._shown = showing
            empty(self._box)
            ways = [button(*offer, None if place else "primary") for place, offer in enumerate(offers)]
            self._box.addWidget(EmptyState(glyph, title, advice, *ways))

    def _step(self, standing: Standing, deeds: Deeds) -> _Step:
        source, facilities = standing.source, self._facilities
        if source.sandbox and not standing.connected:
            advice = _("It stands in for the vendors on this machine, and needs no account and no tunnel.")
            return (
                "test",
                _("The sandbox is not running"),
                advice,
                [(_("Start the sandbox"), facilities.sandbox.open)],
            )
        if not standing.api.calls.list:
            return self._without_api(standing, deeds)
        if not standing.connected:
            return (
                "key",
                _("Connect to {vendor}").format(vendor=standing.vendor),
                _("With an API key, Hookscope subscribes, sends tests and rotates secrets from here."),
                [(_("Enter the API key…"), lambda: ApiDialog(self._window, source).open())],
            )
        if standing.listed_at is None:
            advice = _("The vendor has not answered with a list yet.")
            return "clock", _("No list yet"), advice, [(_("List the subscriptions"), deeds.refresh)]
        title, subscribe = _("No subscription yet"), (_("Subscribe…"), deeds.subscribe)
        if standing.unfinished:
            return "warning", title, *_unfinished(standing, deeds)
        if url := facilities.destination(source, self._window.session.url):
            advice = _("Subscribe, and {vendor} delivers its events to {url}.")
            return "globe", title, advice.format(vendor=standing.vendor, url=url), [subscribe]
        advice = _("{vendor} cannot reach this machine. Get a public URL first, then subscribe.")
        return (
            "globe",
            title,
            advice.format(vendor=standing.vendor),
            [(_("Go public…"), facilities.go_public), subscribe],
        )

    def _without_api(self, standing: Standing, deeds: Deeds) -> _Step:
        source, session = standing.source, self._window.session
        title = _("Subscriptions are made at {vendor}").format(vendor=standing.vendor)
        test = [(_("Send a local test"), partial(deeds.test, None))] if standing.held else []
        if source.sandbox:
            advice = _(
                "The real vendor documents no API for this: the URL and keys are set there. Here one "
                "button does both. Press it again to rotate."
            )
            return "key", title, advice, [(_("Make a key"), deeds.make_key), *test]
        url = self._facilities.destination(source, session.url)
        way = (
            (_("Copy the URL"), partial(session.copy, url))
            if url
            else (_("Go public…"), self._facilities.go_public)
        )
        add = _("Add a secret…"), partial(add_secret, self._window, source)
        return "globe", title, f"{standing.lacks['list']}\n{url}".strip(), [way, add, *test]


def remark_on(
    standing: Standing, deeds: Deeds, chosen: Subscription | None, facilities: Facilities
) -> tuple[str, Tone, Offers] | None:
    """The most pressing thing to say of the chosen subscription."""
    if chosen is None:
        return None
    change = partial(deeds.subscribe, chosen)
    if chosen.state is State.DISABLED:
        text = _(
            "{vendor} disabled this subscription for good: {reason}. Fix the endpoint, then register it "
            "again."
        )
        text = text.format(vendor=standing.vendor, reason=(chosen.disabled_reason or "?").rstrip("."))
        return text, Tone.BAD, [(_("Register again…"), change)]
    if standing.unfinished:
        advice, offers = _unfinished(standing, deeds)
        return advice, Tone.WARNING, offers
    current = facilities.public.url
    once_ours = any(map(chosen.is_under, standing.public_urls)) and not standing.source.sandbox
    if once_ours and not (current and chosen.is_under(current)):
        way = (_("Change it…"), change) if current else (_("Go public…"), facilities.go_public)
        return _("Its URL is an earlier public URL, which may no longer lead here."), Tone.WARNING, [way]
    if not chosen.addresses(standing.source.name) and chosen.id not in standing.held:
        text = _("Its URL does not end in /{source}, so it seems to serve another system. Take care with it.")
        return text.format(source=standing.source.name), Tone.MUTED, ()
    if not standing.held & {chosen.id, None}:
        text = _("Hookscope does not hold its secret. Add it in Secrets if you have it, or rotate it.")
        return text, Tone.WARNING, [(_("Rotate the secret…"), partial(deeds.rotate, chosen))]
    lacks = [standing.lacks[call] for call in ("update", "test") if call in standing.lacks]
    return (" ".join(lacks), Tone.MUTED, ()) if lacks else None


def _unfinished(standing: Standing, deeds: Deeds) -> tuple[str, Offers]:
    url = standing.unfinished[0]
    text = _("The request for {url} has no known outcome. Subscribing again finishes it, with no second one.")
    forget = _("Forget the request"), partial(deeds.forget_request, url)
    return text.format(url=url), [(_("Subscribe…"), deeds.subscribe), forget]
