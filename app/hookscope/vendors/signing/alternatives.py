"""Chooses among the schemes of a vendor that has several."""

from collections.abc import Iterable

from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signature import read_key, signature_matches
from hookscope.vendors.signing.signed_bytes import NO_CONTEXT, SigningContext


def with_scheme(profile: Profile, scheme: Scheme) -> Profile:
    """The profile of a vendor that signs in just this way."""
    return replace(profile, signature=scheme, alternatives=())


def scheme_used(
    profile: Profile, request: Request, secrets: Iterable[str] = (), context: SigningContext = NO_CONTEXT
) -> Scheme:
    """The scheme under which one of the secrets signed a request, or else the first whose form it has."""
    if not profile.alternatives:
        return profile.signature
    parsed = [(each, found) for each in profile.schemes if (found := parse_signature(each, request))]
    for secret in secrets if len(parsed) > 1 else ():
        for scheme, signature in parsed:
            if (key := read_key(scheme, secret)) and signature_matches(
                scheme, request, signature, key, context
            ):
                return scheme
    return parsed[0][0] if parsed else profile.signature
