"""The HTTP side of the receiver: reads each request within the limits, and writes the response."""

import asyncio
from contextlib import suppress
from typing import cast

from aiohttp import web
from aiohttp.http import HttpProcessingError

from hookscope.model.clock import now_ms
from hookscope.model.request import MAX_BODY, Arrival, Request
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.limits import Limits
from hookscope.receiver.link import Response
from hookscope.receiver.listener.connection import Connection
from hookscope.receiver.listener.intake import Intake, Owed
from hookscope.receiver.listener.prepared import prepared

_SECONDS_FOR_A_PREFIX = 0.3
_SECONDS_FOR_THE_KEYRING = 0.05


class _Refusal(Exception):
    """The request never arrived whole, so there is nothing to log."""

    def __init__(self, status: int) -> None:
        self.status = status


class CaptureServer(web.Server):
    def __init__(self, intake: Intake, limits: Limits) -> None:
        super().__init__(self._capture)
        self._intake, self._limits = intake, limits
        self._bytes_in_flight = 0
        self._idle: dict[web.RequestHandler, None] = {}
        """Connections that are owed no response, the longest waiting first."""
        self._owed: dict[web.RequestHandler, Owed] = {}
        self._open = 0

    def __call__(self) -> Connection:
        return Connection(self, self._limits)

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
        if departed in self._owed and len(self._intake.gathered) > self._limits.connections:
            self._intake.withdraw(self._owed[departed])

    async def _capture(self, http: web.BaseRequest) -> web.StreamResponse:
        connection = cast(Connection, http.protocol)
        connection.request_began()
        content, cut, held = http.content, False, 0
        try:
            if content.is_eof() and content.total_bytes <= self._limits.small_body:
                body = content.read_nowait()
            else:
                body, cut = await self._read_body(http)
                held = len(body)
            if not cut:
                connection.request_ended()
            self._idle.pop(connection, None)
            target = http.raw_path.encode("utf-8", "surrogateescape")
            arrival = Arrival(Request(http.method, target, http.raw_headers, body), now_ms(), cut)
            while (response := await self._submit(connection, arrival)) is None:
                await asyncio.sleep(_SECONDS_FOR_THE_KEYRING)
        except _Refusal as refusal:
            return prepared(Response(refusal.status), False)
        finally:
            self._bytes_in_flight -= held
            self._owed.pop(connection, None)
            if connection.transport is not None:
                self._idle[connection] = None
        if response.delay:
            await asyncio.sleep(response.delay)
        return prepared(response, http.keep_alive and not cut)

    def _submit(self, connection: Connection, arrival: Arrival) -> Owed:
        owed = self._owed[connection] = self._intake.submit(arrival)
        if connection.transport is None:
            self._shed(connection)
        return owed

    async def _read_body(self, http: web.BaseRequest) -> tuple[bytes, bool]:
        """The body and whether it was cut. What is returned stays counted as in flight."""
        limits, loop = self._limits, asyncio.get_running_loop()
        if http.headers.get("Expect", "").lower() == "100-continue":
            await http.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            http.writer.output_size = 0  # aiohttp takes any output for the start of the response.
        body = bytearray()
        if (http.content_length or 0) > MAX_BODY:
            with suppress(TimeoutError, ConnectionError):
                async with asyncio.timeout(_SECONDS_FOR_A_PREFIX):
                    while len(body) < limits.small_body and not http.content.at_eof():
                        body += await http.content.readany()
            self._bytes_in_flight += len(body)
            return bytes(body), True
        deadline = loop.time() + limits.body_seconds
        try:
            while len(body) <= MAX_BODY and not http.content.at_eof():
                async with asyncio.timeout_at(min(deadline, loop.time() + limits.stall_seconds)):
                    piece = await http.content.readany()
                body += piece
                self._bytes_in_flight += len(piece)
                if self._bytes_in_flight > limits.bytes_in_flight and len(body) > limits.small_body:
                    raise _Refusal(TRY_AGAIN)
        except BaseException as error:
            self._bytes_in_flight -= len(body)
            if isinstance(error, TimeoutError):
                raise _Refusal(408) from None
            if isinstance(error, ConnectionError | HttpProcessingError | web.RequestPayloadError):
                raise _Refusal(400) from None
            raise
        return bytes(body), len(body) > MAX_BODY
