"""Subscriptions that point at a public URL which is gone, or is about to go."""

from collections.abc import Iterable

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.source import Source
from hookscope.model.subscription import Subscription, SubscriptionState
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.sources.manage import all_sources
from hookscope.usecases.subscriptions.api_access import api_of
from hookscope.usecases.subscriptions.create_rotate import IssuedSecret, ShowUnsaved, register_again
from hookscope.usecases.subscriptions.manage import (
    cached_subscriptions,
    delete_subscription,
    fetch_subscriptions,
    same_url_warning,
    update_subscription,
)
from hookscope.usecases.workspace import Workspace


class ChangedMeanwhile(HookscopeError):
    """A subscription is no longer where it was when the user agreed to move it."""


class TunnelSubscription(Struct, frozen=True):
    """A subscription that delivers to one of this log's public URLs."""

    source: Source
    subscription: Subscription
    base_url: str
    changeable: bool
    """The vendor can change and pause it. Otherwise it can only be replaced or deleted."""

    def url_under(self, base_url: str) -> str:
        return base_url + self.subscription.url.removeprefix(self.base_url)

    @property
    def move_label(self) -> str:
        """Says in a few words what moving it does."""
        return _("Change the URL, and resume") if self.changeable else _("Register again")


def refresh_listings(workspace: Workspace) -> list[str]:
    """Fetches each source's subscriptions before an offer is made.

    A source that fails keeps its last listing. If that held any subscription, its problem is returned.
    """
    problems = []
    for source in all_sources(workspace):
        try:
            fetch_subscriptions(workspace, source)
        except HookscopeError as error:
            if cached_subscriptions(workspace, source):
                problems.append(f"{source.name}: {error}")
    return problems


def on_stale_urls(
    workspace: Workspace, current_url: str, earlier: Iterable[str] | None = None
) -> list[TunnelSubscription]:
    """Returns the cached subscriptions that point at an earlier public URL: of this log, unless given."""
    by_new_url: dict[tuple[str, str], TunnelSubscription] = {}
    for each in _pointing_at(workspace, earlier or subscription_store.public_urls(workspace.log)):
        url, others = each.url_under(current_url), cached_subscriptions(workspace, each.source)
        # Moving must not put two subscriptions on one URL.
        if not each.subscription.is_under(current_url) and not same_url_warning(url, others):
            by_new_url[each.source.name, url] = each
    return list(by_new_url.values())


def active_on(workspace: Workspace, urls: Iterable[str]) -> list[TunnelSubscription]:
    """Returns the active subscriptions that point at any of these public URLs."""
    return [
        each for each in _pointing_at(workspace, urls) if each.subscription.state is SubscriptionState.ACTIVE
    ]


def paused_on(workspace: Workspace, url: str) -> list[TunnelSubscription]:
    """Returns the paused subscriptions that point at a public URL.

    A tunnel with a fixed name, such as ngrok's, comes back to those that were paused when it ended.
    """
    return [
        each for each in _pointing_at(workspace, [url]) if each.subscription.state is SubscriptionState.PAUSED
    ]


def resume_subscriptions(workspace: Workspace, affected: Iterable[TunnelSubscription]) -> None:
    for each in affected:
        if _as_it_is_now(workspace, each):
            update_subscription(workspace, each.source, each.subscription.id, paused=False)


def move_consequences(base_url: str) -> str:
    return _(
        "They will point at {url}. One that cannot be changed is registered again and the old one "
        "deleted, so your own handler will need its new secret."
    ).format(url=base_url)


def repoint(
    workspace: Workspace, subscribed: TunnelSubscription, base_url: str, show_unsaved: ShowUnsaved
) -> tuple[str, ...]:
    """Moves a subscription to a new public URL and leaves it active. Returns notes for the user."""
    try:
        if not subscribed.changeable:
            return register_under(workspace, subscribed, base_url, show_unsaved).notes
        change_url(workspace, subscribed, base_url)
    except ChangedMeanwhile as error:
        return (str(error),)
    return ()


def change_url(workspace: Workspace, subscribed: TunnelSubscription, base_url: str) -> None:
    """Moves a subscription that the vendor can change, and resumes it if it is paused."""
    old = _before_moving(workspace, subscribed, base_url)
    paused = False if old.state is SubscriptionState.PAUSED else None
    update_subscription(workspace, subscribed.source, old.id, subscribed.url_under(base_url), paused=paused)


def register_under(
    workspace: Workspace,
    subscribed: TunnelSubscription,
    base_url: str,
    show_unsaved: ShowUnsaved,
    *,
    store: bool = True,
) -> IssuedSecret:
    """Moves a subscription that the vendor cannot change, by replacing it with a new one."""
    old, url = _before_moving(workspace, subscribed, base_url), subscribed.url_under(base_url)
    return register_again(workspace, subscribed.source, old, url, old.events, show_unsaved, store=store)


def pause_or_delete(workspace: Workspace, subscribed: TunnelSubscription) -> None:
    """Pause it, or delete it where the vendor cannot pause. One that has moved meanwhile is left alone."""
    if not _as_it_is_now(workspace, subscribed):
        return
    if subscribed.changeable:
        update_subscription(workspace, subscribed.source, subscribed.subscription.id, paused=True)
    else:
        delete_subscription(workspace, subscribed.source, subscribed.subscription.id)


def _before_moving(workspace: Workspace, subscribed: TunnelSubscription, base_url: str) -> Subscription:
    """Returns the subscription as it is now, and remembers the new URL so that the next move finds it."""
    if (old := _as_it_is_now(workspace, subscribed)) is None:
        note = _("Subscription {id} was changed or deleted meanwhile, and was left alone.")
        raise ChangedMeanwhile(note.format(id=subscribed.subscription.id))
    subscription_store.remember_public_url(workspace.log, base_url)
    return old


def _as_it_is_now(workspace: Workspace, subscribed: TunnelSubscription) -> Subscription | None:
    """Fetches the subscription again, or returns None if it is no longer on the URL that the offer named."""
    offered, listed = subscribed.subscription, fetch_subscriptions(workspace, subscribed.source)
    return next((each for each in listed if (each.id, each.url) == (offered.id, offered.url)), None)


def _pointing_at(workspace: Workspace, urls: Iterable[str]) -> list[TunnelSubscription]:
    """Returns the cached subscriptions under any of these URLs, each once.

    Two sources with one API key list the same subscriptions. Each goes to the source that it addresses.
    """
    found: dict[tuple[str | None, str], TunnelSubscription] = {}
    longest_first = sorted(urls, key=len, reverse=True)
    for source in all_sources(workspace):
        for each in cached_subscriptions(workspace, source):
            base_url = next(filter(each.is_under, longest_first), None)
            identity = source.vendor, each.id
            if base_url and (identity not in found or each.addresses(source.name)):
                found[identity] = TunnelSubscription(
                    source, each, base_url, bool(api_of(workspace, source).calls.update)
                )
    return list(found.values())
