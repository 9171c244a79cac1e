"""Checks on the URLs that users type."""

import ipaddress
import re
from urllib.parse import SplitResult, urlsplit

from hookscope.errors import HookscopeError
from hookscope.i18n import _

DEFAULT_PORTS = {"http": 80, "https": 443}
URL_CHARACTERS = "%/?:@!$&'()*+,;=[]|^"
"""What a path or query may hold unescaped, besides letters and digits."""

_BARE_LOOPBACK = re.compile(r"(localhost|127\.[0-9.]+|0\.0\.0\.0|\[::1?\])(:[0-9]+)?([/?]|\Z)", re.IGNORECASE)


def whole_url(url: str) -> str:
    """Trims a typed URL, and puts `http://` before an address on this machine that has no scheme."""
    url = url.strip()
    return f"http://{url}" if _BARE_LOOPBACK.match(url) else url


def checked_url(url: str) -> SplitResult:
    """Parses an http or https URL, and raises an error if it is incomplete or holds credentials."""
    try:
        parts = urlsplit(whole_url(url))
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or not url.strip().isprintable() or " " in url.strip():
        raise HookscopeError(_("Give a whole URL, such as http://127.0.0.1:3000/webhooks."))
    if parts.username is not None:
        raise HookscopeError(_("A URL must not hold a user name or password."))
    return parts


def is_loopback(url: str) -> bool:
    host = checked_url(url).hostname or ""
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host in ("localhost", "localhost.")
    address = getattr(address, "ipv4_mapped", None) or address
    return address.is_loopback or address.is_unspecified  # Development servers print 0.0.0.0 as their own.


def default_timeout(url: str) -> float:
    """Returns the seconds to wait for a handler. One on this machine may be sitting at a breakpoint."""
    return 600 if is_loopback(url) else 30


def same_endpoint(url: str, other: str, *, or_below: bool = False) -> bool:
    """Returns whether two URLs name one server and path, under any of this machine's names.

    With `or_below`, the other's path may also lie below the first's.
    """
    (server, path), (other_server, other_path) = _endpoint(url), _endpoint(other)
    return server == other_server and (path == other_path or (or_below and other_path.startswith(path)))


def _endpoint(url: str) -> tuple[object, str]:
    parts = checked_url(url)
    port = parts.port or DEFAULT_PORTS[parts.scheme]
    return (is_loopback(url) or parts.hostname, port), parts.path.rstrip("/") + "/"


def checked_api_url(url: str) -> str:
    """Returns an API's base URL, which must be https or on this machine, since keys are sent to it."""
    parts = checked_url(url)
    if parts.scheme != "https" and not is_loopback(url):
        raise HookscopeError(_("An API URL must start with https://, or the key would travel in the clear."))
    return f"{parts.scheme}://{parts.netloc}{parts.path.rstrip('/')}"
