"""Sorts the keys that Hookscope holds by how each must be kept out of the log and of exports."""

from collections.abc import Iterable, Mapping

from hookscope.masking.tokens import Tokens
from hookscope.model.source import Key, Purpose, Secret, Storage
from hookscope.vendors.payload import HEADER_FIELD, QUERY_FIELD
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.key_kinds import KeyKind, key_kind

Profiles = Mapping[str, Profile | None]
"""Each source's profile, by the source's name."""


def secret_keys(keys: Iterable[Key], profiles: Profiles) -> list[Key]:
    """Leaves out the public keys, which there is no reason to mask."""
    return [key for key in keys if not _is_public(key, profiles.get(key.secret.source))]


def held_tokens(keys: Iterable[Key], profiles: Profiles) -> Tokens:
    """The keys that vendors send in the request itself: tokens, passwords and secret settings."""
    sent = [key for key in keys if is_sent(key.secret, profiles)]
    return Tokens(sent, in_bodies=any(has_token_in_body(profiles.get(key.secret.source)) for key in sent))


def is_sent(secret: Secret, profiles: Profiles) -> bool:
    if secret.purpose is Purpose.SIGNING:
        return sends_its_secret(profiles.get(secret.source))
    return secret.purpose is Purpose.SETTING


def has_token_in_body(profile: Profile | None) -> bool:
    if profile is None:
        return False
    fields = [field for each in profile.schemes if each.algorithm == "token" for field in each.field]
    fields += [each.token_field for each in profile.transport.handshakes if each.token_field]
    return any(not field.startswith((HEADER_FIELD, QUERY_FIELD)) for field in fields)


def sends_its_secret(profile: Profile | None) -> bool:
    return profile is not None and (
        any(each.algorithm == "token" for each in profile.schemes)
        or any(each.token_field and not each.token_setting for each in profile.transport.handshakes)
    )


def _is_public(key: Key, profile: Profile | None) -> bool:
    signs = key.secret.purpose is Purpose.SIGNING
    return key.secret.storage is Storage.LOG or (
        signs and key_kind(profile, key.value or "") is KeyKind.PUBLIC
    )
