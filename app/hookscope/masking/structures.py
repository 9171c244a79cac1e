"""Masking every text in a structure, so that a field added later cannot be forgotten."""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple

from hookscope.model.wire import wire_bytes, wire_text

T = TypeVar("T")


def with_each_text(value: T, mask: Callable[[bytes], bytes], spared: type) -> T:
    """Returns the value with `mask` applied to each text in its lists, tuples and structs, outside `spared`.

    Few hold anything to mask, so `mask` first sees all the texts at once, each on a line of its own.
    """
    texts = wire_bytes("\n".join(_texts_in(value, spared)))
    return value if mask(texts) == texts else _masked(value, mask, spared)


def _texts_in(value: object, spared: type) -> list[str]:
    found, texts = [value], []
    for each in found:
        if isinstance(each, str):
            texts.append(each)
        elif isinstance(each, (tuple, list)):
            found += each
        elif isinstance(each, Struct) and not isinstance(each, spared):
            found += filter(None, astuple(each))
    return texts


def _masked(value: T, mask: Callable[[bytes], bytes], spared: type) -> T:
    masked: Any = value
    if isinstance(value, str) and not isinstance(value, Enum):
        masked = wire_text(mask(wire_bytes(value)))
        masked = value if masked == value else masked  # A `Sentence` keeps its template.
    elif type(value) in (list, tuple):
        masked = type(masked)(_masked(each, mask, spared) for each in masked)
    elif isinstance(value, Struct) and not isinstance(value, spared):
        masked = type(value)(*(_masked(each, mask, spared) for each in astuple(value)))
    return cast(T, masked)
