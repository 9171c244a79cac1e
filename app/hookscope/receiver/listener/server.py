"""The HTTP side of the receiver: reads each request within the limits, and writes the response."""

import asyncio
from contextlib import closing
from typing import cast

from aiohttp import web

from hookscope.model.clock import now_ms
from hookscope.model.message import MAX_BODY
from hookscope.model.request import Arrival, Request
from hookscope.model.response import Response
from hookscope.receiver.limits import Limits
from hookscope.receiver.listener.batcher import Batcher, PendingResponse
from hookscope.receiver.listener.connection import ClientConnection
from hookscope.receiver.listener.messages import READ_ON
from hookscope.receiver.listener.prepared import prepared
from hookscope.receiver.listener.upload import InFlight, Upload, UploadError


class CaptureServer(web.Server):
    def __init__(self, batcher: Batcher, limits: Limits) -> None:
        super().__init__(self._capture)
        self._batcher, self._limits = batcher, limits
        self._in_flight = InFlight()
        self._idle: dict[web.RequestHandler, None] = {}
        """Connections that we wait for, between requests or within one, the longest first."""
        self._pending: dict[web.RequestHandler, PendingResponse] = {}
        self._open = 0

    def __call__(self) -> ClientConnection:
        return ClientConnection(self, self._limits)

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self._idle[handler] = None
        self._open += 1
        if self._open > self._limits.connections:  # Idle strangers must not lock the vendor out.
            longest_idle = next(iter(self._idle))
            del self._idle[longest_idle]
            asyncio.get_running_loop().call_soon(longest_idle.force_close)

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self._idle.pop(handler, None)
        self._open -= 1
        self._shed(handler)

    def _shed(self, departed: web.RequestHandler) -> None:
        """The limit on connections does not hold back clients that send and hang up."""
        if departed in self._pending and len(self._batcher.gathered) > self._limits.connections:
            self._batcher.withdraw(self._pending[departed])

    async def _capture(self, http: web.BaseRequest) -> web.StreamResponse:
        cast(ClientConnection, http.protocol).request_began()
        if http.content.is_eof() and http.content.total_bytes <= self._limits.small_body:
            response, whole = await self._submit(http, http.content.read_nowait()), True
        else:
            with closing(Upload(http, self._limits, self._in_flight)) as upload:
                response, whole = await self._receive(http, upload)
        if response.seconds:
            await asyncio.sleep(response.seconds)
        return prepared(response, whole and http.keep_alive)

    async def _receive(self, http: web.BaseRequest, upload: Upload) -> tuple[Response, bool]:
        """The response, and whether all of the request was read."""
        await upload.invite()
        # Only the writer knows the vendor's limit, so it is shown the start of a long body.
        if (_request(http, b"").stated_length or 0) > self._limits.small_body:
            response = await self._submit(http, await upload.start(), cut=True)
            if response != READ_ON:
                return response, False
        try:
            body = await upload.whole()
        except UploadError as refusal:
            return Response(refusal.status), False
        cut = len(body) > MAX_BODY
        return await self._submit(http, body, cut), not cut

    async def _submit(self, http: web.BaseRequest, body: bytes, cut: bool = False) -> Response:
        connection = cast(ClientConnection, http.protocol)
        if not cut:
            connection.request_ended()
        self._idle.pop(connection, None)
        pending = self._pending[connection] = self._batcher.submit(
            Arrival(_request(http, body), now_ms(), cut)
        )
        if connection.transport is None:
            self._shed(connection)
        try:
            return await pending
        finally:
            del self._pending[connection]
            if connection.transport is not None:
                self._idle[connection] = None


def _request(http: web.BaseRequest, body: bytes) -> Request:
    return Request(http.method, http.raw_path.encode("utf-8", "surrogateescape"), http.raw_headers, body)
