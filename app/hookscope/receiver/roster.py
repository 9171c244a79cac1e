"""The receiver's copy of the sources and their secrets."""

import asyncio
import time
from typing import NamedTuple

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


class Roster:
    def __init__(self, log: Log, vault: Vault, vendors: Catalog) -> None:
        self._log, self._vault, self._vendors = log, vault, vendors
        self._routes: dict[str | None, Route] = {}
        self.any_locked = False
        self._revision: int | None = None
        self._retry: asyncio.Task[None] | None = None
        self._retried_at = self._profiles_checked_at = 0.0

    def route(self, request: Request) -> Route:
        named = self._routes.get(addressee(request.method, request.target))
        return named or Route(INBOX, self._vendors.recognise(request), [])

    def is_current(self) -> bool:
        if time.monotonic() - self._profiles_checked_at > _SECONDS_BETWEEN_PROFILE_CHECKS:
            self._profiles_checked_at = time.monotonic()
            if self._vendors.refresh():
                self.invalidate()
        return self._revision == settings.revision(self._log)

    def invalidate(self) -> None:
        self._revision = None

    async def load(self) -> None:
        revision = settings.revision(self._log)
        self._vendors.refresh()
        sources = settings.sources(self._log)
        secrets = settings.signing_secrets(self._log)
        keys = await asyncio.to_thread(self._vault.keys, reversed(secrets), _KEYRING_PATIENCE)
        self._routes = {}
        for source in sources:
            own = [key for key in keys if key.secret.source == source.name]
            locked = any(key.value is None for key in own)
            self._routes[source.name] = Route(source, self._vendors.get(source.vendor), own, locked)
        self._revision, self.any_locked = revision, any(key.value is None for key in keys)

    async def retry_locked(self) -> None:
        """Ask the keyring again. Only deliveries that need a missing secret wait for it."""
        if self._retry is None or (
            self._retry.done() and time.monotonic() - self._retried_at > _SECONDS_BETWEEN_RETRIES
        ):
            self._retry = asyncio.create_task(self._read_locked())
        await asyncio.shield(self._retry)

    async def _read_locked(self) -> None:
        missing = [key.secret for route in self._routes.values() for key in route.keys if key.value is None]
        keys = await asyncio.to_thread(self._vault.keys, missing, _KEYRING_PATIENCE)
        self._retried_at = time.monotonic()
        if any(key.value is not None for key in keys):
            self.invalidate()
