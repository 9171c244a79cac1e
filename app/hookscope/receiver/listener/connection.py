"""One client's connection, with the limits that aiohttp lacks."""

import asyncio
import logging

from aiohttp import web

from hookscope.receiver.limits import Limits

# aiohttp would print a traceback, with the sender's bytes in it, for each request that is not HTTP.
_SILENT = logging.Logger("aiohttp", logging.CRITICAL)
_HEAD_TOO_LARGE = (
    b"HTTP/1.1 431 Request Header Fields Too Large\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
)


class ClientConnection(web.RequestHandler):
    """aiohttp bounds each header but not their sum, and times only the wait for a second request."""

    def __init__(self, server: web.Server, limits: Limits) -> None:
        loop = asyncio.get_running_loop()
        super().__init__(
            server,
            loop=loop,
            access_log=None,  # type: ignore[arg-type]
            logger=_SILENT,
            auto_decompress=False,
            keepalive_timeout=limits.idle_timeout,
            max_headers=limits.headers,
            max_field_size=limits.header_size,
            max_line_size=limits.header_size,
        )
        self._most_head = limits.head_size
        self._head_so_far: int | None = 0
        """None from the end of a request's head until all of that request has been read."""
        self._first_request = loop.call_later(limits.idle_timeout, self.force_close)

    def request_began(self) -> None:
        self._head_so_far = None
        self._first_request.cancel()

    def request_ended(self) -> None:
        self._head_so_far = 0

    def data_received(self, data: bytes) -> None:
        if self._head_so_far is not None:
            head = data if self._head_so_far else data.lstrip(b"\r\n")  # Empty lines may come first.
            end = head.find(b"\r\n\r\n")
            size = self._head_so_far + (len(head) if end < 0 else end)
            if size > self._most_head and self.transport:
                self.transport.write(_HEAD_TOO_LARGE)
                self.force_close()
                return
            self._head_so_far = size if end < 0 else None
        super().data_received(data)

    def pause_writing(self) -> None:
        """The client sends on and reads nothing, so its replies would pile up in memory."""
        if self.transport:
            self.transport.abort()

    def resume_writing(self) -> None:
        pass

    def connection_lost(self, exc: BaseException | None) -> None:
        self._first_request.cancel()
        super().connection_lost(exc)
