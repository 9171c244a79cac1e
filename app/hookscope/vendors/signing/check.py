"""Finds the key, among a source's, that signed a request under one of its vendor's schemes."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from msgspec import Struct

from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.key_kinds import is_misused
from hookscope.vendors.signing.parse_header import ParsedSignature, parse_signature
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signature import read_key, signature_matches
from hookscope.vendors.signing.signed_bytes import SigningContext
from hookscope.vendors.signing.timing import is_tried_for


class SignatureMatch(Struct, frozen=True):
    key: Key
    scheme: Scheme
    signature: ParsedSignature


class NoMatch(NamedTuple):
    well_formed: bool
    """The request carries a signature in one of the vendor's forms."""
    unreadable: bool
    """A secret that applies could not be read, so it may be the one."""


def parsed_signatures(profile: Profile, request: Request) -> Iterator[tuple[Scheme, ParsedSignature]]:
    """Each of the vendor's schemes under which the request carries a well-formed signature."""
    for scheme in profile.schemes:
        if signature := parse_signature(scheme, request):
            yield scheme, signature


def find_signing_key(
    arrival: Arrival, profile: Profile, keys: Sequence[Key], context: SigningContext
) -> SignatureMatch | NoMatch:
    """Tries each key that applies under each scheme. Whether the signature came in time is not looked at."""
    well_formed = unreadable = False
    for scheme in profile.schemes:  # Not `parsed_signatures`: a generator costs a flood a tenth of this.
        if (signature := parse_signature(scheme, arrival.request)) is None:
            continue
        well_formed = True
        for key in keys:
            if not is_tried_for(scheme, key.secret, signature, arrival.received_at):
                continue
            if key.value is None:
                unreadable = True
            elif is_misused(profile, scheme, key.value):
                continue
            elif (material := read_key(scheme, key.value)) and signature_matches(
                scheme, arrival.request, signature, material, context
            ):
                return SignatureMatch(key, scheme, signature)
    return NoMatch(well_formed, unreadable)
