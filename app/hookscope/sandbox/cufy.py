"""The mock of Cufy. A sandbox-only call makes the signing key that users make on Cufy's site."""

import secrets

import msgspec
from aiohttp import web

from hookscope.sandbox.delivery import Endpoint
from hookscope.sandbox.mock_vendor import MockVendor, body_of, checked_endpoint_url


class _Destination(msgspec.Struct):
    url: str


class Cufy(MockVendor):
    def routes(self) -> list[web.RouteDef]:
        return [web.get("/v1/documents/{id}", self._state), web.post("/sandbox/keys", self._make_key)]

    async def _make_key(self, request: web.Request) -> web.Response:
        """Issues a key for new events. Retries under way keep the old one, so both are live for a time."""
        url = checked_endpoint_url((await body_of(request, _Destination)).url, ip_addresses=True)
        self.endpoints.clear()
        endpoint = self.add(Endpoint(url, None, f"key-{secrets.token_hex(3)}"))
        return web.json_response({"key_id": endpoint.key_id, "secret": self.secret_of(endpoint)}, status=201)

    async def _state(self, request: web.Request) -> web.Response:
        last = self.history(request)[-1]
        kept = {name: last[name] for name in ("company_id", "environment", "resource_version")}
        status = last["type"].removeprefix("document.")
        return web.json_response({"id": last["document_id"], "status": status, **kept})
