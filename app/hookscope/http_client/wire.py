"""HTTP/1.1 as bytes: writing a request exactly as it was captured, and parsing a response."""

import re

import httptools

from hookscope.model.message import header_block, without_headers
from hookscope.model.request import Request
from hookscope.model.response import MAX_RESPONSE

CONNECTION_HEADERS = frozenset(
    b"host content-length transfer-encoding connection expect upgrade keep-alive trailer".split()
    + b":authority :method :path :scheme".split()
)
"""These describe the connection that a message came by, so they are not passed on."""

_TOKEN = rb"[-!#$%&'*+.^_`|~0-9A-Za-z]+"
_VALID_HEAD = re.compile(rb"%s [^\0-\x20\x7f]+ HTTP/1\.1\r\n(?:%s: [^\0\r\n]*\r\n)*" % (_TOKEN, _TOKEN))
_WITH_BODY = ("POST", "PUT", "PATCH")
_MAX_HEAD = 256 << 10


class MalformedResponse(Exception):
    """What the server sent is not HTTP."""


def request_head(request: Request, target: bytes, host: bytes) -> bytes | None:
    """Returns the request line and headers, or None if they hold something that HTTP does not allow."""
    sized = request.body or request.method in _WITH_BODY
    length = [(b"Content-Length", b"%d" % len(request.body))] if sized else []
    headers = ((b"Host", host), *without_headers(request.headers, CONNECTION_HEADERS), *length)
    head = b"%s %s HTTP/1.1\r\n%s" % (request.method.encode(errors="replace"), target, header_block(headers))
    one_line_each = head.count(b"\n") == len(headers) + 1
    return head + b"\r\n" if one_line_each and _VALID_HEAD.fullmatch(head) else None


class ResponseParser:
    """Collects one response from the bytes that it is fed. httptools calls its `on_` methods."""

    def __init__(self, *, head_only: bool, max_body: int = MAX_RESPONSE) -> None:
        self.status: int | None = None
        self.headers: list[tuple[bytes, bytes]] = []
        self.body = bytearray()
        self.complete = self.keep_alive = False
        self._head_only, self._max_body, self._fed = head_only, max_body, 0
        self._parser = httptools.HttpResponseParser(self)

    def feed(self, data: bytes) -> None:
        self._fed += len(data)
        try:
            self._parser.feed_data(data)
        except (httptools.HttpParserError, httptools.HttpParserUpgrade) as error:
            self.keep_alive = False
            if not self.complete:
                raise MalformedResponse from error
        if self.status is None and self._fed > _MAX_HEAD:
            raise MalformedResponse

    def feed_end(self) -> None:
        """Notes that the server closed the connection, which ends a body of no stated length."""
        framed = any(name.lower() in (b"content-length", b"transfer-encoding") for name, _ in self.headers)
        self.complete = self.status is not None and not framed

    def on_header(self, name: bytes, value: bytes) -> None:
        if self.status is None:
            self.headers.append((name, value))

    def on_headers_complete(self) -> None:
        if self.status is not None:
            return
        status = self._parser.get_status_code()
        if 100 <= status < 200 and status != 101:  # The real response follows.
            self.headers.clear()
        else:
            self.status, self.complete = status, self._head_only or status == 101

    def on_body(self, piece: bytes) -> None:
        if not self.complete:
            self.body += piece[: self._max_body + 1 - len(self.body)]
            self.complete = len(self.body) > self._max_body

    def on_message_complete(self) -> None:
        if self.status is not None:
            self.keep_alive = not self.complete and self._parser.should_keep_alive()
            self.complete = True
