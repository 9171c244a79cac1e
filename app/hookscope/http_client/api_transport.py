"""Calls a vendor's API with httpx."""

import asyncio
import time

import httpx

from hookscope.http_client.urls import checked_url, is_loopback
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.response import MAX_RESPONSE, Response, SendFailure


async def _call(request: Request, url: str, timeout: float) -> Response:
    try:
        client = httpx.AsyncClient(trust_env=not is_loopback(url), timeout=None)
    except (ImportError, ValueError, httpx.InvalidURL):  # Its text may quote the proxy's password.
        text = _("The proxy that the environment names is not an HTTP proxy.")
        return Response(None, error=text, failure=SendFailure.UNREACHABLE)
    started, body = time.perf_counter(), bytearray()
    try:
        outgoing = httpx.Request(request.method, url, headers=request.headers, content=request.body)
        # httpx's own timeouts are for each step. Only asyncio can bound the whole call.
        async with client, asyncio.timeout(timeout):
            response = await client.send(outgoing, stream=True)
            async for piece in response.aiter_raw():
                body += piece
                if len(body) >= MAX_RESPONSE:
                    break
    except (OSError, httpx.TransportError, httpx.InvalidURL, UnicodeError) as error:
        failure, text = _explain(error, checked_url(url).netloc, timeout)
        return Response(None, seconds=time.perf_counter() - started, error=text, failure=failure)
    headers = tuple(response.headers.raw)
    return Response(response.status_code, headers, bytes(body[:MAX_RESPONSE]), time.perf_counter() - started)


def call(request: Request, url: str, timeout: float) -> Response:
    return asyncio.run(_call(request, url, timeout))


def _explain(error: Exception, host: str, timeout: float) -> tuple[SendFailure, str]:
    if isinstance(error, TimeoutError):
        text = _("{host} did not answer within {seconds:g} s.").format(host=host, seconds=timeout)
        return SendFailure.TIMED_OUT, text
    if isinstance(error, httpx.ConnectError):
        text = _("Could not connect to {host}: {reason}.").format(host=host, reason=_root_cause(error))
        return SendFailure.UNREACHABLE, text
    if isinstance(error, httpx.LocalProtocolError | httpx.InvalidURL | UnicodeError):
        # httpx's own text quotes the header, which may be a token.
        return SendFailure.INVALID, _(
            "The request holds a method, target or header that HTTP does not allow."
        )
    return SendFailure.CLOSED_EARLY, _("{host} closed the connection without a whole reply.").format(
        host=host
    )


def _root_cause(error: BaseException) -> str:
    while cause := error.__cause__ or error.__context__:
        error = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause
    return _("nothing is listening there") if isinstance(error, ConnectionRefusedError) else str(error)
