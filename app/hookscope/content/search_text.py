"""A request's text as search reads it: as sent and decoded, without case or accents."""

import html
import json
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from urllib.parse import unquote

from hookscope.model.message import parse_header_block
from hookscope.model.request import Request
from hookscope.model.wire import wire_text

FORM_TYPE = b"application/x-www-form-urlencoded"

_ACCENTS = re.compile("[\u0300-\u036f]+")
_STRAY_BYTES = re.compile("[\ud800-\udfff]")
_AS_LATIN_1 = {code: code & 0xFF for code in range(0xD800, 0xE000)}
_JSON_ESCAPE = re.compile(r'\\(?:u[dD][89abAB][0-9a-fA-F]{2}\\u[0-9a-fA-F]{4}|u[0-9a-fA-F]{4}|["\\/bfnrt])')
_TEXT_STRETCH = re.compile("[^\x00-\x08\x0e-\x1f\udc80-\udcff]{8,}")
_ENTITY = re.compile(r"&#?\w{1,10};")
_WINDOW = 256 << 10
_OVERLAP = 32 << 10
"""More than the longest filter takes, with every character escaped."""
_LONGEST_ESCAPE = 12


def fold(text: str) -> str:
    """Drops case and accents. A byte that was not UTF-8 counts as its Latin-1 letter."""
    if text.isascii():
        return text.lower()
    if _STRAY_BYTES.search(text):
        text = text.translate(_AS_LATIN_1)
    return _ACCENTS.sub("", unicodedata.normalize("NFD", text.casefold()))


def inflated(headers: bytes, body: bytes, limit: int | None = None) -> bytes | None:
    """Returns a stored body with any compression undone, or None if that fails or passes `limit`."""
    if b"content-encoding" not in headers.lower():
        return body
    request = Request("", b"", parse_header_block(headers), body)
    return request.decoded_body() if limit is None else request.decoded_body(limit)


def readings(target: bytes, headers: bytes, content: bytes) -> Iterator[str]:
    """Yields each way to read a request, folded. A long body comes in overlapping pieces."""
    plus_is_space = _plus_is_space(target, headers)
    yield from _decodings(
        wire_text(b"\n".join((target, headers, content[: _WINDOW + _OVERLAP]))), plus_is_space
    )
    for start in range(_WINDOW, len(content), _WINDOW):
        for reading in _decodings(wire_text(content[start : start + _WINDOW + _OVERLAP]), plus_is_space):
            yield reading[_LONGEST_ESCAPE:]  # The cut may have split a character.


def _plus_is_space(target: bytes, headers: bytes) -> bool:
    return b"+" in target or FORM_TYPE in headers.lower()


def _decodings(text: str, plus_is_space: bool) -> Iterator[str]:
    sent = text
    if "\0" in text:  # In a binary file, only the stretches of text are worth the time to decode.
        text = "\n".join(_TEXT_STRETCH.findall(text))
    found = [text]
    if plus_is_space or "%" in text:
        found.append(unquote(text.replace("+", " ") if plus_is_space else text, errors="surrogateescape"))
    for each in found[:]:
        for _depth in range(2):  # A JSON string often holds more JSON.
            if "\\" in each:
                each = _JSON_ESCAPE.sub(lambda escape: _unescaped(escape[0]), each)
                found.append(each)
        if "&" in each:
            found.append(_ENTITY.sub(lambda entity: html.unescape(entity[0]), each))
    return map(fold, dict.fromkeys([sent, *found[1:]]))


@lru_cache(maxsize=1024)
def _unescaped(escape: str) -> str:
    return str(json.loads(f'"{escape}"'))


_encoded = lru_cache(maxsize=128)(str.encode)


def plain_bytes(target: bytes, headers: bytes, body: bytes) -> bytes | None:
    """Returns a short request in lower case if it is ASCII text with nothing to decode, as most are."""
    if len(body) >= _WINDOW:
        return None
    sent = b"\n".join((target, headers, body)).lower()
    escaped = 0x5C in sent or 0x25 in sent or 0x26 in sent or 0 in sent  # \ % & NUL
    if escaped or not sent.isascii() or sent.find(b"content-encoding") >= 0:
        return None
    return None if 0x2B in sent and _plus_is_space(target, sent) else sent


def may_hold(folded: str, target: bytes, headers: bytes, body: bytes) -> bool:
    """Says no only of a request, or of several joined, that has nothing to decode and lacks this text."""
    plain = plain_bytes(target, headers, body)
    return plain is None or plain.find(_encoded(folded)) >= 0


def request_holds(folded: str, target: bytes, headers: bytes, body: bytes) -> bool:
    """Says whether any reading of a stored request holds this folded text."""
    if plain := plain_bytes(target, headers, body):
        return plain.find(_encoded(folded)) >= 0
    return any(folded in each for each in readings(target, headers, inflated(headers, body) or body))
