"""Finds the small parts in which two large JSON texts differ, without building a tree of either."""

from collections.abc import Iterator
from itertools import zip_longest

import msgspec
from msgspec import Raw

SMALL = 128 << 10

# Each level scans its part once more.
_MAX_DEPTH = 12

Steps = tuple[str | int, ...]
Part = tuple[Steps, bytes | None, bytes | None]


def differing_parts(left: bytes, right: bytes) -> Iterator[Part]:
    """Yields the parts that differ, without their spacing. A part is large only if it cannot be split."""
    return _parts((), Raw(msgspec.json.format(left, indent=-1)), Raw(msgspec.json.format(right, indent=-1)))


def _parts(steps: Steps, left: Raw | None, right: Raw | None) -> Iterator[Part]:
    """Splits two values until their differing parts are small.

    A `Raw` is a view of the whole text, so going deeper copies nothing.
    """
    members = None
    if left and right and max(len(left), len(right)) > SMALL and len(steps) < _MAX_DEPTH:
        members = _members(left, right)
    if members is None:
        yield steps, bytes(left) if left else None, bytes(right) if right else None
        return
    for step, one, other in members:
        if one != other:
            yield from _parts((*steps, step), one, other)


def _members(left: Raw, right: Raw) -> Iterator[tuple[str | int, Raw | None, Raw | None]] | None:
    """Pairs the members of two values by key or index.

    None unless both are arrays, or both are objects. Of a key that comes twice, the last counts.
    """
    try:
        if memoryview(left)[0] == ord("["):
            items = (msgspec.json.decode(each, type=list[Raw]) for each in (left, right))
            return ((place, one, other) for place, (one, other) in enumerate(zip_longest(*items)))
        ours, theirs = (msgspec.json.decode(each, type=dict[str, Raw]) for each in (left, right))
    except (ValueError, RecursionError):
        return None
    return ((key, ours.get(key), theirs.get(key)) for key in ours | theirs)
