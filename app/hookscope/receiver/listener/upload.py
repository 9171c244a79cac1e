"""Reading a body that is large, or did not come with its head, within the limits."""

import asyncio
from contextlib import suppress

from aiohttp import web
from aiohttp.http import HttpProcessingError

from hookscope.model.message import MAX_BODY
from hookscope.model.verdict import TRY_AGAIN
from hookscope.receiver.limits import Limits

_PREFIX_TIMEOUT = 0.3


class UploadError(Exception):
    """The request never arrived whole, so there is nothing to log."""

    def __init__(self, status: int) -> None:
        self.status = status


class InFlight:
    """The bytes of all uploads that have not been answered."""

    size = 0


class Upload:
    def __init__(self, http: web.BaseRequest, limits: Limits, in_flight: InFlight) -> None:
        self._http, self._limits, self._in_flight = http, limits, in_flight
        self._body = bytearray()
        self._size = 0

    async def invite(self) -> None:
        if self._http.headers.get("Expect", "").lower() == "100-continue":
            await self._http.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
            self._http.writer.output_size = 0  # aiohttp takes any output for the start of the response.

    async def start(self) -> bytes:
        """As much as comes at once."""
        with suppress(TimeoutError, ConnectionError):
            async with asyncio.timeout(_PREFIX_TIMEOUT):
                while self._size < self._limits.small_body and not self._http.content.at_eof():
                    await self._read_piece()
        return bytes(self._body)

    async def whole(self) -> bytes:
        """It ends early once it is longer than any body may be. Raises `Refusal`."""
        limits, loop = self._limits, asyncio.get_running_loop()
        deadline = loop.time() + limits.body_timeout
        try:
            while self._fits() and self._size <= MAX_BODY and not self._http.content.at_eof():
                async with asyncio.timeout_at(min(deadline, loop.time() + limits.stall_timeout)):
                    await self._read_piece()
        except TimeoutError:
            raise UploadError(408) from None
        except (ConnectionError, HttpProcessingError, web.RequestPayloadError):
            raise UploadError(400) from None
        if not self._fits():
            raise UploadError(TRY_AGAIN)
        body, self._body = bytes(self._body), bytearray()
        return body

    def close(self) -> None:
        self._in_flight.size -= self._size
        self._body.clear()

    def _fits(self) -> bool:
        return self._size <= self._limits.small_body or self._in_flight.size <= self._limits.bytes_in_flight

    async def _read_piece(self) -> None:
        piece = await self._http.content.readany()
        self._body += piece
        self._size += len(piece)
        self._in_flight.size += len(piece)
