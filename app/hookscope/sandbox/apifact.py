"""The mock for Apifact."""

import json
import uuid
from typing import Literal

import msgspec
from aiohttp import web
from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.sandbox.delivery import Endpoint
from hookscope.sandbox.mock_vendor import (
    Json,
    MockApiError,
    MockVendor,
    body_of,
    checked_endpoint_url,
    checked_events,
)

_STAGES = ("validated", "submitted", "accepted", "observed", "rejected", "failed", "ambiguous", "pdf_ready")
_EVENTS = tuple(f"document.{stage}" for stage in _STAGES)
_SUBSCRIPTIONS = "/api/v2/webhooks/subscriptions"


class _Settings(msgspec.Struct, forbid_unknown_fields=True):
    url: str | None = None
    events: list[str] | None = None
    status: Literal["ACTIVE", "PAUSED"] | None = None


class Apifact(MockVendor):
    def routes(self) -> list[web.RouteDef]:
        return [
            web.post(_SUBSCRIPTIONS, self._create),
            web.get(_SUBSCRIPTIONS, self._list),
            web.patch(_SUBSCRIPTIONS + "/{id}", self._update),
            web.delete(_SUBSCRIPTIONS + "/{id}", self.delete),
            web.post(_SUBSCRIPTIONS + "/{id}/secret-rotations", self._rotate),
            web.get("/api/v2/documents/{id}", self._state),
        ]

    def authorise(self, request: web.Request) -> None:
        if request.headers.get("Authorization") != f"Bearer {self.key}_read_only":
            super().authorise(request)
        elif not request.path.startswith("/api/v2/documents/"):
            raise MockApiError(403, "forbidden", "This key lacks webhooks:manage")

    def addressed(self, request: Request, endpoint: Endpoint) -> Request:
        event = json.loads(request.body)
        delivery = uuid.uuid5(uuid.UUID(endpoint.id), event["eventId"])  # The same on every attempt.
        event |= {"subscriptionId": endpoint.id, "deliveryId": str(delivery)}
        return replace(request, body=msgspec.json.encode(event))

    async def _create(self, request: web.Request) -> web.Response:
        wanted = await body_of(request, _Settings)
        url = checked_endpoint_url(wanted.url or "", ip_addresses=False)
        events = checked_events(wanted.events or [], _EVENTS)
        endpoint = self.add(Endpoint(url, events))
        return web.json_response({**_endpoint_json(endpoint), "secret": self.secret_of(endpoint)}, status=201)

    async def _list(self, request: web.Request) -> web.Response:
        return web.json_response({"items": list(map(_endpoint_json, self.endpoints.values()))})

    async def _update(self, request: web.Request) -> web.Response:
        endpoint, wanted = self.endpoint(request), await body_of(request, _Settings)
        endpoint.url, endpoint.events = (
            endpoint.url if wanted.url is None else checked_endpoint_url(wanted.url, ip_addresses=False),
            endpoint.events if wanted.events is None else checked_events(wanted.events, _EVENTS),
        )
        if wanted.status:
            endpoint.active = wanted.status == "ACTIVE"
        return web.json_response(_endpoint_json(endpoint))

    async def _rotate(self, request: web.Request) -> web.Response:
        endpoint = self.endpoint(request)
        endpoint.rotations += 1
        return web.json_response({"id": endpoint.id, "secret": self.secret_of(endpoint)}, status=201)

    async def _state(self, request: web.Request) -> web.Response:
        last = [event for event in self.history(request) if event["eventType"] != "document.pdf_ready"][-1]
        status = last["eventType"].removeprefix("document.").upper()
        return web.json_response(
            {"id": request.match_info["id"], "status": status, "updatedAt": last["occurredAt"]}
        )


def _endpoint_json(endpoint: Endpoint) -> Json:
    return {
        "id": endpoint.id,
        "url": endpoint.url,
        "events": endpoint.events,
        "status": "ACTIVE" if endpoint.active else "PAUSED",
        "createdAt": endpoint.created_at,
    }
