"""What a signer may have made of a secret. No message here holds any part of one."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hookscope.i18n import N_
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.sentence import Sentence
from hookscope.model.source import Key
from hookscope.model.wire import wire_bytes
from hookscope.text import local_time, visible
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.scheme import Scheme
from hookscope.vendors.signing.signature import KeyMaterial, read_key

_QUOTES = "\"'`“”‘’"
_PREFIX_PART = re.compile(r"[A-Za-z]{1,12}_")
_MAX_PREFIX_PARTS = 3
_VERSION_LABEL = "v1,"  # Supabase shows its secrets with this before them.
_SECRET_WORD = re.compile(r"[\w+/-]{6,}(?:=+(?![\w=]))?")
_AFTER_LABEL = re.compile(r"[,=:\s](?=([^\s=].{5,}))")
_MAX_WORDS = 8

_KeyForm = tuple[bytes | None, Sentence, str]
"""A key, a phrase for how it was made, and the template of the cause's message."""


class KeyGuess(NamedTuple):
    """A key that the signer may have derived from a secret."""

    material: KeyMaterial
    key: Key
    causes: tuple[Cause, ...] = ()
    """What is proved if this material gives the digest."""
    form: Sentence | None = None
    """How the key was made of the secret, unless that was as the vendor makes it."""


def as_issued(scheme: Scheme, keys: Iterable[Key]) -> Iterator[KeyGuess]:
    """Yields the key that the scheme derives from each secret."""
    for key in keys:
        if key.value and (material := read_key(scheme, key.value)):
            yield KeyGuess(material, key)


def mishandled(scheme: Scheme, keys: Iterable[Key], profiles: Iterable[Profile]) -> Iterator[KeyGuess]:
    """Yields the keys that result from quoting, decoding or prefixing each secret wrongly.

    The prefixes are those that the vendors in `profiles` put before their secrets.
    """
    if scheme.uses_public_key:  # Such a key is either read whole, or refused when it is entered.
        return
    prefixes = sorted({profile.signature.key_prefix for profile in profiles} - {""})
    for key in keys:
        value = key.value or ""
        for code, forms in (
            (CauseCode.SECRET_QUOTED, _quote_variants(scheme, value)),
            (CauseCode.KEY_ENCODING, _encoding_variants(value, prefixes)),
            (CauseCode.KEY_ENCODING, _without_extra_text(scheme, value)),
        ):
            for material, form, message in forms:
                if value and material:
                    yield KeyGuess(material, key, (Cause(code, Sentence(message, form=form)),), form)


def _quote_variants(scheme: Scheme, value: str) -> Iterator[_KeyForm]:
    bare = value.strip(_QUOTES)
    if bare != value:
        message = N_(
            "This signature fits the secret without the quotes around it. They were copied along with it; "
            "enter the secret again without them."
        )
        yield scheme.key_bytes(bare), Sentence(N_("without its quotes")), message
    message = N_(
        "This signature fits the secret with quotes around it. The signer took the quotes in its settings "
        "for part of the secret; remove them there."
    )
    for quote in "\"'":
        yield wire_bytes(f"{quote}{bare}{quote}"), Sentence(N_("with quotes around it")), message


def _encoding_variants(value: str, prefixes: Iterable[str]) -> Iterator[_KeyForm]:
    fix = N_("This signature fits the secret {form}. Signer and verifier must make the same key of it.")
    yield wire_bytes(value), Sentence(N_("taken as plain text, not decoded")), fix
    tails = [value]
    while len(tails) <= _MAX_PREFIX_PARTS and (part := _PREFIX_PART.match(tails[-1])):
        tails.append(tails[-1][part.end() :])
        yield wire_bytes(tails[-1]), Sentence(N_("as text without its prefix")), fix
    for prefix in (*prefixes, _VERSION_LABEL):
        yield wire_bytes(prefix + value), Sentence(N_("with {prefix} before it"), prefix=prefix), fix
    for tail in tails:
        with suppress(ValueError):
            yield bytes.fromhex(tail), Sentence(N_("decoded from hex")), fix
        yield from_base64(wire_bytes(tail)), Sentence(N_("decoded from base64")), fix
    yield base64.b64encode(wire_bytes(value)), Sentence(N_("encoded in base64")), fix
    for ending in ("\n", "\r\n", "\r", " "):
        yield wire_bytes(value + ending), Sentence(N_("with a newline or space after it")), fix


def _without_extra_text(scheme: Scheme, value: str) -> Iterator[_KeyForm]:
    """Yields the keys of the words in a value such as `v1,whsec_…` or `SECRET="…";`."""
    message = N_(
        "This signature fits a part of the secret that is held. Other text was copied along with it, such as "
        "“v1,” or a variable's name; enter the secret alone."
    )
    words = [*_SECRET_WORD.findall(value), *_AFTER_LABEL.findall(value)]
    for word in sorted(words, key=len, reverse=True)[:_MAX_WORDS]:
        if word != value:
            yield scheme.key_bytes(word), Sentence(N_("without the text around it")), message


def secret_cause(key: Key, code: CauseCode, message: str) -> Cause:
    """Builds a cause whose message names a secret by {label}, {source} and the {time} of its retirement."""
    secret = key.secret
    time = local_time(secret.retired_at, precision="seconds") if secret.retired_at else ""
    return Cause(
        code, Sentence(message, label=visible(secret.label), source=visible(secret.source), time=time)
    )


def unreadable_secrets(keys: Iterable[Key]) -> Iterator[Sentence]:
    """Yields a sentence for each secret that could not be tried."""
    message = N_("“{label}” of {source} cannot be read now, so it was not tried.")
    for secret in (key.secret for key in keys if key.value is None):
        yield Sentence(message, label=visible(secret.label), source=visible(secret.source))


def from_base64(text: bytes) -> bytes | None:
    """Decodes standard or URL-safe base64, padded or not. Returns None for anything else."""
    bare = text.rstrip(b"=")
    try:
        return base64.b64decode(bare + b"=" * (-len(bare) % 4), b"-_", validate=True)
    except ValueError:
        return None
