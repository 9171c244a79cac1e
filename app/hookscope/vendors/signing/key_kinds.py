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
    """The vendor's schemes that can use this key. PEM is never a shared secret: anyone may know it."""
    only_pairs = "-----BEGIN " in value and public_key_scheme(profile) is not None
    return [
        each for each in profile.schemes if (each.uses_public_key or not only_pairs) and read_key(each, value)
    ]


def key_kind(profile: Profile | None, value: str) -> KeyKind:
    """What a value is to this vendor. One that may be a shared secret counts as one, and so stays secret."""
    schemes = schemes_for(profile, value) if profile and public_key_scheme(profile) else []
    if any(each.uses_public_key and can_sign(each, value) for each in schemes):
        return KeyKind.TEST_PAIR
    return KeyKind.PUBLIC if schemes and all(each.uses_public_key for each in schemes) else KeyKind.SHARED
