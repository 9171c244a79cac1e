"""Finds credentials by their names or their shapes in JSON, forms, URLs, XML and plain text."""

import json
import re
from collections.abc import Callable, Collection
from urllib.parse import quote_from_bytes, unquote_to_bytes

from hookscope.masking.names import is_credential
from hookscope.model.wire import form_decoded, wire_bytes, wire_text

Hide = Callable[[bytes, bool], bytes]
"""Takes a credential, and whether to look for its repeats too, and returns what stands in its place."""

_MAX_NESTING = 3
# A string needs no closing quote, since a body may have been cut short.
_JSON_TOKEN = re.compile(rb'"((?:[^"\\]++|\\.)*+)("?)(\s*+:)?|[{}\[\],]|-?[0-9][0-9.eE+-]*+', re.DOTALL)
_UP_TO_A_KEY_OR_NESTED_TEXT = re.compile(
    rb'(?:[^"]++|"[^"\\=]*+"(?!\s*+:))*+(?:"((?:[^"\\]++|\\.)*+)"?(\s*+:)?)?', re.DOTALL
)
_QUOTE, _BACKSLASH, _EQUALS, _AT, _COLON, _SEMICOLON, _CLOSING_ANGLE = b'"\\=@:;>'
_RANDOM_LOOKING = re.compile(rb"(?=.*[0-9])[\w+=-]{20,}")
_FORM = re.compile(rb"[^=&?/\s\"<{]{1,200}+=(?!=)\S*+\s*+")
_FORM_FIELD = re.compile(rb"(?<![^&])([^=&]{1,200}+)=([^&\r\n]++)")
_PARAMETER = re.compile(rb"[?&#](?:amp;)?([^=?&#\s\"<>]{1,200}+)=((?:[^&#\s\"<>\\]|\\/)++)")
_HOLDS_MORE = re.compile(rb'[%?"]')
_USER_IN_URL = re.compile(rb"://([^/?#@\s\"<>\\]++)@")
_XML_START = rb"<(?:\w{1,40}:)?([\w.\x80-\xff-]{1,200}+)(?: [^<>]{0,200}+)?>"
# Header lines, multipart forms, and XML's elements and attributes, each with a byte that it needs.
_NAMED_VALUES = (
    (_COLON, re.compile(rb"(?m)^([\w-]{1,200}+):[ \t]*+(?:(?i:Basic|Bearer|Digest|Token) ++)?([^\r\n]++)")),
    (
        _SEMICOLON,
        re.compile(rb'; name="([^"\r\n]{1,200}+)"(?:\r?\n[^\r\n]{1,200}+){0,5}\r?\n\r?\n([^\r\n]++)'),
    ),
    (_CLOSING_ANGLE, re.compile(_XML_START + rb"(?!\s++<)([^<]++)(?=</)")),
    (_CLOSING_ANGLE, re.compile(_XML_START + rb"\s*+<!\[CDATA\[((?:[^\]]|\](?!\]>))++)")),
    (_CLOSING_ANGLE, re.compile(rb"""\s(?!key=)([\w:.-]{1,200}+)=["']([^"'<>]++)(?=["'][^<>]{0,400}+>)""")),
)
_PREFIXES = (
    b"whsec_",
    rb"ntt_(?<!\wntt_)",
    b"sk_(?:live|test)_",
    b"rk_(?:live|test)_",
    b"xox[abpsr]-",
    rb"gh[opsu]_(?=\w{30})",
)
_SHAPES = re.compile(  # The search is several times as fast if each branch starts with a plain letter.
    b"".join(rb"%s[\w+/=-]++|" % each for each in _PREFIXES)
    + rb"eyJ(?<![\w-]eyJ)[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+|hooks\.slack\.com/[\w/-]++"
)
_BEARER = re.compile(rb"Bearer ([\w.~+/=-]{8,}+)")


def mask_fields(data: bytes, hide: Hide, only: Collection[str] | None = None, depth: int = 0) -> bytes:
    """Hides each credential, and leaves every other byte as it was.

    With `only`, every JSON value is hidden whose key is not among those.
    """
    if _EQUALS in data and _FORM.fullmatch(data):
        data = _FORM_FIELD.sub(lambda field: _parameter(field, hide, depth, in_url=False), data)
    else:
        if _QUOTE in data and (only is not None or _json_may_hold_a_credential(data, depth)):
            data = _JSON_TOKEN.sub(_JsonScanner(hide, only, depth).replace, data)
        if _EQUALS in data:
            data = _PARAMETER.sub(lambda field: _parameter(field, hide, depth, in_url=True), data)
    if _AT in data:
        data = _USER_IN_URL.sub(lambda user: _with_last_group(user, hide(user[1], True)), data)
    for needed, pattern in _NAMED_VALUES:
        if needed in data:
            data = pattern.sub(lambda field: _named_value(field, hide), data)
    data = _BEARER.sub(lambda token: _with_last_group(token, hide(token[1], True)), data)
    return _SHAPES.sub(lambda token: hide(token[0], True), data)


