"""Finding fields in a delivery: `data.dte_id` in its JSON body, or `header:X-Event-Id`."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterable
from functools import lru_cache

from hookscope.model.message import MAX_BODY
from hookscope.model.request import Request

HEADER_FIELD = "header:"
_MAX_FIELD = 256


class Number(str):
    """A JSON number, kept as the token that was sent."""

    __slots__ = ()


def _refuse_constant(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


_decode = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=_refuse_constant).decode


class JsonFields:
    """Looks values up by field name. `document` is None unless there is a JSON object to look in."""

    __slots__ = ("document",)

    def __init__(self, parsed: object) -> None:
        self.document: dict[str, object] | None = parsed if isinstance(parsed, dict) else None

    def header(self, name: bytes) -> bytes | None:
        return None

    def value(self, field: str) -> object:
        steps = _parse_field(field)
        if isinstance(steps, bytes):
            header = self.header(steps)
            return header and header.decode("utf-8", "replace")
        found: object = self.document
        for step in steps:
            if type(found) is dict:
                found = found.get(step)
            elif type(found) is list and step.isdecimal() and int(step) < len(found):
                found = found[int(step)]
            else:
                return None
        return found

    def text(self, fields: Iterable[str]) -> str | None:
        """The first of these fields that holds a string or a number."""
        for field in fields:
            found = self.value(field)
            if found and isinstance(found, str):
                return str(found) if len(found) <= _MAX_FIELD and found.isprintable() else _storable(found)
        return None


class Payload(JsonFields):
    """The fields of a request, with its body parsed once."""

    __slots__ = ("request",)

    def __init__(self, request: Request, limit: int = MAX_BODY) -> None:
        super().__init__(_parse(request, limit))
        self.request = request

    def header(self, name: bytes) -> bytes | None:
        return self.request.header(name)


def _parse(request: Request, limit: int) -> object:
    body = request.decoded_body(limit)
    if body is None or len(body) > limit:
        return None
    try:
        return _decode(body.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace"))
    except (ValueError, RecursionError):
        return None


def _storable(text: str) -> str:
    """Returns the text in a form that SQLite can store and index.

    SQLite refuses lone surrogates, and an index should not hold megabytes. Texts stay distinct.
    """
    encoded = text.encode("utf-8", "backslashreplace")
    text = encoded.decode()
    if len(text) <= _MAX_FIELD:
        return text
    return f"{text[: _MAX_FIELD - 33]}…{hashlib.sha256(encoded).hexdigest()[:32]}"


@lru_cache(maxsize=512)
def _parse_field(field: str) -> bytes | tuple[str, ...]:
    """A header's name, or the steps into the body."""
    return (
        field.removeprefix(HEADER_FIELD).lower().encode()
        if field.startswith(HEADER_FIELD)
        else split_field(field)
    )


def split_field(field: str) -> tuple[str, ...]:
    """Splits a dotted field name into its keys, undoing backslash escapes."""
    return tuple(re.sub(r"\\(.)", r"\1", step) for step in re.findall(r"(?:\\.|[^.])+", field))


def join_field(steps: Iterable[str]) -> str:
    """The field's name for a path of keys. A backslash keeps a dot inside a key."""
    return ".".join(re.sub(r"[.:\\]", r"\\\g<0>", step) for step in steps)
