"""What a signer may have made of a secret. No message here holds any part of one."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import NamedTuple

from hookscope.i18n import _
from hookscope.model.cause import Cause, CauseCode
from hookscope.model.source import Key
from hookscope.vendors.signing.scheme import Scheme

_QUOTES = "\"'`“”‘’"
_PREFIX_PART = re.compile(r"[A-Za-z]{1,12}_")
_MAX_PREFIX_PARTS = 3


class KeyGuess(NamedTuple):
    """An HMAC key that the signer may have derived from a secret."""

    material: bytes
    key: Key
    causes: tuple[Cause, ...] = ()
    """What is proved if this material gives the digest."""


def as_issued(scheme: Scheme, keys: Iterable[Key]) -> Iterator[KeyGuess]:
    """Yields the HMAC key that the scheme derives from each secret."""
    for key in keys:
        if key.value and (material := scheme.key_bytes(key.value)):
            yield KeyGuess(material, key)


def mishandled(scheme: Scheme, keys: Iterable[Key], prefixes: Iterable[str]) -> Iterator[KeyGuess]:
    """Yields the keys that result from quoting, decoding or prefixing each secret wrongly.

    `prefixes` are those that some vendor puts before its secrets.
    """
    for key in keys:
        value = key.value or ""
        for code, forms in (
            (CauseCode.SECRET_QUOTED, _quote_variants(scheme, value)),
            (CauseCode.KEY_ENCODING, _encoding_variants(value, prefixes)),
        ):
            for material, message in forms:
                if value and material:
                    yield KeyGuess(material, key, (Cause(code, message),))


def _quote_variants(scheme: Scheme, value: str) -> Iterator[tuple[bytes | None, str]]:
    bare = value.strip(_QUOTES)
    if bare != value:
        message = _(
            "This signature fits the secret without the quotes around it. They were copied along with it; "
            "enter the secret again without them."
        )
        yield scheme.key_bytes(bare), message
    message = _(
        "This signature fits the secret with quotes around it. The signer took the quotes in its settings "
        "for part of the secret; remove them there."
    )
    for quote in "\"'":
        yield _utf8(f"{quote}{bare}{quote}"), message


def _encoding_variants(value: str, prefixes: Iterable[str]) -> Iterator[tuple[bytes | None, str]]:
    fix = _("This signature fits the secret {form}. Signer and verifier must make the same key of it.")
    yield _utf8(value), fix.format(form=_("taken as plain text, not decoded"))
    tails = [value]
    while len(tails) <= _MAX_PREFIX_PARTS and (part := _PREFIX_PART.match(tails[-1])):
        tails.append(tails[-1][part.end() :])
        yield _utf8(tails[-1]), fix.format(form=_("as text without its prefix"))
    for prefix in prefixes:
        yield _utf8(prefix + value), fix.format(form=_("with {prefix} before it").format(prefix=prefix))
    for tail in tails:
        with suppress(ValueError):
            yield bytes.fromhex(tail), fix.format(form=_("decoded from hex"))
        yield from_base64(_utf8(tail)), fix.format(form=_("decoded from base64"))
    yield base64.b64encode(_utf8(value)), fix.format(form=_("encoded in base64"))
    for ending in ("\n", "\r\n", "\r", " "):
        yield _utf8(value + ending), fix.format(form=_("with a newline or space after it"))


def from_base64(text: bytes) -> bytes | None:
    """Decodes standard or URL-safe base64, padded or not. Returns None for anything else."""
    bare = text.rstrip(b"=")
    try:
        return base64.b64decode(bare + b"=" * (-len(bare) % 4), b"-_", validate=True)
    except ValueError:
        return None


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")
