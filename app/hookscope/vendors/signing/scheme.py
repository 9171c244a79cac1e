"""A vendor's signature scheme, as its profile states it."""

import base64
import hashlib
import html
import re
from datetime import UTC, datetime
from functools import cached_property
from typing import Annotated, Literal

from msgspec import Meta, Struct

from hookscope.i18n import _
from hookscope.model.request import Request
from hookscope.model.wire import wire_bytes
from hookscope.vendors.payload import QUERY_FIELD, split_field
from hookscope.vendors.toml_table import Fields, TomlTable

HeaderName = Annotated[str, Meta(pattern=r"^[A-Za-z0-9!#$%&'*+.^_`|~-]+\Z")]
HeaderText = Annotated[str, Meta(pattern=r"^[ -~]*\Z")]
HeaderNames = tuple[HeaderName, ...]
"""Spellings of one header. The first that is present counts, and the first of all is the one sent."""

Algorithm = Literal["hmac", "hash", "token", "ed25519", "ecdsa", "rsa"]
Hash = Literal["md5", "sha1", "sha256", "sha384", "sha512"]
KeyEncoding = Literal["text", "base64", "hex"]
DigestEncoding = Literal["hex", "HEX", "base64", "base64url", "text"]

PLACEHOLDER = re.compile(r"\{(\w+(?::[^{}]+)?)\}")

_VALUES = {"body", "timestamp", "id", "method", "url", "base_url", "secret", "body_sha256", "body_crc32"}
_KINDS_OF_VALUE = {"header", "query", "field", "lower", "setting", "joined"}
_RFC_9421_HASHES = {
    "hmac": ("sha256",),
    "ed25519": ("sha256",),
    "ecdsa": ("sha256", "sha384"),
    "rsa": ("sha256", "sha512"),
}
_ISO_TIME = rb"[0-9]{4}-[0-9]{2}-[0-9]{2}[T ][0-9:.]{8,20}(?:Z|[+-][0-9:]{4,5})?"


class Joined(TomlTable, frozen=True):
    """Many fields, written one after another, as `{joined:NAME}` stands for them in `signed`."""

    of: tuple[Literal["form", "query", "json"], ...] = ()
    """All the fields of these, sorted by name and then by value."""
    listed_in: str | None = None
    """Or those that this field of the body lists, in its order."""
    under: str = ""
    """The path that the listed names start from."""
    pair: str = "{name}{value}"
    separator: str = ""
    skip: tuple[str, ...] = ()
    unique: bool = False
    underscored: str = ""
    """These characters in a value become underscores."""


