"""Whether an imported request holds all that checking its signature needs."""

import re

from hookscope.formats.text.flaws import ends_in_an_ellipsis, has_hidden_parts
from hookscope.masking.marker import MASK
from hookscope.masking.tokens import has_marker
from hookscope.model.message import declared_length
from hookscope.model.origin import ORIGIN
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.scheme import Scheme, first_header

_SHORT_HEX = re.compile(rb"[0-9a-f]{1,63}")
_HEX_LENGTHS = (32, 40, 56)
"""Of MD5, SHA-1 and SHA-224, which are another cause."""


def has_declared_length(request: Request) -> bool:
    """Returns whether Content-Length shows that the body is as long as the one that arrived."""
    return declared_length(request.headers) == len(request.body)


def lacks_signed_url(arrival: Arrival, source: Source, profile: Profile) -> bool:
    """Returns whether the vendor signs the URL, and neither the file nor the source tells its host."""
    return profile.signature.signs_url and not ORIGIN.match(source.url_as_signed(arrival.url))


def hides_its_token(request: Request, profile: Profile) -> bool:
    """Returns whether an export, or the log that this was copied from, has left the token out."""
    scheme = profile.signature
    if scheme.algorithm != "token":
        return False
    written = (first_header(request, scheme.header) if scheme.header else request.decoded_body()) or b""
    return MASK.encode() in written or has_marker(written)


def signature_is_incomplete(request: Request, profile: Profile) -> bool:
    """Returns whether the text hides or shortens the signature, or leaves out a header that it needs."""
    scheme = profile.signature
    if hides_its_token(request, profile):
        return True
    if not scheme.header:
        return False
    values = [
        first_header(request, names)
        for names in (scheme.header, scheme.timestamp_header, scheme.id_header)
        if names
    ]
    if values[0] is None:
        return False
    hidden = ends_in_an_ellipsis(values[0]) or has_hidden_parts(values[0]) or b"..." in values[0]
    return None in values or hidden or _digest_is_cut(request, scheme)


def _digest_is_cut(request: Request, scheme: Scheme) -> bool:
    """Returns whether the digest is hex that stops short, at a length that no usual hash has."""
    signature = parse_signature(scheme, request) if scheme.digest == "hex" else None
    return signature is not None and all(
        _SHORT_HEX.fullmatch(each) and len(each) not in _HEX_LENGTHS for each in signature.digests
    )
