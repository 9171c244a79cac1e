"""Calls a vendor's API with httpx."""

import asyncio
import os
import ssl
import time
from functools import lru_cache

import httpx
from msgspec.structs import replace

from hookscope.http_client.failures import no_response
from hookscope.http_client.urls import checked_url, is_loopback
from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.response import MAX_RESPONSE, Response, SendFailure


@lru_cache(4)
def _tls_context(trust_env: bool, *_certificates: str | None) -> ssl.SSLContext:
    """Returns httpx's usual context. Loading its certificates takes longer than a whole local call."""
    return httpx.create_ssl_context(trust_env=trust_env)


async def _call(request: Request, url: str, timeout: float) -> Response:
    remote = not is_loopback(url)
    tls = _tls_context(remote, os.getenv("SSL_CERT_FILE"), os.getenv("SSL_CERT_DIR"))
    try:
        client = httpx.AsyncClient(verify=tls, trust_env=remote, timeout=None)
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
        failed = no_response(_failure_of(error), checked_url(url).netloc, _root_cause(error), timeout)
        return replace(failed, seconds=time.perf_counter() - started)
    headers = tuple(response.headers.raw)
    return Response(response.status_code, headers, bytes(body[:MAX_RESPONSE]), time.perf_counter() - started)


def call(request: Request, url: str, timeout: float) -> Response:
    return asyncio.run(_call(request, url, timeout))


def _failure_of(error: Exception) -> SendFailure:
    if isinstance(error, TimeoutError):
        return SendFailure.TIMED_OUT
    if isinstance(error, httpx.ConnectError):
        return SendFailure.UNREACHABLE
    invalid = isinstance(error, httpx.LocalProtocolError | httpx.InvalidURL | UnicodeError)
    return SendFailure.INVALID if invalid else SendFailure.CLOSED_EARLY


def _root_cause(error: BaseException) -> BaseException:
    while cause := error.__cause__ or error.__context__:
        error = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause
    return error
