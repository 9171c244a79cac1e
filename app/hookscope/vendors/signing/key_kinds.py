"""Tells a shared secret from a vendor's public key, and that from a test key pair."""

from enum import Enum, auto

from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signature import can_sign, read_key


class KeyKind(Enum):
    SHARED = auto()
    PUBLIC = auto()
    """A public key or a certificate. It verifies, and is no secret."""
    TEST_PAIR = auto()
    """A private key. No vendor gives out its own, so what this signs is not the vendor's."""


def public_key_scheme(profile: Profile | None) -> Scheme | None:
    """The first of a vendor's schemes that signs with a key pair."""
    return next((each for each in profile.schemes if each.uses_public_key), None) if profile else None


def schemes_for(profile: Profile, value: str) -> list[Scheme]:
    """The vendor's schemes that can use this key."""
    return [
        each for each in profile.schemes if not is_misused(profile, each, value) and read_key(each, value)
    ]


def is_misused(profile: Profile, scheme: Scheme, value: str) -> bool:
    """Whether a scheme would take a public key in PEM, which anyone may know, as its shared secret."""
    return "-----BEGIN " in value and not scheme.uses_public_key and public_key_scheme(profile) is not None


def key_kind(profile: Profile | None, value: str) -> KeyKind:
    """What a value is to this vendor. One that may be a shared secret counts as one, and so stays secret."""
    schemes = schemes_for(profile, value) if profile and public_key_scheme(profile) else []
    if any(each.uses_public_key and can_sign(each, value) for each in schemes):
        return KeyKind.TEST_PAIR
    return KeyKind.PUBLIC if schemes and all(each.uses_public_key for each in schemes) else KeyKind.SHARED
