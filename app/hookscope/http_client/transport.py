"""Sends a request byte for byte, and reads the response."""

import time
from collections.abc import Callable
from functools import lru_cache
from typing import Protocol, Self, TypeVar
from urllib.parse import quote

from msgspec.structs import replace

from hookscope.http_client.connection import Connection, Deadline, Origin, connect
from hookscope.http_client.failures import no_response
from hookscope.http_client.urls import URL_CHARACTERS, checked_url, is_loopback
from hookscope.http_client.wire import MalformedResponse, ResponseParser, request_head
from hookscope.model.request import Request
from hookscope.model.response import MAX_RESPONSE, Response, SendFailure

T = TypeVar("T")

_CONNECT_TIMEOUT = 10
_PROBE_SECONDS = 0.25


class Gate(Protocol):
    """Runs a brief step once its time has come, on any thread, and returns its result, or raises."""

    def __call__(self, step: Callable[[], T], /) -> T: ...


class HttpClient:
    """Sends requests over connections that it keeps open. It follows no redirect. Use it from one thread."""

    def __init__(self, timeout: float = 10) -> None:
        self.timeout, self.max_body = timeout, MAX_RESPONSE
        self._idle: dict[Origin, Connection] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_exception: object) -> None:
        self.close()

    def close(self) -> None:
        while self._idle:
            self._idle.popitem()[1].close()

    def send(
        self,
        request: Request,
        url: str,
        on_wait: Callable[[], object] = lambda: None,
        *,
        host: bytes | None = None,
        gate: Gate | None = None,
    ) -> Response:
        """Sends a request and returns the response, whose `failure` and `error` say why if none came.

        `url` is the whole URL. The request's own query is added where it has none. The request's own Host
        is replaced by `host`, or else by the URL's.

        `on_wait` is called now and then until the reply comes. It may raise, to give up.

        With a `gate`, it connects at once, and writes when the gate lets it. That wait is not timed.
        """
        started, connection = time.perf_counter(), None
        parser = ResponseParser(head_only=request.method == "HEAD", max_body=self.max_body)
        try:
            origin, target = _split(url)
            if b"?" not in target:
                target += request.query_suffix.replace(b" ", b"%20")
            connection = self._connection(origin, on_wait)
            if connection.proxy_headers is not None:
                target = b"http://" + origin.authority() + target
                request = replace(request, headers=request.headers + connection.proxy_headers)
            if (head := request_head(request, target, host or origin.authority())) is None:
                return no_response(SendFailure.INVALID)
            unsent = memoryview(head + request.body)
            if gate:
                waited, unsent = _start_through(gate, connection, unsent)
                started += waited
            connection.exchange(unsent, parser, Deadline(started + self.timeout, on_wait))
        except UnicodeError:
            return no_response(SendFailure.INVALID)
        except (OSError, MalformedResponse) as error:
            failure = _failure_of(error, connected=connection is not None)
            failed = no_response(failure, checked_url(url).netloc, error, self.timeout)
            return replace(failed, seconds=time.perf_counter() - started)
        finally:
            if connection and parser.keep_alive:
                self._idle[origin] = connection
            elif connection:
                connection.close()
        body, cut = bytes(parser.body[: self.max_body]), len(parser.body) > self.max_body
        return Response(parser.status, tuple(parser.headers), body, time.perf_counter() - started, cut=cut)

    def is_served(self, url: str) -> bool:
        """Returns whether a server takes a connection to this URL and holds it open. Nothing is sent.

        The port of a stopped container, or of an SSH tunnel to nothing, takes it and closes it at once.
        """
        try:
            origin, _target = _split(url)
            self._idle[origin] = self._connection(origin, lambda: None)
        except (OSError, MalformedResponse):
            return False
        return self._idle[origin].is_idle(_PROBE_SECONDS)

    def _connection(self, origin: Origin, on_wait: Callable[[], object]) -> Connection:
        if kept := self._idle.pop(origin, None):
            if kept.is_idle():
                return kept
            kept.close()
        return connect(origin, Deadline(time.perf_counter() + min(self.timeout, _CONNECT_TIMEOUT), on_wait))


def _start_through(gate: Gate, connection: Connection, message: memoryview) -> tuple[float, memoryview]:
    """Starts sending a message once the gate opens. Returns the seconds that this took, and what is left."""
    ready = time.perf_counter()
    return gate(lambda: (time.perf_counter() - ready, connection.write(message)))


def _failure_of(error: Exception, *, connected: bool) -> SendFailure:
    if not connected:
        return SendFailure.UNREACHABLE
    if isinstance(error, TimeoutError):
        return SendFailure.TIMED_OUT
    return SendFailure.NOT_HTTP if isinstance(error, MalformedResponse) else SendFailure.CLOSED_EARLY


@lru_cache(64)
def _split(url: str) -> tuple[Origin, bytes]:
    """Returns a URL's server, and the target to ask it for."""
    parts = checked_url(url)
    target = (parts.path or "/") + (f"?{parts.query}" if parts.query else "")
    return Origin.of(parts, loopback=is_loopback(url)), quote(target, URL_CHARACTERS).encode()
