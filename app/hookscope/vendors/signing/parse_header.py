"""Reads the signature, timestamp and ids in a request, by the grammar of the vendor's own verifier."""

import re
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from hookscope.model.request import Request
from hookscope.vendors.payload import JsonFields, Payload, is_form
from hookscope.vendors.signing import lazy
from hookscope.vendors.signing.scheme import Scheme, first_header

_Parsed = tuple[bytes | None, list[bytes]]

# Anyone can send an unsigned body, and parsed JSON takes up to 30 times its size in memory.
MAX_PARSED_FOR_SIGNATURE = 2 << 20
_MAX_SIGNED_ITEMS = 1000
_MAX_LISTED_FIELDS = 32
"""A body may list one long field many times over, and each mention is hashed."""
_MAX_DIGESTS = 16
"""Of a scheme with public keys, where each costs far more to check than to send."""

_ZERO = ord("0")
_LEADING_INTEGER = re.compile(rb"([+-]?)0*([0-9]{1,20})(?![0-9])")
_LEADING_HEX_PAIRS = re.compile(rb"(?:[0-9a-fA-F]{2})+")


class ParsedSignature(Struct, frozen=True):
    """The values in a request's signature headers."""

    digests: list[bytes]
    """Any one of them may match."""
    timestamp: bytes | None = None
    message_id: bytes | None = None
    key_id: str | None = None
    fields: JsonFields | None = None
    """The parsed request, or the member of a list that this signature is for, if the scheme reads fields."""
    further: "tuple[ParsedSignature, ...]" = ()
    """The signatures of a list's other members. All must match."""
    expires: int | None = None
    """The Unix time after which the signer no longer vouches for it."""
    joined: dict[str, bytes] | None = None
    """Remembers each joining of `fields`, which is the same for every key and URL that is tried."""


def parse_signature(scheme: Scheme, request: Request) -> ParsedSignature | None:
    """Reads the signature's values, or returns None if one is missing or breaks the grammar."""
    if name := scheme.sole_header:  # A flood takes this way. It is what `_parse_one` does first.
        timestamp, digests = _parse_exact(scheme, request.header(name) or b"")
        if digests and (timestamp is None or timestamp[0] != _ZERO):
            return ParsedSignature(digests, timestamp)
    if scheme.only_for_method not in (None, request.method):
        return None
    if scheme.grammar == "rfc9421":
        return _parse_message_signature(request)
    if not scheme.reads_fields:
        return _parse_one(scheme, request, None)
    if scheme.header and first_header(request, scheme.header) is None:
        return None
    payload = Payload(request, MAX_PARSED_FOR_SIGNATURE)
    if not can_be_joined(scheme, payload):
        return None
    if scheme.each is None:
        return _parse_one(scheme, request, payload)
    items = payload.items(scheme.each) or []
    if len(items) > _MAX_SIGNED_ITEMS:
        return None
    found = [signature for item in items if (signature := _parse_one(scheme, request, item))]
    return replace(found[0], further=tuple(found[1:])) if found and len(found) == len(items) else None


def can_be_joined(scheme: Scheme, payload: JsonFields | None) -> bool:
    """Whether the fields that the scheme joins, if any, are within bounds.

    A form that is too large to read must not pass for an empty one, whose signature would then fit it.
    """
    if not (scheme.joined and isinstance(payload, Payload)):
        return True
    if payload.request.body and not payload.root and is_form(payload.request):
        return False
    lists = (payload.items(each.listed_in) or () for each in scheme.joined.values() if each.listed_in)
    return all(len(names) <= _MAX_LISTED_FIELDS for names in lists)


def field_bytes(fields: JsonFields, places: Iterable[str]) -> bytes | None:
    """The first of these fields that holds a text, a number or a boolean, as a signer writes it."""
    for place in places:
        value = fields.value(place)
        if isinstance(value, bool):
            return b"true" if value else b"false"
        if isinstance(value, str):
            return encode_value(value)
    return None


def encode_value(text: str) -> bytes:
    """UTF-8, with a form's stray bytes put back. A lone surrogate from JSON stays distinct."""
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:
        return text.encode("utf-8", "surrogatepass")


