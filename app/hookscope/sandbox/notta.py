"""The mock for Notta. Its key is a certification key."""

import json
import uuid
from datetime import datetime

import msgspec
from aiohttp import web

from hookscope.model.clock import now_ms
from hookscope.sandbox.delivery import Endpoint
from hookscope.sandbox.mock_vendor import (
    Json,
    MockApiError,
    MockVendor,
    body_of,
    checked_endpoint_url,
    checked_events,
)
from hookscope.scenarios.templates import build_requests

_EVENTS = ("dte.emitted", "dte.status_changed", "dte.accepted", "dte.rejected")


class _Registration(msgspec.Struct):
    url: str
    events: list[str]


class Notta(MockVendor):
    def secret_of(self, endpoint: Endpoint) -> str:
        return f"nt_whsec_{self.state.secret_bytes(endpoint)[:24].hex()}"

    def routes(self) -> list[web.RouteDef]:
        return [
            web.post("/api/v1/webhooks", self._create),
            web.get("/api/v1/webhooks", self._list),
            web.delete("/api/v1/webhooks/{id}", self.delete),
            web.post("/api/v1/webhooks/{id}/rotate-secret", self._rotate),
            web.post("/api/v1/webhooks/{id}/test", self._test),
            web.get("/api/v1/dtes", self._list_changed),
            web.get("/api/v1/dtes/{id}", self._state),
            web.get("/api/v1/dtes/{id}/events", self._transitions),
        ]

    async def _create(self, request: web.Request) -> web.Response:
        if not (key := request.headers.get("Idempotency-Key")):
            raise MockApiError(400, "idempotency_key_missing", "Send an Idempotency-Key header")
        wanted = await body_of(request, _Registration)
        if earlier := self.endpoints.get(self.state.idempotency_keys.get(key, "")):
            return web.json_response(_endpoint_json(earlier))  # The harder reading: no secret a second time.
        url, events = (
            checked_endpoint_url(wanted.url, ip_addresses=True),
            checked_events(wanted.events, _EVENTS),
        )
        endpoint = self.add(Endpoint(url, events))
        self.state.idempotency_keys[key] = endpoint.id
        return web.json_response({**_endpoint_json(endpoint), "secret": self.secret_of(endpoint)}, status=201)

    async def _list(self, request: web.Request) -> web.Response:
        return web.json_response({"webhooks": list(map(_endpoint_json, self.endpoints.values()))})

    async def _rotate(self, request: web.Request) -> web.Response:
        endpoint = self.endpoint(request)
        endpoint.rotations += 1
        return web.json_response({"secret": self.secret_of(endpoint)})

    async def _test(self, request: web.Request) -> web.Response:
        endpoint = self.endpoint(request)
        if not endpoint.active:
            reason = endpoint.disabled_reason
            raise MockApiError(409, "webhook_endpoint_disabled", "Nothing was queued", disabled_reason=reason)
        [event] = build_requests(self.scenarios["test"], {}, now_ms())
        self.sender.start(self.sender.deliver(endpoint, event))
        queued = {"delivery_id": str(uuid.uuid4()), "event_id": json.loads(event.body)["id"]}
        return web.json_response({**queued, "status": "pending"}, status=202)

    async def _state(self, request: web.Request) -> web.Response:
        return web.json_response(_document(self.history(request)))

    async def _transitions(self, request: web.Request) -> web.Response:
        # A verdict is one transition, told by two events.
        by_status = {event["data"]["sii_status"]: event["data"] for event in self.history(request)}
        return web.json_response({"events": list(by_status.values())})

    async def _list_changed(self, request: web.Request) -> web.Response:
        try:
            since = datetime.fromisoformat(request.query.get("polled_since", "2000-01-01T00:00:00Z"))
        except ValueError:
            raise MockApiError(400, "invalid_request", "polled_since is not an ISO 8601 time") from None
        documents = [_document(events) for events in self.documents.values() if events]
        changed = [
            each for each in documents if datetime.fromisoformat(each["observed_at"]) >= since.astimezone()
        ]
        return web.json_response({"dtes": changed})


def _document(events: list[Json]) -> Json:
    data = dict(events[-1]["data"])
    return {"id": data.pop("dte_id"), **data}


def _endpoint_json(endpoint: Endpoint) -> Json:
    return {
        "id": endpoint.id,
        "url": endpoint.url,
        "events": endpoint.events,
        "sii_env": "cert",
        "active": endpoint.active,
        "created_at": endpoint.created_at,
        "disabled_at": endpoint.disabled_at,
        "disabled_reason": endpoint.disabled_reason,
    }
