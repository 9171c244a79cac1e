"""Listing, changing and deleting subscriptions. The calls that issue a secret are in `create_rotate`."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_url, is_loopback, whole_url
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.source import Source
from hookscope.model.subscription import Listing, Subscription, SubscriptionState
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.sources.secrets import retire_secret, secrets_of
from hookscope.usecases.subscriptions.api_access import (
    ApiEnvironment,
    ApiSession,
    api_of,
    open_api,
    vendor_title,
)
from hookscope.usecases.workspace import Workspace
from hookscope.vendor_api.errors import ApiError
from hookscope.vendor_api.url_rules import check_subscription_url


def last_listing(workspace: Workspace, source: Source) -> Listing | None:
    """Returns the last fetched list of subscriptions from the log, without calling the vendor."""
    return subscription_store.listing(workspace.log, source.name)


def cached_subscriptions(workspace: Workspace, source: Source) -> tuple[Subscription, ...]:
    listing = last_listing(workspace, source)
    return listing.subscriptions if listing else ()


def fetch_subscriptions(workspace: Workspace, source: Source) -> tuple[Subscription, ...]:
    listing = Listing(now_ms(), tuple(open_api(workspace, source, "list").client.subscriptions()))
    subscription_store.save_listing(workspace.log, source.name, listing)
    return listing.subscriptions


def fetched_or_cached(workspace: Workspace, source: Source) -> tuple[Subscription, ...]:
    """Fetches the subscriptions, or returns the cached ones if the call fails."""
    with suppress(ApiError):
        return fetch_subscriptions(workspace, source)
    return cached_subscriptions(workspace, source)


def find_subscription(workspace: Workspace, source: Source, subscription_id: str) -> Subscription:
    for each in fetch_subscriptions(workspace, source):
        if each.id == subscription_id:
            return each
    problem = _("{vendor} lists no subscription {id} for this API key.")
    raise HookscopeError(problem.format(vendor=vendor_title(workspace, source), id=subscription_id))


def unfinished_urls(workspace: Workspace, source: Source) -> list[str]:
    """Returns the URLs whose create request has no known outcome.

    Asking again for one of these repeats the earlier request, and makes no second subscription.
    """
    return subscription_store.unfinished_urls(workspace.log, source.name)


def forget_request(workspace: Workspace, source: Source, url: str) -> None:
    """Discards an unfinished create request. If it made a subscription, that stays."""
    subscription_store.finish_request(workspace.log, source.name, url)


def checked_destination(api_session: ApiSession, url: str) -> str:
    if not (api_session.environment is ApiEnvironment.SANDBOX and is_loopback(url)):
        check_subscription_url(api_session.api.url_rules, api_session.vendor, url)
    return whole_url(url)


def checked_events(api_session: ApiSession, events: Iterable[str]) -> list[str]:
    chosen, known = list(dict.fromkeys(filter(None, map(str.strip, events)))), api_session.api.events
    if not chosen:
        raise HookscopeError(_("Choose at least one event."))
    if unknown := [event for event in chosen if known and event not in known]:
        problem = _("{vendor} has no event named {event}. Its events are: {known}.")
        raise HookscopeError(
            problem.format(vendor=api_session.vendor, event=unknown[0], known=", ".join(known))
        )
    return chosen


def same_url_warning(url: str, others: Iterable[Subscription]) -> str | None:
    for other in others:
        if other.state is not SubscriptionState.DISABLED and _same_url(other.url, url):
            return _(
                "Subscription {id} already delivers to this URL. With a second one, events come twice, "
                "signed with two secrets."
            ).format(id=other.id)
    return None


def events_warning(workspace: Workspace, source: Source, events: Sequence[str]) -> str | None:
    needed = api_of(workspace, source).needs_person
    if needed is None or needed.event in events:
        return None
    warning = _("Without {event} you will not hear of documents that end as {outcome}, which need a person.")
    return warning.format(event=needed.event, outcome=needed.outcome)


def sandbox_warning(source: Source, url: str) -> str | None:
    with suppress(HookscopeError):  # What is no URL gets its own complaint.
        if source.sandbox and not is_loopback(url):
            return _("The sandbox delivers only to this machine. Its deliveries to this URL will fail.")
    return None


def update_subscription(
    workspace: Workspace,
    source: Source,
    subscription_id: str,
    url: str | None = None,
    events: Iterable[str] | None = None,
    *,
    paused: bool | None = None,
) -> None:
    api_session = open_api(workspace, source, "update")
    url = None if url is None else checked_destination(api_session, url)
    chosen = None if events is None else checked_events(api_session, events)
    api_session.client.update(subscription_id, url, chosen, paused)

    def changed(old: Subscription) -> Subscription:
        state = (
            old.state if paused is None else SubscriptionState.PAUSED if paused else SubscriptionState.ACTIVE
        )
        return replace(old, url=url or old.url, events=tuple(chosen or old.events), state=state)

    amend_listing(
        workspace,
        source,
        lambda listed: [changed(each) if each.id == subscription_id else each for each in listed],
    )


def delete_subscription(workspace: Workspace, source: Source, subscription_id: str) -> None:
    """Deletes a subscription at the vendor, and retires its secrets.

    They are kept because they still explain the deliveries that they signed.
    """
    open_api(workspace, source, "delete").client.delete(subscription_id)
    for gone in cached_subscriptions(workspace, source):
        if gone.id == subscription_id:
            subscription_store.finish_request(workspace.log, source.name, gone.url)
    amend_listing(workspace, source, lambda listed: [each for each in listed if each.id != subscription_id])
    for secret in secrets_of(workspace, source):
        if secret.subscription_id == subscription_id:
            retire_secret(workspace, secret)


def deletion_consequences(workspace: Workspace, source: Source) -> str:
    if api_of(workspace, source).calls.update:
        text = _("Its deliveries stop, and its settings and secret are gone for good. Pausing keeps both.")
    else:
        text = _(
            "Its deliveries stop, and {vendor} erases its whole record of them. Registering the URL again "
            "gives a new secret."
        )
    return text.format(vendor=vendor_title(workspace, source))


def amend_listing(
    workspace: Workspace, source: Source, change: Callable[[Sequence[Subscription]], Iterable[Subscription]]
) -> None:
    """Bring the last listing in line with a change that the vendor has confirmed."""
    with workspace.log.writing():
        listing = last_listing(workspace, source) or Listing(now_ms(), ())
        amended = replace(listing, subscriptions=tuple(change(listing.subscriptions)))
        subscription_store.save_listing(workspace.log, source.name, amended)


def _same_url(one: str, other: str) -> bool:
    with suppress(HookscopeError):
        first, second = (
            (parts.hostname, parts.port or 443, parts.path.rstrip("/"), parts.query)
            for parts in map(checked_url, (one, other))
        )
        return first == second
    return False