def _json_may_hold_a_credential(data: bytes, depth: int) -> bool:
    """Returns False if `_JsonScanner` would hide nothing. This takes a fraction of its time."""
    keys = set()
    for written, colon in set(_UP_TO_A_KEY_OR_NESTED_TEXT.findall(data)):
        text = unescaped(written)
        if colon:
            keys.add(text)
        elif depth < _MAX_NESTING and text and mask_fields(text, _left_out, None, depth + 1) != text:
            return True
    return any(map(is_credential, keys)) or {b"name", b"value"} <= set(map(bytes.lower, keys))


def _left_out(_credential: bytes, _trace: bool) -> bytes:
    return b""


def _named_value(field: re.Match[bytes], hide: Hide) -> bytes:
    return _with_last_group(field, hide(field[2], True)) if is_credential(field[1]) else field[0]


def _parameter(field: re.Match[bytes], hide: Hide, depth: int, *, in_url: bool) -> bytes:
    name, value = field.groups()
    if is_credential(unquote_to_bytes(name), in_url=in_url):
        return _with_last_group(field, hide(value, True))
    # Slack sends JSON in a form field, and URLs hold URLs.
    if depth < _MAX_NESTING and _HOLDS_MORE.search(value):
        inner = form_decoded(value)
        if (masked := mask_fields(inner, hide, None, depth + 1)) != inner:
            return _with_last_group(field, quote_from_bytes(masked, "").encode())
    return field[0]


def _with_last_group(match: re.Match[bytes], replacement: bytes) -> bytes:
    start, end = (edge - match.start() for edge in match.span(match.re.groups))
    return match[0][:start] + replacement + match[0][end:]


class _JsonScanner:
    """Follows the tokens of JSON, whole or not, and hides the values under a credential's key."""

    def __init__(self, hide: Hide, only: Collection[str] | None, depth: int) -> None:
        self._hide, self._only, self._depth = hide, only, depth
        self._key = b""
        self._names_credential = False
        """The open object is a pair such as `{"name": "Authorization", "value": …}`."""
        self._open: list[tuple[bytes, bool]] = []
        """For each open bracket: its key, and whether all that it holds is a credential."""

    def replace(self, token: re.Match[bytes]) -> bytes:
        text, quote, colon = token.groups()
        outer_key, inherited = self._open[-1] if self._open else (b"", False)
        if colon:
            self._key = unescaped(text)
        elif token[0] in b"{[":
            self._open.append((self._key, inherited or (self._key != b"key" and is_credential(self._key))))
        elif token[0] in b"}]":
            del self._open[-1:]
            self._names_credential = False
        elif token[0] == b",":
            self._key = outer_key
        elif text != b"":
            value = token[0] if text is None else unescaped(text)
            if (masked := self._value(value, text, inherited)) != value:
                written = json.dumps(wire_text(masked), ensure_ascii=False)
                return wire_bytes(written)[: -1 if quote == b"" else None]
        return token[0]

    def _value(self, value: bytes, written: bytes | None, inherited: bool) -> bytes:
        """Masks one value. `written` is a string as it stands between its quotes, or None for a number."""
        if self._key.lower() in (b"name", b"key"):
            self._names_credential = b" " not in value and is_credential(value)
        elif self._names_credential and self._key.lower() == b"value":
            return self._hide(value, written is not None)
        # In JSON, a bare "key" is more often a label or a file's name than a credential.
        if is_credential(self._key) and (self._key != b"key" or _RANDOM_LOOKING.fullmatch(value)):
            return self._hide(value, written is not None)
        if inherited or (self._only is not None and self._key.decode("utf-8", "replace") not in self._only):
            return self._hide(value, False)
        if written is not None and (value != written or _EQUALS in value) and self._depth < _MAX_NESTING:
            return mask_fields(value, self._hide, None, self._depth + 1)
        return value


def unescaped(text: bytes) -> bytes:
    """Returns what the inside of a JSON string means, or the text itself if it is not valid there."""
    if _BACKSLASH not in text:
        return text
    try:
        meaning: str = json.loads(f'"{wire_text(text)}"', strict=False)
        return wire_bytes(meaning)
    except ValueError:
        return text
