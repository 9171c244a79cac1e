"""Points a request at the URL that it is sent to, so that its signature can cover that URL."""

from urllib.parse import quote

from msgspec import Struct
from msgspec.structs import replace

from hookscope.http_client.urls import DEFAULT_PORTS, URL_CHARACTERS, checked_url
from hookscope.model.message import without_headers
from hookscope.model.request import Request
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signed_bytes import SigningContext

_NAMING_ANOTHER_URL = (
    b"forwarded",
    b"x-forwarded-host",
    b"x-forwarded-port",
    b"x-forwarded-proto",
    b"x-forwarded-for",
    b"x-original-host",
)


class SigningTarget(Struct, frozen=True):
    """A URL to send to, and the context in which a request for it is signed."""

    url: str
    context: SigningContext

    def addressed(self, scheme: Scheme, request: Request, *, both_queries: bool = False) -> Request:
        """Returns the request with the URL's path, and its query if it has one. Send it to `send_url`.

        Where the URL is signed, the headers in which a tunnel named another are dropped.
        """
        parts = checked_url(self.url)
        given = quote(parts.query, URL_CHARACTERS).encode()
        own = request.target.partition(b"?")[2].replace(b" ", b"%20")
        query = b"&".join(filter(None, (given, own))) if both_queries else given or own
        target = quote(parts.path or "/", URL_CHARACTERS).encode() + b"?" * bool(query) + query
        headers = without_headers(request.headers, _NAMING_ANOTHER_URL if scheme.signs_url else ())
        return replace(request, target=target, headers=headers)


def called_url(url: str, host: bytes | None = None) -> str:
    """Returns a URL as its server will see it, without the query. `host` is a Host header to be sent."""
    parts = checked_url(url)
    server = parts.netloc.lower().removesuffix(f":{DEFAULT_PORTS[parts.scheme]}")
    server = host.decode("latin-1") if host else server
    return f"{parts.scheme}://{server}{quote(parts.path or '/', URL_CHARACTERS)}"


def send_url(url: str, addressed: Request) -> str:
    """Returns the URL to give the client, so that it sends the request's own query, which was signed."""
    return url.partition("?")[0] if b"?" in addressed.target else url
