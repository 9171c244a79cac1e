"""Decides whether a request to a source's address is a delivery, or a probe for the inbox."""

from hookscope.model.message import MAX_PARSED_UNSIGNED
from hookscope.model.request import Request
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.check import parsed_signatures
from hookscope.vendors.signing.handshake import find_handshake
from hookscope.vendors.signing.scheme import first_header

_WITHOUT_VENDOR = ("PUT", "PATCH", "GET")
_PROBES = ("GET", "HEAD", "OPTIONS")


def receives(profile: Profile | None, request: Request) -> bool:
    """Whether a source of this vendor, or of none, takes a request with this method."""
    if request.method == "POST":
        return True
    if profile is None:
        return request.method in _WITHOUT_VENDOR
    if request.method in profile.transport.methods and (
        request.method not in _PROBES or _is_signed(profile, request)
    ):
        return True
    handshake = find_handshake(profile, Payload(request, MAX_PARSED_UNSIGNED))
    return handshake is not None and (not handshake.signed or _is_signed(profile, request))


def _is_signed(profile: Profile, request: Request) -> bool:
    in_header = any(first_header(request, scheme.header) is not None for scheme in profile.schemes)
    return in_header or any(parsed_signatures(profile, request))
