"""The fields that filters and columns name, such as `body.data.folio` and `header.user-agent`."""

import codecs
import json
import re
from collections.abc import Callable, Iterable, Iterator
from decimal import Decimal
from functools import lru_cache, reduce
from itertools import repeat, takewhile
from typing import Any, TypedDict
from urllib.parse import parse_qs

import msgspec

from hookscope.content.search_text import FORM_TYPE, inflated
from hookscope.model.wire import wire_text
from hookscope.vendors.payload import Number, join_field, split_field

BODY, HEADER = "body.", "header."
ANY_STEP = "*"
MAX_DEPTH = 32
"""The steps into a body that `leaves` takes."""

Leaf = tuple[tuple[str, ...], str, str]
"""The keys that lead to a value's parent, its own key, and its text. An array's item has the key `*`."""

_NUMBER = re.compile(r"[+-]?[0-9]{1,100}(?:\.[0-9]{1,100})?(?:[eE][+-]?[0-9]{1,3})?")
_PARENTS = dict, list
_WORDS: dict[object, str] = {True: "true", False: "false", None: "null"}
_JSON = json.JSONDecoder(parse_int=Number, parse_float=Number, parse_constant=str, strict=False)


def body_field(steps: Iterable[str]) -> str:
    """Names the field at a path of keys, in a way that can stand before the colon of a term."""
    return BODY + re.sub(r'[\s"]', r"\\\g<0>", join_field(steps))


def header_field(name: str) -> str:
    return HEADER + name.lower()


@lru_cache(maxsize=256)
def steps_of(field: str) -> tuple[str, ...]:
    return split_field(field.removeprefix(BODY))


def as_number(text: str) -> Decimal | None:
    return Decimal(text) if _NUMBER.fullmatch(text) else None


def parse_content(headers: bytes, content: bytes) -> object:
    """Reads a JSON body or a form as dictionaries and lists. Any other body has no fields."""
    text = wire_text(content.removeprefix(codecs.BOM_UTF8))
    try:
        return _JSON.decode(text)  # First, since `curl -d` sends JSON as a form.
    except (ValueError, RecursionError):
        is_form = FORM_TYPE in headers.lower()
        return parse_qs(text, keep_blank_values=True, errors="surrogateescape") if is_form else {}


def field_values(fields: Iterable[str], headers: bytes, body: bytes) -> Iterator[list[str]]:
    """Yields the values of each field in a stored request. An array or a repeated header has several."""
    content = inflated(headers, body) or body
    return (field_reader(field)(headers, content) for field in fields)


@lru_cache(maxsize=256)
def field_reader(field: str) -> Callable[[bytes, bytes], list[str]]:
    """Returns a function from a request's header block and uncompressed body to the values of a field."""
    if field.startswith(HEADER):
        return _header_reader(field.removeprefix(HEADER).lower().encode())
    return _body_reader(steps_of(field))


def _header_reader(name: bytes) -> Callable[[bytes, bytes], list[str]]:
    values = re.compile(rb"\r\n(?i:%s): (.*?)(?=\r\n)" % re.escape(name), re.DOTALL).findall
    return lambda headers, _content: list(map(wire_text, values(b"\r\n" + headers)))


def _body_reader(steps: tuple[str, ...]) -> Callable[[bytes, bytes], list[str]]:
    """Goes down through JSON objects without building their other members, which may be megabytes long."""
    keys = tuple(takewhile(_is_key, steps[:MAX_DEPTH]))
    rest, shape = steps[len(keys) :], reduce(_object_with, reversed(keys), msgspec.Raw)
    decode: Callable[[bytes], Any] = msgspec.json.Decoder(shape).decode

    def read(headers: bytes, content: bytes) -> list[str]:
        try:
            part = decode(content)
            for key in keys:
                part = part[key]
            found, _end = _JSON.raw_decode(wire_text(bytes(part)))
        except KeyError:
            return []
        except (ValueError, RecursionError):  # It is an array, a form, or JSON only to a lenient reader.
            return _values_at(parse_content(headers, content), steps)
        return [found] if isinstance(found, str) and not rest else _values_at(found, rest)

    return read


def _object_with(member: Any, key: str) -> Any:
    """Returns the type of a JSON object of which only one member is read."""
    return TypedDict("Parent", {key: member}, total=False)  # type: ignore[operator]


def _is_key(step: str) -> bool:
    """Says whether a step can only name a member of an object. msgspec finds only ASCII keys."""
    return step != ANY_STEP and not step.isdecimal() and step.isascii()


def _values_at(document: object, steps: tuple[str, ...]) -> list[str]:
    found = [document]
    for step in steps:
        parents, found = found, []
        for parent in parents:
            if type(parent) is dict and step in parent:
                found.append(parent[step])
            elif type(parent) is list and step == ANY_STEP:
                found += parent
            elif type(parent) is list and step.isdecimal() and len(step) < 10:
                found += parent[int(step) : int(step) + 1]
    items = (item for each in found for item in (each if type(each) is list else [each]))
    return [item if isinstance(item, str) else _WORDS[item] for item in items if type(item) not in _PARENTS]


def leaves(document: object) -> list[Leaf]:
    """Returns every plain value in a parsed body."""
    found: list[Leaf] = []
    waiting: list[tuple[tuple[str, ...], Any]] = [((), document)] if type(document) in _PARENTS else []
    for path, node in waiting:
        for key, child in node.items() if type(node) is dict else zip(repeat(ANY_STEP), node):
            if isinstance(child, str):
                found.append((path, key, child))
            elif type(child) not in _PARENTS:
                found.append((path, key, _WORDS[child]))
            elif len(path) < MAX_DEPTH:
                waiting.append(((*path, key), child))
    return found
