"""The handler that is being diagnosed or checked, and the requests that were exchanged with it."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from msgspec import Struct
from msgspec.structs import replace

from hookscope.http_client.client import new_client
from hookscope.http_client.urls import whole_url
from hookscope.model.message import Headers, without_headers
from hookscope.model.request import Request
from hookscope.model.response import Response
from hookscope.model.source import Key
from hookscope.text import visible
from hookscope.usecases.forwarding.credentials import extra_headers, own_key
from hookscope.usecases.forwarding.outgoing import destination_at, with_extra_headers
from hookscope.usecases.replay.addressing import send_url
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.hidden_tokens import without_echo, without_tokens

_SHOWN_BYTES = 64 << 10
_SET_BY_THE_CLIENT = (b"host", b"content-length", b"transfer-encoding", b"connection")


class Exchange(Struct, frozen=True):
    """One request to the handler, and its reply."""

    title: str
    url: str
    request: Request
    """It lacks a destination's extra headers, which may be credentials."""
    response: Response
    detail: str = ""
    """What sets this request apart from others with its title."""

    def without_tokens(self, profile: Profile) -> "Exchange":
        """Returns the exchange as it may be shown and kept."""
        response = without_echo(profile, self.request, self.response)
        return replace(self, request=without_tokens(profile, self.request), response=response)


class HandlerTarget(Struct, frozen=True):
    """A handler's URL and, if it is a destination's, what every forward to it is sent with."""

    url: str
    headers: Headers = ()
    key: Key | None = None
    """The destination's own secret, which the handler holds in place of the vendor's."""

    @property
    def host(self) -> bytes | None:
        """The Host header that the destination sets, if any."""
        return Request("", b"", self.headers, b"").header(b"host") or None

    def __repr__(self) -> str:
        return f"HandlerTarget({self.url!r})"


Exchanger = Callable[[str, Request, HandlerTarget], Exchange]
"""Sends a request, which the first argument describes, and returns it with the reply."""


def handler_target(workspace: Workspace, source_name: str, url: str) -> HandlerTarget:
    """Returns the handler at a URL, with the settings of the source's destination that is there, if any."""
    url = whole_url(url)
    if (destination := destination_at(workspace, source_name, url)) is None:
        return HandlerTarget(url)
    key = own_key(workspace, destination)
    return HandlerTarget(url, extra_headers(workspace, destination), key)


@contextmanager
def exchanger(timeout: float, on_wait: Callable[[], object]) -> Iterator[Exchanger]:
    """Opens one client for a series of exchanges. `on_wait` is called often, and may raise to cancel."""
    with new_client(timeout) as client:

        def exchange(title: str, request: Request, target: HandlerTarget) -> Exchange:
            on_wait()
            outgoing = with_extra_headers(request, target.headers)
            response = client.send(outgoing, send_url(target.url, request), on_wait, host=target.host)
            return Exchange(title, target.url, request, response)

        yield exchange


def request_text(exchange: Exchange) -> str:
    """Formats a request's line, headers and the start of its body, which is not indented."""
    request = exchange.request
    body = request.decoded_body() or request.body
    headers = [visible(b"%s: %s" % pair) for pair in without_headers(request.headers, _SET_BY_THE_CLIENT)]
    text = visible(body[:_SHOWN_BYTES], keep_lines=True) + "…" * (len(body) > _SHOWN_BYTES)
    query = visible(request.query_suffix)
    return "\n".join(
        [visible(f"{request.method} {send_url(exchange.url, request)}") + query, *headers, "", text]
    )
