"""A source's subscriptions and API settings, as far as the log knows. Nothing here calls the vendor."""

from msgspec import Struct

from hookscope.model.source import Secret, Source
from hookscope.model.subscription import ApiCall, Subscription
from hookscope.store import subscriptions as subscription_store
from hookscope.usecases.sources.secrets import api_key_of, secrets_of
from hookscope.usecases.subscriptions.api_access import (
    api_activity,
    api_of,
    api_origin,
    unsupported_reason,
    vendor_title,
)
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.api import Api, Calls


class SubscriptionStatus(Struct, frozen=True):
    source: Source
    vendor: str
    """The vendor's title."""
    api: Api
    unsupported: dict[str, str]
    """What to do instead of each call that the vendor does not have."""
    origin: str | None
    api_key_id: int | None
    connected: bool
    """It has an API URL and a key."""
    listed_at: int | None
    subscriptions: tuple[Subscription, ...]
    unfinished: list[str]
    """The URLs for which a subscription was asked for, with no known outcome."""
    live: list[Secret]
    public_urls: list[str]
    """Every URL that has ever been proved to reach this log."""
    calls: list[ApiCall]

    @property
    def held(self) -> set[str | None]:
        """The subscriptions of its live secrets. None stands for a secret that the user added."""
        return {secret.subscription_id for secret in self.live}

    @property
    def credentials(self) -> tuple[object, ...]:
        """The vendor, API URL and key id. When these change, other subscriptions may be listed."""
        return self.source.vendor, self.origin, self.api_key_id


def subscription_status(workspace: Workspace, source: Source) -> SubscriptionStatus:
    listing, origin = subscription_store.listing(workspace.log, source.name), api_origin(workspace, source)
    key, secrets = api_key_of(workspace, source), secrets_of(workspace, source)
    lost = workspace.vault.has_lost
    reasons = {call: unsupported_reason(workspace, source, call) for call in Calls.__struct_fields__}
    return SubscriptionStatus(
        source,
        vendor_title(workspace, source),
        api_of(workspace, source),
        {call: reason for call, reason in reasons.items() if reason},
        origin,
        key.id if key else None,
        origin is not None and (source.sandbox or (key is not None and not lost(key))),
        listing.listed_at if listing else None,
        listing.subscriptions if listing else (),
        subscription_store.unfinished_urls(workspace.log, source.name),
        [each for each in secrets if each.retired_at is None and not lost(each)],
        subscription_store.public_urls(workspace.log),
        api_activity(workspace, source),
    )
