"""What the search index holds of a block of deliveries, and the FTS5 queries that find it again.

The index only rules blocks out, so a hash that collides costs time and never changes a result.
"""

import struct
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple
from zlib import crc32

from hookscope.content.search_text import fold, inflated, plain_bytes, readings
from hookscope.model.wire import wire_text
from hookscope.vendors.request_fields import (
    ANY_STEP,
    HEADER,
    Leaf,
    as_number,
    leaves,
    parse_content,
    steps_of,
)

VERSION = f"1 {unicodedata.unidata_version}"
"""Raise the number whenever an entry would come out differently. Older parts are then built again."""

MAX_INDEXED = 128 << 10
"""A longer body would hold the log's lock too long. Every search reads its block instead."""
UNINDEXED = "unindexed"
ID_ENDING = 3

_MAX_TRIGRAMS = 32
_RANK_DIGITS = 5
_DIGITS = "0123456789abcdef"


class StoredRequest(NamedTuple):
    id: int
    document_id: str | None
    event_id: str | None
    target: bytes
    headers: bytes
    body: bytes | None
    """None if it is longer than `MAX_INDEXED`."""


class BlockEntry(NamedTuple):
    """What the index holds of one block."""

    text: str
    """For the trigram table."""
    words: str
    """For the table of fields."""
    encoded: list[int]
    """The deliveries whose text must be decoded before it is searched."""


def block_entry(block: Iterable[StoredRequest]) -> BlockEntry:
    texts: list[str] = []
    words: set[str] = set()
    identifiers: set[str | None] = set()
    header_lines: set[bytes] = set()
    values: set[Leaf] = set()
    encoded = []
    for delivery_id, document_id, event_id, target, headers, body in block:
        identifiers.update((document_id, event_id))
        if body is not None and (plain := plain_bytes(target, headers, body)):
            texts.append(plain.decode())
        else:
            encoded.append(delivery_id)
            if body is None or (body := inflated(headers, body, MAX_INDEXED)) is None:
                words.add(UNINDEXED)
                continue
            texts += readings(target, headers, body)
        header_lines.update(headers.split(b"\r\n"))
        values.update(leaves(parse_content(headers, body)))
    for line in header_lines:
        name, _colon, value = line.partition(b": ")
        values.add(((HEADER,), wire_text(name.lower()), wire_text(value)))
    words.update(map(ending_word, filter(None, identifiers)), _field_words(values))
    return BlockEntry(_without_repetition("\r\n".join(texts).replace("\0", "\n")), " ".join(words), encoded)


def _field_words(values: Iterable[Leaf]) -> Iterator[str]:
    """Yields a word for each field, one for each of its values, and one for the rank of each number."""
    name_hashes: dict[tuple[tuple[str, ...], str], int] = {}
    for parents, key, text in values:
        if (name_hash := name_hashes.get((parents, key))) is None:
            name_hash = name_hashes[parents, key] = _path_hash((*parents, key))
            yield f"f{name_hash:x}"
        if (number := as_number(folded := fold(text))) is None:
            yield _value_word(name_hash, folded)
        else:
            yield _value_word(name_hash, repr(float(number) + 0.0))
            yield f"n{name_hash:08x}{_rank(float(number))}"


def _without_repetition(text: str) -> str:
    """Drops repeated lines and JSON members. Both sides of a cut keep the separator, and every trigram."""
    for separator in ("\r\n", ',"', ", "):
        text = text.replace(separator, f"{separator}\0{separator}")
    return "".join(set(text.split("\0")))


def text_query(pieces: Iterable[str]) -> str:
    """Asks for blocks that may hold all of these folded texts. It is empty if they are too short."""
    texts = [piece.replace("\0", "\n") for piece in pieces]
    trigrams = list(dict.fromkeys(text[at : at + 3] for text in texts for at in range(len(text) - 2)))
    spread = trigrams[:: len(trigrams) // _MAX_TRIGRAMS + 1]
    return " ".join('"' + trigram.replace('"', '""') + '"' for trigram in spread)


def ending_word(identifier: str) -> str:
    return f"e{crc32(identifier[-ID_ENDING:].encode()) & 0xFFFFF:x}"


def presence_query(field: str) -> str:
    return f"f{_field_hash(field):x}"


def value_query(field: str, folded: str) -> str:
    number = as_number(folded)
    return _value_word(_field_hash(field), folded if number is None else repr(float(number) + 0.0))


def range_query(field: str, bound: float, *, above: bool) -> str:
    """Asks for blocks in which a field has a number near a bound or beyond it, by prefixes of its rank."""
    rank, start = _rank(bound), f"n{_field_hash(field):08x}"
    beyond = [
        f"{start}{rank[:place]}{digit}*"
        for place, own in enumerate(rank)
        for digit in _DIGITS
        if (digit > own if above else digit < own)
    ]
    return " OR ".join([start + rank, *beyond])


def _rank(number: float) -> str:
    """Writes a number's first bits in hex, such that a greater number never sorts earlier."""
    bits = int.from_bytes(struct.pack(">d", number + 0.0))
    return f"{bits ^ ((1 << 64) - 1 if number < 0 else 1 << 63):016x}"[:_RANK_DIGITS]


def _value_word(name_hash: int, value: str) -> str:
    return f"v{crc32(value.encode(), name_hash) & 0x3FFFF:x}"


def _field_hash(field: str) -> int:
    is_header = field.startswith(HEADER)
    return _path_hash((HEADER, field.removeprefix(HEADER).lower()) if is_header else steps_of(field))


@lru_cache(maxsize=1024)
def _path_hash(path: tuple[str, ...]) -> int:
    """Hashes a path without its places in arrays, so that `lines.0.price` is found as `lines.*.price`."""
    keys = (step for step in path if step != ANY_STEP and not step.isdecimal())
    return crc32("\0".join(keys).encode("utf-8", "replace"))
