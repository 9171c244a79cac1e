"""What the mocks share: the API key, endpoints, documents, and the sandbox's own calls."""

import asyncio
import base64
import ipaddress
import json
import uuid
from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

import aiohttp
import msgspec
from aiohttp import web
from msgspec.structs import replace

from hookscope.bundled import RESOURCES
from hookscope.errors import HookscopeError
from hookscope.http_client.urls import checked_url, is_loopback
from hookscope.model.clock import now_ms
from hookscope.model.request import Request
from hookscope.model.source import Source
from hookscope.sandbox.delivery import Endpoint, EventSender
from hookscope.sandbox.state import StateFile
from hookscope.scenarios.templates import Scenario, build_requests, read_scenarios
from hookscope.scenarios.twists import Twist
from hookscope.vendors.envelope import read_envelope
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile

T = TypeVar("T")
Json = dict[str, Any]

_MAX_GAP = 3.0


class MockApiError(Exception):
    """An error response of a mock's API."""

    def __init__(self, status: int, code: str, message: str, **detail: object) -> None:
        self.status, self.body = status, {"code": code, "message": message, "detail": detail}


class IssueRequest(msgspec.Struct):
    """The body of `POST /sandbox/documents`."""

    scenario: str = "accepted"
    script: list[tuple[int, Twist | None]] | None = None
    """Exactly these deliveries, each an event's number, all made before the reply and none retried."""


