"""Works out the scheme and host that a sender called, which a tunnel or proxy hides from the receiver."""

import re

from hookscope.model.message import Message

ORIGIN = re.compile(r"\Ahttps?://[^/?]*", re.IGNORECASE)

# Only a host and port: with a path or query, a sender could move signed bytes between the URL and the body.
_HOST = re.compile(rb"(?:[A-Za-z0-9._-]{1,253}|\[[0-9A-Fa-f:.]{2,45}\])(?::[0-9]{1,5})?")
_LOOPBACK = re.compile(
    rb"(?:localhost\.?|127(?:\.[0-9]{1,3}){3}|0\.0\.0\.0|\[::1?\])(?::[0-9]+)?", re.IGNORECASE
)
_FORWARDED_PAIR = re.compile(rb'(?:\A|;)[ \t]*(host|proto)="?([^";]*)', re.IGNORECASE)
_PROXY_HEADERS = (b"forwarded", b"x-forwarded-for", b"x-forwarded-host", b"x-forwarded-proto")


def called_origin(request: Message, public_url: str | None) -> str:
    """The known public URL, unless the request was made on this machine; or else what its headers claim.

    Anyone can choose those headers, so they never outrank a URL that is known.
    """
    return public_url if public_url and not _is_local(request) else claimed_origin(request)


def origin_in_file(request: Message, stated: str | None) -> str:
    """The origin that a file gives, unless a tool behind a tunnel wrote its own address there."""
    behind_a_proxy = (
        stated and _LOOPBACK.fullmatch(stated.partition("://")[2].encode()) and _is_proxied(request)
    )
    return (claimed_origin(request) if behind_a_proxy else "") or stated or ""


def claimed_origin(request: Message) -> str:
    """The scheme and host that the forwarding headers and Host name, or nothing if they name no host."""
    forwarded = {
        name.lower(): value.strip() for name, value in _FORWARDED_PAIR.findall(_first(request, b"forwarded"))
    }
    hosts = forwarded.get(b"host", b""), _first(request, b"x-forwarded-host"), _first(request, b"host")
    if (host := next(filter(_HOST.fullmatch, hosts), None)) is None:
        return ""
    scheme = (forwarded.get(b"proto") or _first(request, b"x-forwarded-proto")).lower()
    if scheme not in (b"http", b"https"):  # Vendors call a public name over TLS.
        scheme = b"http" if _LOOPBACK.fullmatch(host) or re.search(rb":(?!443\Z)[0-9]+\Z", host) else b"https"
    return f"{scheme.decode()}://{host.decode()}"


def _is_local(request: Message) -> bool:
    return not _is_proxied(request) and _LOOPBACK.fullmatch(_first(request, b"host")) is not None


def _is_proxied(request: Message) -> bool:
    return any(request.header(name) is not None for name in _PROXY_HEADERS)


def _first(request: Message, name: bytes) -> bytes:
    """The first item of a header's list, which the proxy nearest to the sender wrote."""
    return (request.header(name) or b"").partition(b",")[0].strip()
