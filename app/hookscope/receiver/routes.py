"""The receiver's copy of the sources and their secrets."""

import time
from typing import NamedTuple

from hookscope.masking.request_search import RequestSearch
from hookscope.model.message import MAX_BODY
from hookscope.model.request import Request
from hookscope.model.source import INBOX, Key, Purpose, Source, addressed_source
from hookscope.secrets.vault import Vault
from hookscope.store import sources as source_store
from hookscope.store.database import Log
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.profile import Profile

_KEYRING_TIMEOUT = 1.0
_RETRY_TIMEOUT = 0.15
_RETRY_INTERVAL = 1.0
_PROFILE_CHECK_INTERVAL = 0.5


class Route(NamedTuple):
    """A source with the profile and secrets that verify its deliveries."""

    source: Source
    profile: Profile | None
    keys: list[Key]
    locked: bool = False
    """True if one of its secrets could not be read."""

    @property
    def max_body(self) -> int:
        return self.profile.transport.max_body if self.profile else MAX_BODY


class RouteTable:
    """Finds the route for each request, and reloads when the sources or profiles change."""

    def __init__(self, log: Log, vault: Vault, vendors: VendorCatalog) -> None:
        self._log, self._vault, self._vendors = log, vault, vendors
        self._routes: dict[str, Route] = {}
        """By name in lower case. No two sources have names that differ only in case."""
        self.secret_search = RequestSearch(())
        self._revision: int | None = None
        """The revision of the loaded settings, or None while they are known to be out of date."""
        self._retried_at = self._profiles_checked_at = 0.0

    def route(self, request: Request) -> Route:
        return self.named_route(request) or Route(INBOX, self._vendors.recognise(request), [])

    def named_route(self, request: Request) -> Route | None:
        """Returns the route of the source that a request names. It may be called from any thread."""
        name = addressed_source(request.method, request.target)
        return self._routes.get(name.lower()) if name else None

    def holds(self, route: Route) -> bool:
        """Returns whether the table has not been reloaded since it gave this route."""
        return self._routes.get(route.source.name.lower()) is route

    def invalidate(self) -> None:
        """Makes the next `refresh` reload the table. It may be called from any thread."""
        self._revision = None

    def is_current(self) -> bool:
        return self._revision == source_store.revision(self._log)

    def refresh(self) -> None:
        """Reloads the table if it is known to be out of date, and may then wait for the keyring."""
        if time.monotonic() - self._profiles_checked_at > _PROFILE_CHECK_INTERVAL:
            self._profiles_checked_at = time.monotonic()
            if self._vendors.refresh():
                self.invalidate()
        if self._revision is None:
            # Set first, or an invalidation during the load would be lost.
            self._revision = source_store.revision(self._log)
            self._vendors.refresh()
            self._routes = self._load()

    def _load(self) -> dict[str, Route]:
        held = self._vault.keys(reversed(source_store.all_secrets(self._log)), _KEYRING_TIMEOUT)
        keys = [key for key in held if key.secret.purpose is Purpose.SIGNING]
        self.secret_search = RequestSearch(held)
        routes: dict[str, Route] = {}
        for source in source_store.all_sources(self._log):
            own = [key for key in keys if key.secret.source == source.name]
            locked = any(key.value is None for key in own)
            routes[source.name.lower()] = Route(source, self._vendors.get(source.vendor), own, locked)
        return routes

    def retry_locked(self) -> None:
        """Tries again to read locked secrets: briefly and seldom, since every source waits meanwhile."""
        if time.monotonic() - self._retried_at > _RETRY_INTERVAL:
            held = (key for route in self._routes.values() for key in route.keys)
            missing = [key.secret for key in held if key.value is None]
            if any(key.value is not None for key in self._vault.keys(missing, _RETRY_TIMEOUT)):
                self.invalidate()
            self._retried_at = time.monotonic()
