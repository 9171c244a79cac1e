"""A vendor's signature scheme, as its profile states it."""

import base64
import hashlib
import hmac
import re
from functools import cached_property, lru_cache
from typing import Annotated, Literal

from msgspec import Meta, Struct

from hookscope.i18n import _
from hookscope.model.request import Request

HeaderName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+\Z")]
HeaderText = Annotated[str, Meta(pattern=r"^[ -~]*\Z")]
HeaderNames = tuple[HeaderName, ...]
"""Spellings of one header. The first that is present counts, and the first of all is the one sent."""

Hash = Literal["sha1", "sha256", "sha384", "sha512"]
KeyEncoding = Literal["text", "base64", "hex"]
DigestEncoding = Literal["hex", "HEX", "base64", "base64url"]

PLACEHOLDER = re.compile(r"\{(\w+)\}")


class Scheme(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    """The `[signature]` table of a profile: which bytes are signed, and how the headers carry the result."""

    header: Annotated[HeaderNames, Meta(min_length=1)]
    format: HeaderText = "{digest}"
    signed: str = "{body}"
    grammar: Literal["exact", "list", "lenient"] = "exact"
    separator: Annotated[HeaderText, Meta(min_length=1)] = ","
    timestamp_header: HeaderNames = ()
    timestamp_digits: Annotated[int, Meta(ge=1, le=20)] = 15
    timestamp_unit: Literal["s", "ms"] = "s"
    id_header: HeaderNames = ()
    key_id_header: HeaderNames = ()
    hash: Hash = "sha256"
    key: KeyEncoding = "text"
    key_prefix: str = ""
    digest: DigestEncoding = "hex"
    tolerance: Annotated[int, Meta(ge=0)] = 300
    future_allowed: bool = False
    whole_seconds: bool = False
    """The vendor's verifier rounds its clock down before comparing."""

    def __post_init__(self) -> None:
        in_format, in_signed = PLACEHOLDER.findall(self.format), PLACEHOLDER.findall(self.signed)
        if sorted(in_format) not in (["digest"], ["digest", "timestamp"]):
            raise ValueError(_("Expected `format` to hold {digest} once, and besides it only {timestamp}"))
        if "body" not in in_signed or set(in_signed) - {"body", "timestamp", "id"}:
            raise ValueError(_("Expected `signed` to hold {body}, and besides it only {timestamp} and {id}"))
        if "timestamp" in in_signed and not self.timed:
            raise ValueError(_("Expected {timestamp} in `format`, or a `timestamp_header`"))
        if "id" in in_signed and not self.id_header:
            raise ValueError(_("Expected an `id_header` for the {id} in `signed`"))
        items = self.format.split(self.separator)
        if self.grammar != "exact" and not all(re.fullmatch(r"[^{]+\{\w+\}", item) for item in items):
            raise ValueError(_("Expected each item of `format` to be a label and then one placeholder"))

    @cached_property
    def timed(self) -> bool:
        return "{timestamp}" in self.format or bool(self.timestamp_header)

    @cached_property
    def ms_per_tick(self) -> int:
        return 1000 if self.timestamp_unit == "s" else 1

    @property
    def all_headers(self) -> tuple[HeaderNames, ...]:
        """Every header that the check reads, each with its spellings."""
        return self.header, self.timestamp_header, self.id_header, self.key_id_header

    @cached_property
    def header_keys(self) -> frozenset[bytes]:
        return frozenset(name.lower().encode() for name in self.header)

    @cached_property
    def digest_pattern(self) -> str:
        size = hashlib.new(self.hash).digest_size
        letters = -(-size * 4 // 3)
        return {
            "hex": f"[0-9a-f]{{{size * 2}}}",
            "HEX": f"[0-9A-F]{{{size * 2}}}",
            "base64": f"[A-Za-z0-9+/]{{{letters}}}{'=' * (-letters % 4)}",
            "base64url": f"[A-Za-z0-9_-]{{{letters}}}",
        }[self.digest]

    @cached_property
    def timestamp_pattern(self) -> re.Pattern[bytes]:
        return re.compile(b"[0-9]{1,%d}" % self.timestamp_digits)

    @cached_property
    def exact_pattern(self) -> re.Pattern[bytes]:
        patterns = {"digest": self.digest_pattern, "timestamp": self.timestamp_pattern.pattern.decode()}
        parts = PLACEHOLDER.split(self.format)
        parts[::2] = map(re.escape, parts[::2])
        parts[1::2] = [f"(?P<{name}>{patterns[name]})" for name in parts[1::2]]
        return re.compile("".join(parts).encode())

    @cached_property
    def labels(self) -> dict[str, bytes]:
        """What stands before each placeholder in the header's list: "digest" gives b"v1="."""
        items = (PLACEHOLDER.split(item) for item in self.format.split(self.separator))
        return {name: label.encode() for label, name, _rest in items}

    @cached_property
    def _signed_template(self) -> bytes:
        return PLACEHOLDER.sub(r"%(\1)s", self.signed.replace("%", "%%")).encode()

    def signed_bytes(self, body: bytes, timestamp: bytes | None, message_id: bytes | None) -> bytes:
        return self._signed_template % {b"body": body, b"timestamp": timestamp, b"id": message_id}

    def key_bytes(self, secret: str) -> bytes | None:
        """Returns the HMAC key for a secret, or None if the secret is not in the vendor's encoding."""
        text = secret.removeprefix(self.key_prefix)
        try:
            if self.key == "base64":
                return base64.b64decode(text + "=" * (-len(text) % 4), validate=True) or None
            return bytes.fromhex(text) if self.key == "hex" else text.encode("utf-8", "surrogateescape")
        except ValueError:
            return None

    def digest_of(self, key: bytes, signed: bytes) -> bytes:
        """The digest, written as the header holds it."""
        mac = _keyed_hmac(key, self.hash).copy()
        mac.update(signed)
        raw = mac.digest()
        if self.digest == "hex":
            return raw.hex().encode()
        if self.digest == "HEX":
            return raw.hex().upper().encode()
        return (
            base64.b64encode(raw) if self.digest == "base64" else base64.urlsafe_b64encode(raw).rstrip(b"=")
        )


@lru_cache(32)
def _keyed_hmac(key: bytes, hash_name: Hash) -> hmac.HMAC:
    """Returns a cached HMAC object for this key, for the caller to copy.

    `hmac.digest` is slower, and gives up the GIL each time, which a busy forwarder then keeps.
    """
    return hmac.new(key, digestmod=hash_name)


def first_header(request: Request, names: HeaderNames) -> bytes | None:
    for name in names:
        if (value := request.header(name.lower().encode())) is not None:
            return value
    return None
