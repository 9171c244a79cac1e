"""Subscriptions that point at a public URL which is gone, or is about to go."""

from collections.abc import Iterable

from msgspec import Struct

from hookscope.model.source import Source
from hookscope.model.subscription import Subscription, SubscriptionState
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.sources.manage import all_sources
from hookscope.usecases.subscriptions.api_access import api_of
from hookscope.usecases.subscriptions.create_rotate import ShowUnsaved, register_again
from hookscope.usecases.subscriptions.manage import (
    cached_subscriptions,
    delete_subscription,
    same_url_warning,
    update_subscription,
)
from hookscope.usecases.workspace import Workspace


class TunnelSubscription(Struct, frozen=True):
    """A subscription that delivers to one of this log's public URLs."""

    source: Source
    subscription: Subscription
    base_url: str
    changeable: bool
    """The vendor can change and pause it. Otherwise it can only be replaced or deleted."""

    def url_under(self, base_url: str) -> str:
        return base_url + self.subscription.url.removeprefix(self.base_url)


def on_stale_urls(workspace: Workspace, current_url: str) -> list[TunnelSubscription]:
    """Returns the cached subscriptions that point at an earlier public URL of this log, and no others."""
    by_new_url: dict[tuple[str, str], TunnelSubscription] = {}
    for each in _pointing_at(workspace, subscription_store.public_urls(workspace.log)):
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
        update_subscription(workspace, each.source, each.subscription.id, paused=False)


def repoint(
    workspace: Workspace, subscribed: TunnelSubscription, base_url: str, show_unsaved: ShowUnsaved
) -> tuple[str, ...]:
    """Moves a subscription to a new public URL and leaves it active. Returns notes for the user."""
    source, old, url = subscribed.source, subscribed.subscription, subscribed.url_under(base_url)
    if not subscribed.changeable:
        return register_again(workspace, source, old, url, old.events, show_unsaved).notes
    update_subscription(
        workspace, source, old.id, url, paused=False if old.state is SubscriptionState.PAUSED else None
    )
    return ()


def pause_or_delete(workspace: Workspace, subscribed: TunnelSubscription) -> None:
    """Pause it, or delete it where the vendor cannot pause."""
    if subscribed.changeable:
        update_subscription(workspace, subscribed.source, subscribed.subscription.id, paused=True)
    else:
        delete_subscription(workspace, subscribed.source, subscribed.subscription.id)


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
