"""Finds fields in a delivery: `data.dte_id` in its JSON or form body, `header:X-Event-Id`, or `query:id`."""

import codecs
import hashlib
import json
import re
from collections.abc import Iterable
from functools import lru_cache
from urllib.parse import parse_qsl

from hookscope.model.message import MAX_BODY
from hookscope.model.request import Request
from hookscope.model.wire import wire_text

HEADER_FIELD = "header:"
QUERY_FIELD = "query:"
TOP = "$"
"""Names the whole body. In a batch, a field that starts with it is read from there, not from the event."""
OUTSIDE_ITEM = (HEADER_FIELD, QUERY_FIELD, f"{TOP}.")
"""The starts of the fields that every event of a batch shares."""
EVERY_MEMBER = "*"

Pairs = list[tuple[str, str]]

_MAX_PAIRS = 10_000
_MAX_FIELD = 256
_JSON_SPACE = " \t\n\r"


class Number(str):
    """A JSON number, kept as the token that was sent."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)


def _refuse_constant(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")


_decode = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=_refuse_constant).raw_decode


class JsonFields:
    """Looks values up by field name in parsed JSON. JSON that stands inside a string is read too."""

    __slots__ = ("root",)

    def __init__(self, parsed: object) -> None:
        self.root = parsed

    @property
    def document(self) -> dict[str, object] | None:
        """The parsed body, if it is an object or a form."""
        return self.root if isinstance(self.root, dict) else None

    def value(self, field: str) -> object:
        steps = _parse_field(field)
        return _follow(self.root, steps) if type(steps) is tuple else None

    def items(self, path: str) -> list["Item"] | None:
        """The fields of each of `members`."""
        members = self.members(path)
        return None if members is None else list(map(self.item, members))

    def item(self, member: object) -> "Item":
        return Item(member, self)

    def members(self, path: str) -> list[object] | None:
        """The members of the list at a path, or None if there is none. A `*` step takes every member."""
        found = [self.root]
        for step in () if path == TOP else split_field(path):
            if step == EVERY_MEMBER:
                found = [member for each in found if type(each) is list for member in each]
            else:
                found = [_follow(each, (step,)) for each in found]
        lists = [each for each in found if type(each) is list]
        return [member for each in lists for member in each] if lists else None

    def text(self, fields: Iterable[str]) -> str | None:
        """The first of these fields that holds a string or a number."""
        for field in fields:
            found = self.value(field)
            if found and isinstance(found, str):
                return str(found) if len(found) <= _MAX_FIELD and found.isprintable() else _storable(found)
        return None


class Payload(JsonFields):
    """The fields of a request, with its body parsed once."""

    __slots__ = ("form", "request")

    def __init__(self, request: Request, limit: int = MAX_BODY) -> None:
        self.request = request
        self.root = None
        self.form: Pairs = []
        """The fields in their order, if the body is a form."""
        body = request.decoded_body(limit)
        if body is None or len(body) > limit:
            return
        self.root = _parse_json(body.removeprefix(codecs.BOM_UTF8).decode("utf-8", "replace"))
        if self.root is None and is_form(request):  # curl calls JSON a form, unless it is told otherwise.
            self.form = parse_pairs(body)
            self.root = dict(reversed(self.form))

    @property
    def query(self) -> Pairs:
        return parse_pairs(self.request.target.partition(b"?")[2])

    def value(self, field: str) -> object:
        place = _parse_field(field)
        if type(place) is tuple:
            return _follow(self.root, place)
        if type(place) is bytes:
            header = self.request.header(place)
            return header and header.decode("utf-8", "replace")
        return next((value for name, value in self.query if name == place), None)


class Item(JsonFields):
    """One member of a list in a body. Headers, the query and `$.` fields are the whole request's."""

    __slots__ = ("_whole",)

    def __init__(self, parsed: object, whole: JsonFields) -> None:
        super().__init__(parsed)
        self._whole = whole

    def value(self, field: str) -> object:
        if field.startswith(OUTSIDE_ITEM):
            return self._whole.value(field.removeprefix(f"{TOP}."))
        return self.root if field == TOP else super().value(field)


def is_form(request: Request) -> bool:
    return b"application/x-www-form-urlencoded" in (request.header(b"content-type") or b"").lower()


def parse_pairs(encoded: bytes) -> Pairs:
    """The names and values of a form or a query, decoded. One with too many fields gives none."""
    try:
        text = wire_text(encoded)
        return parse_qsl(text, keep_blank_values=True, errors="surrogateescape", max_num_fields=_MAX_PAIRS)
    except ValueError:
        return []


def _parse_json(text: str) -> object:
    text = text.strip(_JSON_SPACE)  # `decode` does this with two regular expressions, a fifth of its time.
    try:
        parsed, end = _decode(text)
    except (ValueError, RecursionError):
        return None
    return parsed if end == len(text) else None


def _follow(found: object, steps: tuple[str, ...]) -> object:
    for step in steps:
        if type(found) is str and found.startswith(("{", "[")):
            found = _parse_json(found)
        if type(found) is dict:
            found = found.get(step)
        elif type(found) is list and step.isdecimal() and int(step) < len(found):
            found = found[int(step)]
        else:
            return None
    return found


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
def _parse_field(field: str) -> bytes | str | tuple[str, ...]:
    """A header's lower-case name, a query parameter's name, or the steps into the body."""
    if field.startswith(HEADER_FIELD):
        return field.removeprefix(HEADER_FIELD).lower().encode()
    return field.removeprefix(QUERY_FIELD) if field.startswith(QUERY_FIELD) else split_field(field)


def split_field(field: str) -> tuple[str, ...]:
    """Splits a dotted field name into its keys, undoing backslash escapes."""
    return tuple(re.sub(r"\\(.)", r"\1", step) for step in re.findall(r"(?:\\.|[^.])+", field))


def join_field(steps: Iterable[str]) -> str:
    """The field's name for a path of keys. A backslash keeps a dot inside a key."""
    return ".".join(re.sub(r"[.:\\]", r"\\\g<0>", step) for step in steps)
