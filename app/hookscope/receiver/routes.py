"""The receiver's copy of the sources and their secrets."""

import time
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.masking.request_search import RequestSearch
from hookscope.masking.tokens import Tokens
from hookscope.model.delivery import Verification
from hookscope.model.message import MAX_BODY
from hookscope.model.origin import called_origin
from hookscope.model.request import Arrival, Request
from hookscope.model.source import INBOX, Key, Purpose, Secret, Source, named_source
from hookscope.receiver.public_address import current_public_url
from hookscope.secrets.vault import Vault
from hookscope.store import sources as source_store
from hookscope.store.database import Log
from hookscope.store.own_keys import note_test_keys
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.held_keys import has_token_in_body, held_tokens, secret_keys
from hookscope.vendors.methods import receives
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.verify import verify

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
    settings: dict[str, str] | None = None
    """The source's settings with its secret ones, if it has any of those."""
    keeps_origin: bool = False
    """True where the vendor signs the URL, or is not known. Other sources are spared the work."""
    public_url: str | None = None
    has_token_in_body: bool = False
    body_can_vary: bool = False
    """True where the body of a signed delivery can be changed, and still verify."""

    def __repr__(self) -> str:
        return f"Route({self.source.name!r})"  # A setting may be a secret.

    def verify(self, arrival: Arrival) -> Verification:
        return verify(self.with_origin(arrival), self.source, self.profile, self.keys, self.settings)

    def with_origin(self, arrival: Arrival) -> Arrival:
        if not self.keeps_origin:
            return arrival
        return replace(arrival, origin=called_origin(arrival.request, self.public_url))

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
        self._tokens = Tokens(())
        self._unread: list[Secret] = []
        self._public_url: str | None = None
        self._revision: int | None = None
        """The revision of the loaded settings, or None while they are known to be out of date."""
        self._retried_at = self._profiles_checked_at = 0.0

    def route(self, request: Request) -> Route:
        return self.named_route(request) or Route(
            INBOX, self._vendors.recognise(request), [], keeps_origin=True, public_url=self._public_url
        )

    def named_route(self, request: Request) -> Route | None:
        """Returns the route of the source that a request names. It may be called from any thread."""
        route = self._routes.get((named_source(request.target) or "").lower())
        return route if route and (request.method == "POST" or receives(route.profile, request)) else None

    def as_logged(self, route: Route, arrival: Arrival, *, authentic: bool) -> Arrival:
        """Returns an arrival as the log is to hold it: with its origin, and with markers for tokens."""
        if route.keeps_origin:
            arrival = route.with_origin(arrival)
        return self._tokens.withhold(arrival, in_body=route.has_token_in_body or not authentic)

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
            public_url = state.url if (state := current_public_url(self._log.path.parent)) else None
            if self._vendors.refresh() or public_url != self._public_url:
                self._public_url = public_url
                self.invalidate()
        if self._revision is None:
            # Set first, or an invalidation during the load would be lost.
            self._revision = source_store.revision(self._log)
            self._vendors.refresh()
            self._routes = self._load()

    def _load(self) -> dict[str, Route]:
        held = self._vault.keys(reversed(source_store.all_secrets(self._log)), _KEYRING_TIMEOUT)
        sources = source_store.all_sources(self._log)
        profiles = {source.name: self._vendors.get(source.vendor) for source in sources}
        self.secret_search = RequestSearch(secret_keys(held, profiles))
        self._tokens = held_tokens(held, profiles)
        needed = [key for key in held if key.secret.purpose in (Purpose.SIGNING, Purpose.SETTING)]
        self._unread = [key.secret for key in needed if key.value is None]
        return {each.name.lower(): self._new_route(each, profiles[each.name], needed) for each in sources}

    def _new_route(self, source: Source, profile: Profile | None, held: list[Key]) -> Route:
        own = [key for key in held if key.secret.source == source.name]
        keys = [key for key in own if key.secret.purpose is Purpose.SIGNING]
        secret_settings = {key.secret.label: key.value for key in own if key.value and key not in keys}
        note_test_keys(self._log, profile, keys)
        return Route(
            source,
            profile,
            keys,
            any(key.value is None for key in own),
            source.settings | secret_settings if secret_settings else None,
            profile is None or any(scheme.signs_url for scheme in profile.schemes),
            self._public_url,
            has_token_in_body(profile),
            profile is not None and any(map(_leaves_body_open, profile.schemes)),
        )

    def retry_locked(self) -> None:
        """Tries again to read locked secrets: briefly and seldom, since every source waits meanwhile."""
        if time.monotonic() - self._retried_at > _RETRY_INTERVAL:
            if any(key.value is not None for key in self._vault.keys(self._unread, _RETRY_TIMEOUT)):
                self.invalidate()
            self._retried_at = time.monotonic()


def _leaves_body_open(scheme: Scheme) -> bool:
    """A token does not count: whoever has captured one holds the secret, and can send new events."""
    return not scheme.signs_whole_body and scheme.algorithm != "token"
