"""The receiver's copy of the sources and their secrets."""

import asyncio
import time
from typing import NamedTuple

from msgspec import Struct

from hookscope.model.request import MAX_BODY, Request
from hookscope.model.source import INBOX, Key, Source, addressee
from hookscope.secrets.vault import Vault
from hookscope.store import settings
from hookscope.store.log import Log
from hookscope.vendors.catalog import Catalog
from hookscope.vendors.profile import Profile

_KEYRING_PATIENCE = 1.0
_SECONDS_BETWEEN_RETRIES = 1.0
_SECONDS_BETWEEN_PROFILE_CHECKS = 0.5


class Route(NamedTuple):
    source: Source
    profile: Profile | None
    keys: list[Key]
    locked: bool = False
    """One of its secrets could not be read."""

    @property
    def max_body(self) -> int:
        return self.profile.transport.max_body if self.profile else MAX_BODY


class Routes(Struct, frozen=True):
    """The settings at one moment. Threads share it, so it is replaced and never changed."""

    revision: int
    by_name: dict[str | None, Route]
    vendors: Catalog
    any_locked: bool

    def of(self, request: Request) -> Route:
        named = self.by_name.get(addressee(request.method, request.target))
        return named or Route(INBOX, self.vendors.recognise(request), [])


class Roster:
    routes: Routes
    """The last that were loaded. The writer's thread keeps them current."""

    def __init__(self, log: Log, vault: Vault, vendors: Catalog) -> None:
        self._log, self._vault, self._vendors = log, vault, vendors
        self._outdated = True
        self._retry: asyncio.Task[None] | None = None
        self._retried_at = self._profiles_checked_at = 0.0

    def invalidate(self) -> None:
        self._outdated = True

    def current(self) -> Routes:
        """Loads them anew if a change is known of, and may then wait for the keyring."""
        if time.monotonic() - self._profiles_checked_at > _SECONDS_BETWEEN_PROFILE_CHECKS:
            self._profiles_checked_at = time.monotonic()
            if self._vendors.refresh():
                self.invalidate()
        if self._outdated:
            self._outdated = False  # Beforehand, or a change made meanwhile would be forgotten.
            try:
                self.routes = self._load()
            except Exception:
                self.invalidate()
                raise
        return self.routes

    def _load(self) -> Routes:
        revision = settings.revision(self._log)
        self._vendors.refresh()
        keys = self._vault.keys(reversed(settings.signing_secrets(self._log)), _KEYRING_PATIENCE)
        by_name: dict[str | None, Route] = {}
        for source in settings.sources(self._log):
            own = [key for key in keys if key.secret.source == source.name]
            locked = any(key.value is None for key in own)
            by_name[source.name] = Route(source, self._vendors.get(source.vendor), own, locked)
        return Routes(revision, by_name, self._vendors, any(key.value is None for key in keys))

    async def retry_locked(self) -> None:
        """Ask the keyring again. Only deliveries that need a missing secret wait for it."""
        if self._retry is None or (
            self._retry.done() and time.monotonic() - self._retried_at > _SECONDS_BETWEEN_RETRIES
        ):
            self._retry = asyncio.create_task(self._read_locked())
        await asyncio.shield(self._retry)

    async def _read_locked(self) -> None:
        held = (key for route in self.routes.by_name.values() for key in route.keys)
        missing = [key.secret for key in held if key.value is None]
        keys = await asyncio.to_thread(self._vault.keys, missing, _KEYRING_PATIENCE)
        self._retried_at = time.monotonic()
        if any(key.value is not None for key in keys):
            self.invalidate()