def written_signature(scheme: Scheme, request: Request, fields: JsonFields | None) -> bytes | None:
    """The text of the header or field that holds the signature."""
    if fields and scheme.field:
        return field_bytes(fields, scheme.field)
    return first_header(request, scheme.header)


def _parse_one(scheme: Scheme, request: Request, fields: JsonFields | None) -> ParsedSignature | None:
    written = written_signature(scheme, request, fields)
    if written is None or not (written.isascii() or scheme.digest == "text"):
        return None
    timestamp, digests = _parse_exact(scheme, written)
    # Every grammar reads a header in the vendor's own form alike, and that is the quickest to read.
    if not digests or (timestamp and timestamp.startswith(b"0")):
        timestamp, digests = _GRAMMARS[scheme.grammar](scheme, written)
    if scheme.timestamp_header or scheme.timestamp_field:
        timestamp = first_header(request, scheme.timestamp_header)
        timestamp = timestamp or (field_bytes(fields, scheme.timestamp_field) if fields else None)
        if timestamp is None or not scheme.timestamp_pattern.fullmatch(timestamp):
            return None
    if timestamp and scheme.timestamp_unit == "iso" and not _exists(scheme, timestamp):
        return None
    message_id = first_header(request, scheme.id_header) if scheme.id_header else None
    if not digests or (scheme.timed and timestamp is None) or (scheme.id_header and not message_id):
        return None
    if scheme.algorithm != "hmac":
        digests = digests[:_MAX_DIGESTS]
    key_id = first_header(request, scheme.key_id_header) if scheme.key_id_header else None
    key_name = key_id.decode("utf-8", "replace") if key_id else None
    return ParsedSignature(
        digests, timestamp, message_id, key_name, fields, (), None, {} if scheme.joined else None
    )


def _exists(scheme: Scheme, iso_time: bytes) -> bool:
    try:
        scheme.epoch_ms(iso_time)
    except (ValueError, OverflowError):
        return False
    return True


def _parse_message_signature(request: Request) -> ParsedSignature | None:
    if request.header(b"signature-input") is None or not (found := lazy.message_signatures.parse(request)):
        return None
    return ParsedSignature(
        [found.signature], b"%d" % found.created, key_id=found.key_id, expires=found.expires
    )


def _parse_exact(scheme: Scheme, header: bytes) -> _Parsed:
    match = scheme.exact_pattern.fullmatch(header)
    if match is None:
        return None, []
    return match["timestamp"] if match.lastindex == 2 else None, [match["digest"]]


def _parse_list(scheme: Scheme, header: bytes) -> _Parsed:
    """Parses items in any order. Unknown ones are skipped, and there may be several digests."""
    items = header.split(scheme.separator.encode())
    if scheme.grammar == "trimmed_list":
        items = [b"=".join(map(bytes.strip, item.split(b"=", 1))) for item in items]
    found = {
        name: [item.removeprefix(label) for item in items if item.startswith(label)]
        for name, label in scheme.labels.items()
    }
    timestamp = next(iter(found.get("timestamp", [])), b"")
    if not scheme.timestamp_pattern.fullmatch(timestamp):
        return None, found["digest"]
    return b"%d" % int(timestamp) if timestamp.isdigit() else timestamp, found["digest"]


def _parse_lenient(scheme: Scheme, header: bytes) -> _Parsed:
    """What JavaScript makes of `key=value` items put into a Map, so that the last of a key wins.

    `parseInt` and `Buffer.from(text, "hex")` both stop at the first character that they cannot use.
    """
    pairs = {}
    for item in header.split(scheme.separator.encode()):
        equals = item.find(b"=")
        pairs[item[:equals].strip() + b"="] = item[equals + 1 :].strip()
    number = _LEADING_INTEGER.match(pairs.get(scheme.labels.get("timestamp", b""), b""))
    digest = _LEADING_HEX_PAIRS.match(pairs.get(scheme.labels["digest"], b""))
    return b"%d" % int(number[1] + number[2]) if number else None, [digest[0].lower()] if digest else []


_GRAMMARS = {
    "exact": _parse_exact,
    "list": _parse_list,
    "trimmed_list": _parse_list,
    "lenient": _parse_lenient,
}
