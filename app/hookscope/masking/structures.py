"""Masking every text in a structure, so that a field added later cannot be forgotten."""

from collections.abc import Callable
from enum import Enum
from typing import Any, TypeVar, cast

from msgspec import Struct
from msgspec.structs import astuple

from hookscope.model.wire import wire_bytes, wire_text

T = TypeVar("T")


def joined_texts(value: object, spared: type) -> bytes:
    """Returns the texts that `with_each_text` visits, a line each. Only a plain search can read them so."""
    found, texts = [value], []
    for each in found:
        if isinstance(each, str):
            texts.append(each)
        elif isinstance(each, (tuple, list)):
            found += each
        elif isinstance(each, Struct) and not isinstance(each, spared):
            found += filter(None, astuple(each))
    return wire_bytes("\n".join(texts))


def with_each_text(value: T, mask: Callable[[bytes], bytes], spared: type) -> T:
    """Returns a copy with `mask` applied to each text in its lists, tuples and structs, outside `spared`."""
    masked: Any = value
    if isinstance(value, str) and not isinstance(value, Enum):
        masked = wire_text(mask(wire_bytes(value)))
        masked = value if masked == value else masked  # A `Sentence` keeps its template.
    elif type(value) in (list, tuple):
        masked = type(masked)(with_each_text(each, mask, spared) for each in masked)
    elif isinstance(value, Struct) and not isinstance(value, spared):
        masked = type(value)(*(with_each_text(each, mask, spared) for each in astuple(value)))
    return cast(T, masked)
