"""Finds a second version of a body in a text, as in a ticket that shows what was expected and received."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import islice

import msgspec

from hookscope.content.diff import first_difference
from hookscope.formats.text.restore import likeliest, restorations
from hookscope.model.provenance import OtherBody
from hookscope.model.restoration import Reading

Readings = tuple[Reading, ...]

_MAX_COMPARED = 64 << 10
_MAX_GUESSES = 200
_BETWEEN_FIELDS = re.compile(rb"[,&{}\[\]<]")
_SPELLING = b" \t\r\n\"'\\" + bytes(range(128, 256))


def lookalikes(bodies: Sequence[Readings]) -> tuple[Readings, ...]:
    """Returns the bodies that share most of their fields with another. A response or log record does not."""
    distinct = list(dict.fromkeys(bodies))
    if len(distinct) < 2:
        return ()
    fields = [_fields(_plainest(each)) for each in distinct]
    return tuple(
        body
        for body, own in zip(distinct, fields, strict=True)
        if any(other is not own and _are_alike(own, other) for other in fields)
    )


def other_body(
    signed: bytes, event_id: str | None, bodies: Sequence[Readings], fits: Callable[[Reading], bool]
) -> OtherBody | None:
    """Returns where the text holds a version of the signed body that no damage of copying explains."""
    if not bodies:
        return None
    own, texts = _fields(signed), [_plainest(each) for each in bodies]
    fields = [_fields(each) for each in texts]
    copies = [place for place, each in enumerate(bodies) if _is_a_copy(each, signed)]
    # The signed body came from one of them, even if a longer search was needed to restore it.
    copies = copies or [min(range(len(bodies)), key=lambda place: len(own ^ fields[place]))]
    for place, text in enumerate(texts):
        another_event = event_id and event_id.encode() not in text and len(own - fields[place]) > 1
        if place in copies or another_event or not _are_alike(own, fields[place]):
            continue
        if not fits(Reading(text)):
            return OtherBody(place > copies[0], _where_they_differ(signed, text))
    return None


def _plainest(readings: Readings) -> bytes:
    """Returns a body as it most likely was, outside any string or base64 that held it."""
    return likeliest(max(readings, key=lambda each: len(each.restored))).body


def _fields(body: bytes) -> set[bytes]:
    """Returns each name with its value, roughly, whatever the syntax and the layout."""
    return set(_BETWEEN_FIELDS.split(body[:_MAX_COMPARED].translate(None, _SPELLING))) - {b""}


def _are_alike(one: set[bytes], other: set[bytes]) -> bool:
    return 2 * len(one & other) >= max(len(one), len(other), 1)


def _is_a_copy(readings: Readings, signed: bytes) -> bool:
    if any(each.body == signed for each in islice(restorations(readings), _MAX_GUESSES)):
        return True
    with suppress(ValueError, RecursionError):
        parsed = any(each.parsed for each in readings)
        return parsed and msgspec.json.decode(_plainest(readings)) == msgspec.json.decode(signed)
    # A printed object that is no JSON, such as one with [Object] in it, shows nothing of the bytes.
    return any(each.parsed for each in readings)


def _where_they_differ(signed: bytes, other: bytes) -> int:
    """Returns the offset of the first byte that differs. A changed value counts before a changed layout."""
    with suppress(ValueError, RecursionError):
        values_differ = msgspec.json.decode(other) != msgspec.json.decode(signed)
        if values_differ and msgspec.json.format(signed, indent=-1) == signed:
            other = msgspec.json.format(other, indent=-1)
    return first_difference(signed, other) or 0
