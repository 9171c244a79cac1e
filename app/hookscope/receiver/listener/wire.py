"""Serialises responses."""

from functools import lru_cache
from http import HTTPStatus

from hookscope.model.message import header_block, without_headers
from hookscope.model.response import Response

CONTINUE = b"HTTP/1.1 100 Continue\r\n\r\n"

_PHRASES = {status.value: status.phrase.encode() for status in HTTPStatus}
_HOP_BY_HOP = b"connection keep-alive proxy-connection transfer-encoding te trailer upgrade content-length"
_NO_BODY = (HTTPStatus.NO_CONTENT, HTTPStatus.NOT_MODIFIED)


def serialise(response: Response, keep_alive: bool) -> bytes:
    """Returns a response's bytes. A handler's headers are kept, except those about its connection."""
    assert response.status is not None
    if not response.headers and not response.body:
        return _bare(response.status, keep_alive)
    return _serialise(response, keep_alive)


@lru_cache(64)
def _bare(status: int, keep_alive: bool) -> bytes:
    return _serialise(Response(status), keep_alive)


def _serialise(response: Response, keep_alive: bool) -> bytes:
    status, body = response.status or 0, response.body
    named = (response.header(b"connection") or b"").lower().replace(b",", b" ")
    headers = [*without_headers(response.headers, _HOP_BY_HOP.split() + named.split())]
    if body and not response.headers:
        headers.append((b"Content-Type", b"text/plain"))
    headers.append((b"Connection", b"keep-alive" if keep_alive else b"close"))
    if status in _NO_BODY:
        body = b""
    else:
        headers.append((b"Content-Length", b"%d" % len(body)))
    return b"HTTP/1.1 %d %s\r\n%s\r\n%s" % (
        status,
        _PHRASES.get(status, b""),
        header_block(tuple(headers)),
        body,
    )
