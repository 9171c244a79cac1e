"""Parses a request's signature headers, by the grammar of the vendor's own verifier."""

import re

from msgspec import Struct

from hookscope.model.request import Request
from hookscope.vendors.signing.scheme import Scheme, first_header

_Parsed = tuple[bytes | None, list[bytes]]

_LEADING_INTEGER = re.compile(rb"([+-]?)0*([0-9]{1,20})(?![0-9])")
_LEADING_HEX_PAIRS = re.compile(rb"(?:[0-9a-fA-F]{2})+")


class ParsedSignature(Struct, frozen=True):
    """The values in a request's signature headers."""

    digests: list[bytes]
    """Any one of them may match."""
    timestamp: bytes | None = None
    message_id: bytes | None = None
    key_id: str | None = None
    ms_per_tick: int = 1000


def parse_signature(scheme: Scheme, request: Request) -> ParsedSignature | None:
    """Parses the signature headers, or returns None if one is missing or breaks the grammar."""
    header = first_header(request, scheme.header)
    if header is None or not header.isascii():
        return None
    timestamp, digests = _parse_exact(scheme, header)
    # Every grammar reads a header in the vendor's own form alike, and that is the quickest to read.
    if not digests or (timestamp and timestamp.startswith(b"0")):
        timestamp, digests = _GRAMMARS[scheme.grammar](scheme, header)
    if scheme.timestamp_header:
        timestamp = first_header(request, scheme.timestamp_header)
        if timestamp is None or not scheme.timestamp_pattern.fullmatch(timestamp):
            return None
    message_id = first_header(request, scheme.id_header) if scheme.id_header else None
    if not digests or (scheme.timed and timestamp is None) or (scheme.id_header and not message_id):
        return None
    key_id = first_header(request, scheme.key_id_header) if scheme.key_id_header else None
    key_name = key_id.decode("utf-8", "replace") if key_id else None
    return ParsedSignature(digests, timestamp, message_id, key_name, scheme.ms_per_tick)


def _parse_exact(scheme: Scheme, header: bytes) -> _Parsed:
    match = scheme.exact_pattern.fullmatch(header)
    return (match.groupdict().get("timestamp"), [match["digest"]]) if match else (None, [])


def _parse_list(scheme: Scheme, header: bytes) -> _Parsed:
    """Parses untrimmed items in any order. Unknown ones are skipped, and there may be several digests."""
    items = header.split(scheme.separator.encode())
    found = {
        name: [item.removeprefix(label) for item in items if item.startswith(label)]
        for name, label in scheme.labels.items()
    }
    timestamp = next(iter(found.get("timestamp", [])), b"")
    well_formed = scheme.timestamp_pattern.fullmatch(timestamp)
    return b"%d" % int(timestamp) if well_formed else None, found["digest"]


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


_GRAMMARS = {"exact": _parse_exact, "list": _parse_list, "lenient": _parse_lenient}
