"""Reads what may be a signature in a request, more leniently than a verifier does."""

import hashlib
import re
from itertools import islice
from typing import NamedTuple, get_args

from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.vendors.payload import Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.alternatives import with_scheme
from hookscope.vendors.signing.causes.secrets import from_base64
from hookscope.vendors.signing.parse_header import (
    MAX_PARSED_FOR_SIGNATURE,
    ParsedSignature,
    can_be_joined,
    field_bytes,
    parse_signature,
    written_signature,
)
from hookscope.vendors.signing.scheme import Hash, first_header

HASH_OF_SIZE = {hashlib.new(name).digest_size: name for name in get_args(Hash)}

_MAX_DIGESTS = 16
_WORD = re.compile(rb"[A-Za-z0-9+/_-]{27,}={0,2}")
_HEX = re.compile(rb"(?:[0-9a-fA-F]{2})+")
_TIMESTAMP = re.compile(rb"(?<![^=,;\s])[0-9]{1,20}(?![^,;\s])")


class SignatureCandidates(NamedTuple):
    """What a request holds where one scheme puts its signature, whether or not it keeps to the grammar."""

    profile: Profile
    """The vendor, with that scheme as its `signature`."""
    signature: ParsedSignature
    """Its digests are those that the vendor's own verifier would find."""
    digests: dict[bytes, bytes]
    """All that could be a digest: decoded, and as written."""

    @property
    def dated(self) -> ParsedSignature:
        """The signature, without a timestamp that may only look like an ISO time."""
        doubtful = self.profile.signature.timestamp_unit == "iso" and not self.signature.digests
        return replace(self.signature, timestamp=None) if doubtful else self.signature


def signature_candidates(profile: Profile, request: Request) -> list[SignatureCandidates]:
    """Reads the request under those of the vendor's schemes that it fits best. There is at least one."""
    every = [_candidates(with_scheme(profile, scheme), request) for scheme in profile.schemes]
    strict = [each for each in every if each.signature.digests]
    return strict or [each for each in every if each.digests] or every[:1]


def _candidates(profile: Profile, request: Request) -> SignatureCandidates:
    scheme = profile.signature
    signature = parse_signature(scheme, request)
    if scheme.grammar == "rfc9421" or scheme.algorithm == "token":  # These can be read in only one way.
        signature = signature or ParsedSignature([])
        return SignatureCandidates(profile, signature, {each: each for each in signature.digests})
    fields = signature.fields if signature else None
    if scheme.reads_fields and not signature and (scheme.field or first_header(request, scheme.header)):
        fields = Payload(request, MAX_PARSED_FOR_SIGNATURE)
    written = written_signature(scheme, request, fields) or b""
    digests = {
        raw: word
        for word in (match[0] for match in islice(_WORD.finditer(written), _MAX_DIGESTS))
        for raw in _decodings(word)
        if scheme.uses_public_key or len(raw) in HASH_OF_SIZE
    }
    if signature:
        return SignatureCandidates(profile, signature, digests)
    dated = first_header(request, scheme.timestamp_header) if scheme.timestamp_header else written
    if fields and scheme.timestamp_field:
        dated = field_bytes(fields, scheme.timestamp_field)
    pattern = scheme.timestamp_pattern if scheme.timestamp_unit == "iso" else _TIMESTAMP
    timestamp = pattern.search(dated or b"") if scheme.timed else None
    key_id = first_header(request, scheme.key_id_header)
    signature = ParsedSignature(
        [],
        timestamp[0] if timestamp else None,
        first_header(request, scheme.id_header),
        key_id.decode("utf-8", "replace") if key_id else None,
        fields,
        joined={},
    )
    return SignatureCandidates(profile, signature, digests if can_be_joined(scheme, fields) else {})


def _decodings(word: bytes) -> list[bytes]:
    decoded = from_base64(word) or b""
    # The second is a hex digest that was then put into base64.
    of_hex = [bytes.fromhex(each.decode()) for each in (word, decoded) if _HEX.fullmatch(each)]
    return of_hex or [decoded]
