"""Trims and checks what a user gives as a secret, a key, a key id or the name of a variable."""

import re

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.key_kinds import KeyKind, key_kind, schemes_for
from hookscope.vendors.signing.signature import usable_key

MAX_LENGTH = 1024
_MAX_KEY_LENGTH = 32 << 10
"""Room for a chain of certificates."""


def trimmed_secret(value: str) -> str:
    """Strips whitespace and invisible marks from around a pasted secret, and checks what is left."""
    value = _trimmed(value)
    if not value:
        raise HookscopeError(_("The secret is empty."))
    if len(value) > MAX_LENGTH or not value.isprintable():
        problem = _("A secret is one line of at most {most} visible characters. Copy it again.")
        raise HookscopeError(problem.format(most=MAX_LENGTH))
    return value


def checked_key(profile: Profile, value: str) -> str:
    """Trims a secret, public key or certificate, and raises unless the vendor's schemes can use it."""
    text = (
        _trimmed(value).strip("\"'").replace("\r\n", "\n")
    )  # A key is often copied from a file of settings.
    if len(text) <= _MAX_KEY_LENGTH and key_kind(profile, text) is not KeyKind.SHARED:
        return text
    value = trimmed_key(value) if profile.signature.uses_public_key else trimmed_secret(value)
    if not schemes_for(profile, value):
        usable_key(profile.signature, value)
    return trimmed_secret(value)


def trimmed_key(value: str) -> str:
    """Trims a secret whose vendor is not known yet. It may be a key in PEM, or a long one on one line."""
    text = _trimmed(value)
    is_long_key = "-----BEGIN " in text or (len(text) > MAX_LENGTH and text.startswith("MII"))
    return text if is_long_key and len(text) <= _MAX_KEY_LENGTH else trimmed_secret(text)


def checked_variable(name: str) -> str:
    name = name.strip().removeprefix("$")
    # The message does not quote it: what was typed here by mistake is most likely the secret itself.
    if not re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]{0,127}", name) or re.search(r"whsec_|^ntt_", name):
        raise HookscopeError(
            _("Give the name of an environment variable, such as NOTTA_SECRET, not its value.")
        )
    return name


def checked_key_id(key_id: str | None) -> str | None:
    key_id = (key_id or "").strip()
    if not key_id.isprintable():
        raise HookscopeError(_("A key id is one line of visible characters."))
    return key_id or None


def _trimmed(value: str) -> str:
    return value.strip().strip("\ufeff\u200b").strip()