class Scheme(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True, dict=True):
    """The `[signature]` table of a profile: which bytes are signed, and how the headers carry the result."""

    header: HeaderNames = ()
    field: Fields = ()
    """Where the signature is, if it is in no header."""
    each: str | None = None
    """The path of a list whose every member has a signature of its own. Fields are then the member's."""
    format: HeaderText = "{digest}"
    signed: str = "{body}"
    signed_parts: tuple[str, ...] = ()
    """In place of `signed`. A part that names an absent value is left out whole."""
    joined: dict[str, Joined] = {}
    body_hash_field: str | None = None
    """Where the request states the hex SHA-256 of its body, which must then be right."""
    any_port: bool = False
    """The URL may have been signed with its port, or without."""
    only_for_method: str | None = None
    grammar: Literal["exact", "list", "trimmed_list", "lenient", "rfc9421"] = "exact"
    separator: Annotated[HeaderText, Meta(min_length=1)] = ","
    timestamp_header: HeaderNames = ()
    timestamp_field: Fields = ()
    timestamp_digits: Annotated[int, Meta(ge=1, le=20)] = 15
    timestamp_unit: Literal["s", "ms", "iso"] = "s"
    id_header: HeaderNames = ()
    key_id_header: HeaderNames = ()
    algorithm: Algorithm = "hmac"
    hash: Hash = "sha256"
    prehash: bool = False
    """What is signed is the hash of the signed bytes."""
    key: KeyEncoding = "text"
    key_prefix: str = ""
    key_html_escaped: bool = False
    digest: DigestEncoding = "hex"
    any_case: bool = False
    check_clock: bool = True
    tolerance: Annotated[int, Meta(ge=0)] = 300
    future_allowed: bool = False
    future_tolerance: Annotated[int, Meta(ge=0)] | None = None
    whole_seconds: bool = False
    """The vendor's verifier rounds its clock down before comparing."""

    def __post_init__(self) -> None:
        in_format, names = PLACEHOLDER.findall(self.format), self.signed_values
        if not (self.header or self.field):
            raise ValueError(_("Expected a `header` or a `field` that holds the signature"))
        if sorted(in_format) not in (["digest"], ["digest", "timestamp"]):
            raise ValueError(_("Expected `format` to hold {digest} once, and besides it only {timestamp}"))
        for name in names:
            kind, _colon, rest = name.partition(":")
            if kind not in (_KINDS_OF_VALUE if rest else _VALUES) or (
                kind == "joined" and rest not in self.joined
            ):
                raise ValueError(
                    _("Expected `signed` to name known values, and {name} is none").format(name=name)
                )
        if self.algorithm != "token" and not names - {"secret"}:
            raise ValueError(_("Expected `signed` to hold {body}, or another part of the request"))
        if self.algorithm == "hash" and "secret" not in names:
            raise ValueError(_("Expected {secret} in `signed`, or anyone could make this hash"))
        if "timestamp" in names and not self.timed:
            raise ValueError(_("Expected {timestamp} in `format`, or a `timestamp_header`"))
        if "id" in names and not self.id_header:
            raise ValueError(_("Expected an `id_header` for the {id} in `signed`"))
        if self.grammar == "rfc9421" and self.hash not in _RFC_9421_HASHES.get(self.algorithm, ()):
            raise ValueError(_("Expected an `algorithm` and a `hash` that RFC 9421 allows together"))
        if self.digest == "text" and self.algorithm != "token":
            raise ValueError(_("Expected `digest` to be hex or base64, since only a token is text"))
        item = r"[^{]*\{\w+\}" if len(in_format) == 1 and self.grammar != "lenient" else r"[^{]+\{\w+\}"
        if self.grammar not in ("exact", "rfc9421") and not all(
            re.fullmatch(item, each) for each in self.format.split(self.separator)
        ):
            raise ValueError(_("Expected each item of `format` to be a label and then one placeholder"))

    @cached_property
    def layout(self) -> str:
        """The template of the signed bytes. A token signs none."""
        return "" if self.algorithm == "token" else "".join(self.signed_parts) or self.signed

    @cached_property
    def signed_values(self) -> frozenset[str]:
        return frozenset(PLACEHOLDER.findall(self.layout))

    @cached_property
    def is_plain_hmac(self) -> bool:
        """Whether it is an HMAC in a header, of the body with at most a timestamp and an id."""
        simple = {"body"} <= self.signed_values <= {"body", "timestamp", "id"} and self.grammar != "rfc9421"
        return (
            simple
            and self.algorithm == "hmac"
            and not (self.reads_fields or self.signed_parts or self.prehash)
        )

    @cached_property
    def plain_template(self) -> bytes:
        """The layout of a plain HMAC, for the `%` operator and a dictionary."""
        return PLACEHOLDER.sub(r"%(\1)s", self.layout.replace("%", "%%")).encode()

    @cached_property
    def reads_fields(self) -> bool:
        """Whether the body or the query must be parsed before the signature can be checked."""
        named = any(name.startswith(("field:", "query:", "lower:", "joined:")) for name in self.signed_values)
        return named or bool(self.field or self.each or self.timestamp_field or self.body_hash_field)

    @cached_property
    def uses_public_key(self) -> bool:
        return self.algorithm in ("ed25519", "ecdsa", "rsa")

    @cached_property
    def signs_whole_body(self) -> bool:
        """Whether every signature covers every byte of the body. Under RFC 9421 each request says."""
        return self.grammar != "rfc9421" and bool(self.signed_values & {"body", "body_sha256"})

    @cached_property
    def signs_bytes(self) -> bool:
        """Whether the body's exact bytes may count, and not only its fields."""
        of_body = self.signed_values & {"body", "body_sha256", "body_crc32"}
        return bool(of_body or self.body_hash_field or self.grammar == "rfc9421")

    @property
    def checks_clock(self) -> bool:
        return self.timed and self.check_clock

    @cached_property
    def signs_url(self) -> bool:
        return self.grammar == "rfc9421" or bool(self.signed_values & {"url", "base_url"})

    @property
    def algorithm_name(self) -> str:
        """The algorithm as vendors' documents name it, such as HMAC-SHA256. A token has none."""
        names = {"token": "", "hash": self.hash.upper(), "ed25519": "Ed25519"}
        return names.get(self.algorithm, f"{self.algorithm}-{self.hash}".upper())

    @property
    def place(self) -> str:
        """The name of the header or field that holds the signature."""
        return (self.header or self.field)[0]

    @cached_property
    def timed(self) -> bool:
        """Whether a delivery carries a timestamp."""
        elsewhere = self.timestamp_header or self.timestamp_field or self.grammar == "rfc9421"
        return "{timestamp}" in self.format or bool(elsewhere)

    @cached_property
    def ms_per_tick(self) -> int:
        return 1 if self.timestamp_unit == "ms" else 1000

    def epoch_ms(self, timestamp: bytes) -> int:
        """The instant that a timestamp names. Raises `ValueError` for an ISO time that does not exist."""
        if self.timestamp_unit != "iso":
            return int(timestamp) * self.ms_per_tick
        moment = datetime.fromisoformat(timestamp.decode())
        return round(moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() * 1000)

    def timestamp_at(self, seconds: int) -> bytes:
        """A Unix time, written as the vendor writes it."""
        if self.timestamp_unit == "iso":
            return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ").encode()
        return b"%d" % (seconds * 1000 // self.ms_per_tick)

    @property
    def all_headers(self) -> tuple[HeaderNames, ...]:
        """Every header that the check reads, each with its spellings."""
        return self.header, self.timestamp_header, self.id_header, self.key_id_header

    @cached_property
    def header_keys(self) -> frozenset[bytes]:
        return frozenset(name.lower().encode() for name in self.header)

    @cached_property
    def field_names(self) -> frozenset[bytes]:
        """The last step of each field that may hold the signature."""
        return frozenset(split_field(field.removeprefix(QUERY_FIELD))[-1].encode() for field in self.field)

    @cached_property
    def sole_header(self) -> bytes | None:
        """The header's lower-case name, if the scheme is a plain HMAC and reads no other."""
        others = self.header[1:] or self.timestamp_header or self.id_header or self.key_id_header
        simple = self.is_plain_hmac and self.timestamp_unit != "iso" and not self.only_for_method
        return self.header[0].lower().encode() if simple and not others else None

    @cached_property
    def digest_pattern(self) -> str:
        size = hashlib.new(self.hash).digest_size
        letters = -(-size * 4 // 3)
        fixed = self.algorithm in ("hmac", "hash")
        in_hex, in_base64 = (f"{{{size * 2}}}", f"{{{letters}}}") if fixed else ("+", "+")
        return {
            "hex": ("[0-9a-fA-F]" if self.any_case else "[0-9a-f]") + in_hex,
            "HEX": ("[0-9a-fA-F]" if self.any_case else "[0-9A-F]") + in_hex,
            "base64": "[A-Za-z0-9+/]" + in_base64 + ("=" * (-letters % 4) if fixed else "={0,2}"),
            "base64url": "[A-Za-z0-9_-]" + in_base64,
            "text": ".+",
        }[self.digest]

    @cached_property
    def timestamp_pattern(self) -> re.Pattern[bytes]:
        return re.compile(
            _ISO_TIME if self.timestamp_unit == "iso" else b"[0-9]{1,%d}" % self.timestamp_digits
        )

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
        return {
            name: (label.strip() if self.grammar == "trimmed_list" else label).encode()
            for label, name, _rest in items
        }

    def key_bytes(self, secret: str) -> bytes | None:
        """Returns the HMAC key for a secret, or None if the secret is not in the vendor's encoding."""
        text = (html.unescape(secret) if self.key_html_escaped else secret).removeprefix(self.key_prefix)
        try:
            if self.key == "base64":
                return base64.b64decode(text + "=" * (-len(text) % 4), validate=True) or None
            return bytes.fromhex(text) if self.key == "hex" else wire_bytes(text)
        except ValueError:
            return None

    def encode_digest(self, raw: bytes) -> bytes:
        """A digest or signature, written as the request holds it."""
        match self.digest:
            case "hex":
                return raw.hex().encode()
            case "HEX":
                return raw.hex().upper().encode()
            case "base64":
                return base64.b64encode(raw)
            case "base64url":
                return base64.urlsafe_b64encode(raw).rstrip(b"=")
        return raw

    def decode_digest(self, written: bytes) -> bytes:
        """Undoes `encode_digest`. Raises `ValueError`."""
        if self.digest in ("hex", "HEX"):
            return bytes.fromhex(written.decode())
        return base64.b64decode(
            written + b"=" * (-len(written) % 4), b"-_" if self.digest == "base64url" else None
        )


def first_header(request: Request, names: HeaderNames) -> bytes | None:
    for name in names:
        if (value := request.header(name.lower().encode())) is not None:
            return value
    return None