class MockVendor:
    """The base of each vendor's mock API."""

    def __init__(self, profile: Profile, speed: float, http: aiohttp.ClientSession, file: StateFile) -> None:
        assert profile.api is not None
        self.profile, self.key, self._speed = profile, profile.api.sandbox_key, speed
        self.sender = EventSender(profile, speed, http, self.secret_of, file.save)
        self._file, self.state, self.endpoints = file, file.state, file.state.endpoints
        self.documents: dict[str, list[Json]] = {}
        """The events that each has had so far."""
        path = RESOURCES / "scenarios" / f"{profile.name}.toml"
        self.scenarios = {scenario.name: scenario for scenario in read_scenarios(path)}

    def routes(self) -> list[web.RouteDef]:
        raise NotImplementedError

    def secret_of(self, endpoint: Endpoint) -> str:
        """Returns the endpoint's current secret, in the vendor's form."""
        return base64.urlsafe_b64encode(self.state.secret_bytes(endpoint)).decode().rstrip("=")

    def authorise(self, request: web.Request) -> None:
        if request.headers.get("Authorization") != f"Bearer {self.key}":
            raise MockApiError(401, "unauthorized", "This is not the sandbox's API key")

    def addressed(self, request: Request, endpoint: Endpoint) -> Request:
        """Returns the event as it is sent to this endpoint."""
        return request

    def application(self) -> web.Application:
        @web.middleware
        async def guard(
            request: web.Request, handler: Callable[[web.Request], Awaitable[web.StreamResponse]]
        ) -> web.StreamResponse:
            try:
                self.authorise(request)
                response = await handler(request)
                self._file.save()
            except MockApiError as error:
                response = web.json_response(error.body, status=error.status)
            except HookscopeError as error:
                response = web.json_response({"message": str(error)}, status=500)
            response.headers["Server"] = f"Hookscope sandbox for {self.profile.title}"
            return response

        application = web.Application(middlewares=[guard])
        application.add_routes([*self.routes(), web.post("/sandbox/documents", self._issue)])
        return application

    def add(self, endpoint: Endpoint) -> Endpoint:
        self.endpoints[endpoint.id] = endpoint
        return endpoint

    def endpoint(self, request: web.Request) -> Endpoint:
        return _get_or_404(self.endpoints, request)

    def history(self, request: web.Request) -> list[Json]:
        """Returns the events so far of the document that the request names."""
        return _get_or_404(self.documents, request)

    async def delete(self, request: web.Request) -> web.Response:
        self.endpoints.pop(self.endpoint(request).id).active = False  # Ends its retries too.
        return web.Response(status=204)

    async def _issue(self, request: web.Request) -> web.Response:
        issue, document = await body_of(request, IssueRequest), str(uuid.uuid4())
        if issue.scenario not in self.scenarios or issue.scenario == "test":
            known = ", ".join(name for name in self.scenarios if name != "test")
            raise MockApiError(422, "unknown_scenario", f"The scenarios are {known}")
        scenario = self.scenarios[issue.scenario]
        values = {"document": document}
        if issue.script is None:
            scenario = self._sped_up(scenario)
            events = build_requests(scenario, values, now_ms() + round(scenario.events[-1].at * 1000))
            self.documents[document] = []
            self.sender.start(self._play_scenario(document, scenario, events))
        else:
            events = build_requests(scenario, values, now_ms())
            await self._play_script(document, events, issue.script)
        deliveries = sum(is_loopback(each.url) for event in events for each in self._subscribers(event))
        return web.json_response({"id": document, "deliveries": deliveries}, status=202)

    def _sped_up(self, scenario: Scenario) -> Scenario:
        """Shortens the gaps between a scenario's events by the sandbox's speed."""
        events, before, at = [], 0.0, 0.0
        for event in scenario.events:
            at += min((event.at - before) / self._speed, _MAX_GAP)
            before = event.at
            events.append(replace(event, at=at))
        return replace(scenario, events=events)

    async def _play_scenario(self, document: str, scenario: Scenario, events: list[Request]) -> None:
        before = 0.0
        for planned, event in zip(scenario.events, events, strict=True):
            if planned.at > before:
                await asyncio.sleep(planned.at - before)
            before = planned.at
            self.documents[document].append(json.loads(event.body))
            for endpoint in self._subscribers(event):
                self.sender.start(self.sender.deliver(endpoint, self.addressed(event, endpoint)))

    async def _play_script(
        self, document: str, events: list[Request], script: list[tuple[int, Twist | None]]
    ) -> None:
        if not all(1 <= number <= len(events) for number, _twist in script):
            raise MockApiError(422, "unknown_event", f"The scenario has events 1 to {len(events)}")
        self.documents[document] = [json.loads(event.body) for event in events]
        for number, twist in script:
            for endpoint in self._subscribers(event := events[number - 1]):
                attempt = 2 if twist is Twist.DUPLICATE else 1
                await self.sender.attempt(endpoint, self.addressed(event, endpoint), attempt, twist)

    def _subscribers(self, event: Request) -> list[Endpoint]:
        envelope = read_envelope(self.profile, Source("", None), Payload(event))
        return [each for each in self.endpoints.values() if each.wants(envelope.event_type)]


async def body_of(request: web.Request, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(await request.read(), type=kind)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise MockApiError(400, "invalid_request", str(error)) from None


def checked_events(events: list[str], known: tuple[str, ...]) -> list[str]:
    if not events or not set(events) <= set(known):
        raise MockApiError(422, "invalid_events", f"Choose among {', '.join(known)}")
    return events


def checked_endpoint_url(url: str, *, ip_addresses: bool) -> str:
    """Applies the vendors' rules for webhook URLs, but also allows this machine."""
    try:
        parts = checked_url(url)
    except HookscopeError:
        raise MockApiError(422, "invalid_webhook_url", "This is no URL, or it holds credentials") from None
    host = parts.hostname or ""
    try:
        public = ipaddress.ip_address(host).is_global and ip_addresses
    except ValueError:
        public = "." in host and not host.endswith((".local", ".internal", ".localhost"))
    if not is_loopback(url) and not (public and parts.scheme == "https" and parts.port in (None, 443)):
        raise MockApiError(422, "invalid_webhook_url", "The URL must be public https, or on this machine")
    return url


def _get_or_404(by_id: dict[str, T], request: web.Request) -> T:
    if not (found := by_id.get(request.match_info["id"])):
        raise MockApiError(404, "not_found", "The sandbox has nothing with this id")
    return found
