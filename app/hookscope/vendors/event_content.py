"""What must stay the same when an event is repeated: all of it but the fields that may differ."""

import hashlib
import os
from collections.abc import Iterable

from hookscope.model.request import Request
from hookscope.vendors.payload import EVERY_MEMBER, Payload, split_field

_DIGEST_BYTES = 12


def content_digest(parsed: object, may_differ: Iterable[str]) -> bytes:
    """Hashes an event's parsed JSON, less these fields."""
    for field in may_differ:
        parsed = _without(parsed, split_field(field))
    try:
        return hashlib.sha256(ascii(parsed).encode()).digest()[:_DIGEST_BYTES]
    except RecursionError:  # What cannot be compared is never called the same.
        return os.urandom(_DIGEST_BYTES)


def same_content(one: Request, other: Request, may_differ: Iterable[str], limit: int) -> bool:
    """Says whether two bodies differ only in these fields. One of over `limit` bytes is not parsed."""
    parsed = [Payload(request, limit).root for request in (one, other)]
    return None not in parsed and len({content_digest(each, may_differ) for each in parsed}) == 1


def _without(value: object, steps: tuple[str, ...]) -> object:
    """Returns a copy that lacks a field. A `*` step stands for every member of a list."""
    if not steps:
        return None
    step, rest = steps[0], steps[1:]
    if type(value) is list:
        return [
            _without(member, rest) if step in (EVERY_MEMBER, str(place)) else member
            for place, member in enumerate(value)
        ]
    if type(value) is not dict or step not in value:
        return value
    if rest:
        return {**value, step: _without(value[step], rest)}
    return {key: member for key, member in value.items() if key != step}
