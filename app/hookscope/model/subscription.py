"""A subscription at a vendor, and a call to the vendor's API."""

from enum import StrEnum

from msgspec import Struct

from hookscope.model.source import is_addressed_to


class SubscriptionState(StrEnum):
    ACTIVE = "active"
    PAUSED = "paused"
    DISABLED = "disabled"
    UNKNOWN = "unknown"


class Subscription(Struct, frozen=True):
    """A webhook subscription at a vendor, as `subs list --json` prints it."""

    id: str
    url: str
    events: tuple[str, ...]
    state: SubscriptionState
    environment: str | None = None
    created_at: str | None = None
    disabled_at: str | None = None
    disabled_reason: str | None = None

    def addresses(self, source_name: str) -> bool:
        """Returns whether its URL's path is the one that this source receives at."""
        return is_addressed_to(source_name, "POST", self.url.encode("utf-8", "replace"))

    def is_under(self, base_url: str) -> bool:
        return f"{self.url}/".startswith(f"{base_url}/")


class Listing(Struct, frozen=True):
    """A vendor's subscriptions, and the time at which they were listed."""

    listed_at: int
    subscriptions: tuple[Subscription, ...]


class ApiCall(Struct, frozen=True):
    """A call and its reply as text, with every credential masked."""

    at: int
    method: str
    url: str
    request: str
    seconds: float
    status: int | None
    reply: str
    """With no status, the reason why none came."""
