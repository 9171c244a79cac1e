"""Loads the receiver's copy of the sources and their secrets, and keeps it up to date."""

import time

from hookscope.masking.request_search import RequestSearch
from hookscope.masking.tokens import Tokens
from hookscope.model.request import Request
from hookscope.model.source import INBOX, Key, Purpose, Secret, Source
from hookscope.receiver.public_address import current_public_url
from hookscope.receiver.route import Route, Routes
from hookscope.secrets.vault import Vault
from hookscope.store import sources as source_store
from hookscope.store.database import Log
from hookscope.store.own_keys import note_test_keys
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.held_keys import has_token_in_body, held_tokens, secret_keys
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.scheme import Scheme

_KEYRING_TIMEOUT = 1.0
_RETRY_TIMEOUT = 0.15
_RETRY_INTERVAL = 1.0
_PROFILE_CHECK_INTERVAL = 0.5


class RouteTable:
    """Finds the route for each request, and reloads when the sources or profiles change."""

    def __init__(self, log: Log, vault: Vault, vendors: VendorCatalog) -> None:
        self._log, self._vault, self._vendors = log, vault, vendors
        self.current = Routes({}, Tokens(()), RequestSearch(()))
        self._unread: list[Secret] = []
        self._public_url: str | None = None
        self._revision: int | None = None
        """The revision of the loaded settings, or None while they are known to be out of date."""
        self._retried_at = self._profiles_checked_at = 0.0

    def route(self, request: Request) -> Route:
        return self.current.named_by(request) or Route(
            INBOX, self._vendors.recognise(request), [], keeps_origin=True, public_url=self._public_url
        )

    def invalidate(self) -> None:
        """Makes the next `refresh` reload the table. It may be called from any thread."""
        self._revision = None

    def is_current(self) -> bool:
        return self._revision == source_store.revision(self._log)

    def refresh(self) -> bool:
        """Reloads the table if it is known to be out of date, and says so. That may wait for the keyring."""
        if time.monotonic() - self._profiles_checked_at > _PROFILE_CHECK_INTERVAL:
            self._profiles_checked_at = time.monotonic()
            public_url = state.url if (state := current_public_url(self._log.path.parent)) else None
            if self._vendors.refresh() or public_url != self._public_url:
                self._public_url = public_url
                self.invalidate()
        if self._revision is not None:
            return False
        # Set first, or an invalidation during the load would be lost.
        self._revision = source_store.revision(self._log)
        self._vendors.refresh()
        self.current = self._load()
        return True

    def _load(self) -> Routes:
        held = self._vault.keys(reversed(source_store.all_secrets(self._log)), _KEYRING_TIMEOUT)
        sources = source_store.all_sources(self._log)
        profiles = {source.name: self._vendors.get(source.vendor) for source in sources}
        needed = [key for key in held if key.secret.purpose in (Purpose.SIGNING, Purpose.SETTING)]
        self._unread = [key.secret for key in needed if key.value is None]
        by_name = {each.name.lower(): self._new_route(each, profiles[each.name], needed) for each in sources}
        search = RequestSearch(secret_keys(held, profiles))
        return Routes(by_name, held_tokens(held, profiles), search)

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
