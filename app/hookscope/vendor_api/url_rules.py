"""Whether a vendor would accept a URL for deliveries. Nothing here looks a name up or sends anything."""

import ipaddress
import re

from hookscope.errors import HookscopeError
from hookscope.http_client.urls import DEFAULT_PORTS, checked_url
from hookscope.i18n import _
from hookscope.vendors.api import UrlRules

# URL parsers read a host that ends in a number as an IPv4 address, however it is spelled.
_NUMERIC = re.compile(r"[0-9]+|0x[0-9a-f]*")


def check_subscription_url(rules: UrlRules, vendor: str, url: str) -> None:
    """Raises an error that says why, if the vendor would refuse to deliver to this URL."""
    parts = checked_url(url)
    host = (parts.hostname or "").rstrip(".")
    if not _is_public(rules, host):
        problem = _("{vendor} cannot deliver to {host}, which is not public. Use a tunnel or a public URL.")
    elif _address(host) and not rules.public_ip_addresses:
        problem = _("{vendor} refuses IP addresses. Use a host name.")
    elif rules.https_only and parts.scheme != "https":
        problem = _("{vendor} needs a URL that starts with https://.")
    elif parts.port not in (None, DEFAULT_PORTS[parts.scheme]):
        problem = _("{vendor} refuses ports other than the standard one. Leave the port out.")
    else:
        return
    raise HookscopeError(problem.format(vendor=vendor, host=host))


def _address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return None
    return getattr(address, "ipv4_mapped", None) or address


def _is_public(rules: UrlRules, host: str) -> bool:
    if address := _address(host):
        return address.is_global and not address.is_multicast
    internal = any(f".{host}".endswith(f".{suffix}") for suffix in rules.internal_suffixes)
    return "." in host and not internal and not _NUMERIC.fullmatch(host.rpartition(".")[2])
