"""One connection to a server: direct or through the environment's proxy, with or without TLS."""

import base64
import os
import socket
import ssl
import sys
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import ExitStack, suppress
from functools import lru_cache
from threading import Thread
from typing import NamedTuple
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies, proxy_bypass

import truststore

from hookscope.http_client.urls import DEFAULT_PORTS
from hookscope.http_client.wire import ResponseParser
from hookscope.i18n import _

WATCH_SECONDS = 0.1
"""How often a caller that waits is given the chance to give up."""

_CHUNK = 64 << 10
_LOOPBACK_TIMEOUT = 0.05


class Origin(NamedTuple):
    """The server that a URL names."""

    scheme: str
    host: str
    port: int
    loopback: bool

    @classmethod
    def of(cls, url: SplitResult, *, loopback: bool) -> "Origin":
        host = (url.hostname or "").encode("idna").decode()
        return cls(url.scheme, host, url.port or DEFAULT_PORTS[url.scheme], loopback)

    def authority(self, *, with_port: bool = False) -> bytes:
        host = f"[{self.host}]" if ":" in self.host else self.host
        usual = self.port == DEFAULT_PORTS[self.scheme] and not with_port
        return (host if usual else f"{host}:{self.port}").encode()


class Deadline(NamedTuple):
    """Bounds a whole exchange, as vendors do, and not each step of it."""

    at: float
    """On `time.perf_counter`. On Windows, `time.monotonic` moves in steps of 16 ms."""
    on_wait: Callable[[], object]

    def check(self) -> None:
        if time.perf_counter() >= self.at:
            raise TimeoutError
        self.on_wait()


class Connection:
    """An open socket that carries one exchange at a time."""

    def __init__(self, origin: Origin, timeout: float) -> None:
        self.proxy_headers: tuple[tuple[bytes, bytes], ...] | None = None
        """Not None if each request goes to a proxy, which needs these headers and the whole URL."""
        proxy = None if origin.loopback else _proxy_for(origin)
        first = Origin.of(proxy, loopback=False) if proxy else origin
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            self._socket = _open_socket(first, timeout)
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            if self._socket.getsockname() == self._socket.getpeername():
                raise ConnectionRefusedError  # TCP lets a socket reach itself on a free local port.
            self._start_tls(first)
            if proxy and origin.scheme == "https":
                self._open_tunnel(origin, proxy, timeout)
            elif proxy:
                self.proxy_headers = _credentials_of(proxy)
            self._socket.settimeout(WATCH_SECONDS)
            on_failure.pop_all()

    def close(self) -> None:
        with suppress(AttributeError):  # It never connected.
            self._socket.close()

    def is_idle(self, seconds: float = 0) -> bool:
        """Returns whether the server, for that long, neither closes the connection nor writes to it."""
        self._socket.settimeout(seconds)
        try:
            self._socket.recv(1)
        except OSError as error:
            return isinstance(error, BlockingIOError | ssl.SSLWantReadError | TimeoutError)
        finally:
            self._socket.settimeout(WATCH_SECONDS)
        return False

    def write(self, message: memoryview) -> memoryview:
        """Sends as much of a request as the server takes at once, and returns what is left to send."""
        try:
            return message[self._socket.send(message[:_CHUNK]) :]
        except TimeoutError:
            return message
        except (ConnectionError, ssl.SSLEOFError):  # A server may answer 413 and close, unread.
            return message[:0]

    def exchange(self, unsent: memoryview, parser: ResponseParser, deadline: Deadline) -> None:
        """Sends a request and feeds the parser until the response is whole, or raises `OSError`."""
        while unsent:
            if unsent := self.write(unsent):
                deadline.check()
        while not parser.complete:
            with suppress(TimeoutError):
                if data := self._socket.recv(_CHUNK):
                    parser.feed(data)
                else:
                    parser.feed_end()
                    if not parser.complete:
                        raise ConnectionResetError
            if not parser.complete:
                deadline.check()

    def _start_tls(self, origin: Origin) -> None:
        if origin.scheme == "https":
            context = _tls_context(origin.loopback, os.environ.get("SSL_CERT_FILE"))
            self._socket = context.wrap_socket(self._socket, server_hostname=origin.host)

    def _open_tunnel(self, origin: Origin, proxy: SplitResult, timeout: float) -> None:
        authority, parser = origin.authority(with_port=True), ResponseParser(head_only=True)
        lines = [b"CONNECT %s HTTP/1.1" % authority, b"Host: " + authority]
        lines += map(b": ".join, _credentials_of(proxy))
        request = memoryview(b"\r\n".join([*lines, b"", b""]))
        self.exchange(request, parser, Deadline(time.perf_counter() + timeout, bool))
        if parser.status != 200:
            raise OSError(_("the proxy answered {status}").format(status=parser.status))
        self._start_tls(origin)


def connect(origin: Origin, deadline: Deadline) -> Connection:
    """Opens a connection on another thread, since nothing can interrupt the look-up of a name."""
    opening: Future[Connection] = Future()

    def open_connection() -> None:
        try:
            opening.set_result(Connection(origin, max(deadline.at - time.perf_counter(), WATCH_SECONDS)))
        except Exception as error:
            opening.set_exception(error)

    Thread(target=open_connection, name="connect", daemon=True).start()
    with ExitStack() as on_giving_up:
        on_giving_up.callback(opening.add_done_callback, _close_unwanted)
        while not wait([opening], WATCH_SECONDS).done:
            deadline.check()
        on_giving_up.pop_all()
    return opening.result()


def _open_socket(origin: Origin, timeout: float) -> socket.socket:
    # Windows takes 2 s to report a refusal. A handler on 127.0.0.1 alone would wait that long behind ::1.
    if sys.platform == "win32" and origin.host == "localhost":
        with suppress(OSError):
            opened = socket.create_connection((origin.host, origin.port), _LOOPBACK_TIMEOUT)
            opened.settimeout(timeout)
            return opened
    return socket.create_connection((origin.host, origin.port), timeout)


def _close_unwanted(opening: Future[Connection]) -> None:
    if not opening.exception():
        opening.result().close()


def _proxy_for(origin: Origin) -> SplitResult | None:
    proxies = getproxies()
    named = proxies.get(origin.scheme) or proxies.get("all")
    if not named or proxy_bypass(origin.authority(with_port=True).decode()):
        return None
    with suppress(ValueError):  # Its text may quote the proxy's password.
        proxy = urlsplit(named if "://" in named else f"http://{named}")
        # Python's sockets cannot put TLS inside TLS.
        usable = ("http", "https") if origin.scheme == "http" else ("http",)
        if proxy.scheme in usable and proxy.hostname and proxy.port != 0:
            return proxy
    raise OSError(_("the proxy that the environment names is not an HTTP proxy"))


def _credentials_of(proxy: SplitResult) -> tuple[tuple[bytes, bytes], ...]:
    if proxy.username is None:
        return ()
    pair = unquote(f"{proxy.username}:{proxy.password or ''}").encode()
    return ((b"Proxy-Authorization", b"Basic " + base64.b64encode(pair)),)


@lru_cache(4)
def _tls_context(loopback: bool, certificates: str | None) -> ssl.SSLContext:
    """Returns a context that trusts the system's store and `certificates`, or anything on loopback."""
    if loopback:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        context.check_hostname, context.verify_mode = False, ssl.CERT_NONE
        return context
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    if certificates:
        context.load_verify_locations(certificates)
    return context
