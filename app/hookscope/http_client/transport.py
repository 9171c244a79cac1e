"""Puts a request on the wire with httpx, and reads the response."""

import asyncio
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Self

import httpx

from hookscope.http_client.urls import checked_url, is_loopback
from hookscope.i18n import _
from hookscope.model.message import without_headers
from hookscope.model.request import Request
from hookscope.model.response import MAX_RESPONSE, Response

_WATCH_SECONDS = 0.1

# These describe the connection that the request first came by.
_HOP_BY_HOP = {b"host", b"content-length", b"transfer-encoding", b"connection", b"expect", b"upgrade"}
_HOP_BY_HOP |= {b"keep-alive", b"trailer", b":authority", b":method", b":path", b":scheme"}


class HttpClient:
    """Sends requests over connections that it keeps open. It follows no redirect. Use it from one thread."""

    def __init__(self, timeout: float = 10) -> None:
        self._timeout = timeout
        # httpx's own timeouts are for each step. Only asyncio can bound the whole call, as vendors do.
        self._runner = asyncio.Runner()
        self._clients: dict[bool, httpx.AsyncClient] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        for client in self._clients.values():
            self._runner.run(client.aclose())
        self._runner.close()

    def _client(self, *, proxied: bool) -> httpx.AsyncClient:
        """Returns the httpx client, which is made when first needed, since that takes 40 ms."""
        if proxied not in self._clients:
            self._clients[proxied] = httpx.AsyncClient(trust_env=proxied, timeout=None)
        return self._clients[proxied]

    def send(self, request: Request, url: str, on_wait: Callable[[], object] = lambda: None) -> Response:
        """Sends a request and returns the response, whose `error` says why if none came.

        `url` is the whole URL. The request's own query is added where it has none.

        `on_wait` is called now and then until the reply comes. It may raise, to give up.
        """

        async def watch() -> Response:
            sending = asyncio.create_task(self._send(request, url))
            try:
                while not (await asyncio.wait([sending], timeout=_WATCH_SECONDS))[0]:
                    on_wait()
            finally:
                sending.cancel()
            return sending.result()

        return self._runner.run(watch())

    async def _send(self, request: Request, url: str) -> Response:
        parts = checked_url(url)
        try:
            client = self._client(proxied=not is_loopback(url))
        except (ImportError, ValueError, httpx.InvalidURL):  # Its text may quote the proxy's password.
            return Response(None, error=_("The proxy that the environment names is not an HTTP proxy."))
        started = time.perf_counter()
        try:
            address = httpx.URL(parts.geturl())
            _path, mark, query = request.target.partition(b"?")
            target = address.raw_path if parts.query else address.raw_path.rstrip(b"?") + mark + query
            with suppress(httpx.InvalidURL, UnicodeError):  # A proxy is asked for the whole address.
                address = address.copy_with(raw_path=target)
            outgoing = httpx.Request(
                request.method,
                address,
                headers=without_headers(request.headers, _HOP_BY_HOP),
                content=request.body,
                extensions={"target": target} if target != address.raw_path else {},
            )
            async with asyncio.timeout(self._timeout):
                response = await client.send(outgoing, stream=True)
                body = await _read_limited_body(response)
        except (OSError, httpx.TransportError, httpx.InvalidURL, UnicodeError) as error:
            return Response(
                None, seconds=time.perf_counter() - started, error=self._error_message(error, parts.netloc)
            )
        return Response(
            response.status_code, tuple(response.headers.raw), body, time.perf_counter() - started
        )

    def _error_message(self, error: Exception, host: str) -> str:
        if isinstance(error, TimeoutError):
            return _("{host} did not answer within {seconds:g} s.").format(host=host, seconds=self._timeout)
        if isinstance(error, httpx.ConnectError):
            return _("Could not connect to {host}: {reason}.").format(host=host, reason=_root_cause(error))
        if isinstance(error, httpx.LocalProtocolError | httpx.InvalidURL | UnicodeError):
            # httpx's own text quotes the header, which may be a token.
            return _("The request holds a method, target or header that HTTP does not allow.")
        return _("{host} closed the connection without a whole reply.").format(host=host)


async def _read_limited_body(response: httpx.Response) -> bytes:
    body = bytearray()
    try:
        async for piece in response.aiter_raw():
            body += piece
            if len(body) >= MAX_RESPONSE:
                break
    finally:
        await response.aclose()
    return bytes(body[:MAX_RESPONSE])


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause
    return _("nothing is listening there") if isinstance(error, ConnectionRefusedError) else str(error)
