"""Delivers a mock's events by the vendor's rules for retrying and disabling, on a faster clock."""

import asyncio
import uuid
from collections.abc import Callable, Coroutine
from dataclasses import dataclass, field
from typing import Any

import aiohttp

from hookscope.http_client.urls import is_loopback
from hookscope.model.clock import now_ms
from hookscope.model.request import Request
from hookscope.scenarios.compose import sign_as_vendor, tampered
from hookscope.scenarios.twists import Twist
from hookscope.text import rfc3339
from hookscope.vendors.profile import Profile

# For the vendors that do not publish their schedule.
_ASSUMED_ATTEMPTS = 8
_ASSUMED_BACKOFF_BASE = 4


@dataclass
class Endpoint:
    """A webhook subscription, as a mock vendor stores it."""

    url: str
    events: list[str] | None
    """The event types that it subscribes to, or None for all."""
    key_id: str | None = None
    id: str = field(default_factory=lambda: str(uuid.uuid4()))
    created_at: str = field(default_factory=lambda: rfc3339(now_ms()))
    active: bool = True
    disabled_at: str | None = None
    disabled_reason: str | None = None
    exhausted_in_a_row: int = 0
    rotations: int = 0

    def wants(self, event_type: str | None) -> bool:
        return self.active and (self.events is None or event_type in self.events)


class EventSender:
    """Signs and posts a mock vendor's events."""

    def __init__(
        self,
        profile: Profile,
        speed: float,
        http: aiohttp.ClientSession,
        secret_of: Callable[[Endpoint], str],
        on_disabled: Callable[[], None],
    ) -> None:
        self._secret_of, self._on_disabled = secret_of, on_disabled
        self._profile, self._speed, self._http = profile, speed, http
        self._tasks: set[asyncio.Task[None]] = set()

    def start(self, work: Coroutine[Any, Any, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)  # The loop holds its tasks only weakly.
        task.add_done_callback(self._tasks.discard)

    async def stop(self) -> None:
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    async def deliver(self, endpoint: Endpoint, request: Request) -> None:
        """Attempts a delivery until it succeeds or runs out of attempts, which may disable the endpoint."""
        transport = self._profile.transport
        attempts = transport.attempts or _ASSUMED_ATTEMPTS
        for attempt in range(1, attempts + 1):
            if not endpoint.active:
                return
            if await self.attempt(endpoint, request, attempt):
                endpoint.exhausted_in_a_row = 0
                return
            if attempt < attempts:
                wait = transport.wait_after(attempt) or min(_ASSUMED_BACKOFF_BASE**attempt, 3600)
                await asyncio.sleep(wait / self._speed)
        endpoint.exhausted_in_a_row += 1
        if endpoint.active and endpoint.exhausted_in_a_row == transport.disables_after:
            endpoint.active, endpoint.disabled_at = False, rfc3339(now_ms())
            endpoint.disabled_reason = f"{transport.disables_after} deliveries in a row ran out of attempts"
            self._on_disabled()

    async def attempt(
        self, endpoint: Endpoint, request: Request, number: int = 1, twist: Twist | None = None
    ) -> bool:
        """Posts once, and returns whether it got 2xx. For any host but this machine, it fails unsent."""
        if not is_loopback(endpoint.url):
            return False
        profile = self._profile
        seconds = now_ms() // 1000 - (3 * profile.signature.tolerance if twist is Twist.STALE else 0)
        request = sign_as_vendor(
            profile, request, self._secret_of(endpoint), seconds, endpoint.key_id, number
        )
        try:
            async with self._http.post(
                endpoint.url,
                data=(tampered(request) if twist is Twist.TAMPER else request).body,
                headers=[(name.decode(), value.decode()) for name, value in request.headers],
                allow_redirects=False,
                timeout=aiohttp.ClientTimeout(profile.transport.timeout),
            ) as response:
                return 200 <= response.status < 300
        except (aiohttp.ClientError, TimeoutError):
            return False
