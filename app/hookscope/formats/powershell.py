"""Reads back the PowerShell that Hookscope writes. The general reader takes any other PowerShell."""

import base64
import re

from hookscope.formats.capture import (
    BadFile,
    Capture,
    ParsedFile,
    as_copied,
    captured,
    located,
    quoted,
    split_url,
)
from hookscope.formats.file_format import TextReader
from hookscope.formats.names import Format
from hookscope.formats.powershell_writer import NOT_SENT, OWN_PARAMETERS
from hookscope.i18n import _
from hookscope.model.progress import Progress

_START = re.compile(rb"\$delivery = @\{\s*+(?=Uri = )")
_QUOTED = rb"'(?:[^'\r\n]++|'')*+'"
_STRING = rb"%s|\[regex\]::Unescape\(%s\)" % (_QUOTED, _QUOTED)
_DIGIT = rb"[A-Za-z0-9+/]"
_PARAMETER = re.compile(rb"(Uri|Method|CustomMethod|ContentType|UserAgent) = (%s)\s*+" % _STRING)
_HEADER = re.compile(rb"(?:%s)?(%s) = (%s)\s*+" % (re.escape(NOT_SENT), _STRING, _STRING))
_HEADERS = re.compile(rb"Headers = \[ordered\]@\{\s*+((?:%s)*+)\}\s*+" % _HEADER.pattern)
_TEXT_BODY = re.compile(rb"Body = \[Text\.Encoding\]::UTF8\.GetBytes\((%s)\)\s*+" % _STRING)
_BINARY_BODY = re.compile(
    rb"Body = \[Convert\]::FromBase64String\('((?:%s{4})*+(?:%s{3}=|%s{2}==)?)'\)\s*+" % ((_DIGIT,) * 3)
)
_ESCAPE = re.compile(r"((?:\\u[0-9a-fA-F]{4})++)|\\([nrt\\])")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t", "\\": "\\"}
_HEADER_OF = {parameter: name.title() for name, parameter in OWN_PARAMETERS.items()}


def _find(data: bytes) -> int | None:
    start = _START.search(data)
    return start.start() if start else None


def _read(data: bytes, progress: Progress) -> ParsedFile:
    captures: list[Capture] = []
    offset = 0
    while start := _START.search(data, offset):
        progress(start.start(), len(data))
        with located(data, start.start(), len(captures) + 1):
            capture, offset = _parse_table(data, start.end())
        captures.append(as_copied(capture, data[start.start() : offset]))
    return ParsedFile(Format.POWERSHELL, captures)


def _parse_table(data: bytes, offset: int) -> tuple[Capture, int]:
    """Parses the parameters of one request. Returns it, and the offset after the closing brace."""
    given: dict[bytes, bytes] = {}
    headers, body = [], b""
    while not data.startswith(b"}", offset):
        if match := _PARAMETER.match(data, offset):
            given[match[1]] = _head_bytes(match[2])
        elif match := _HEADERS.match(data, offset):
            headers = [(_head_bytes(name), _head_bytes(value)) for name, value in _HEADER.findall(match[1])]
        elif match := _TEXT_BODY.match(data, offset):
            body = _text(match[1], "utf-8").encode("utf-8", "surrogateescape")
        elif match := _BINARY_BODY.match(data, offset):
            body = base64.b64decode(match[1])
        else:
            problem = _("The PowerShell is cut short or changed at “{text}”.")
            raise BadFile(problem.format(text=quoted(data[offset : offset + 200])))
        offset = match.end()
    headers[:0] = [(_HEADER_OF[name], value) for name, value in given.items() if name in _HEADER_OF]
    url, method = given.get(b"Uri", b""), given.get(b"Method") or given.get(b"CustomMethod", b"GET")
    if (origin := split_url(url)[0]) and all(name.lower() != b"host" for name, _value in headers):
        headers.insert(0, (b"Host", origin.partition("://")[2].encode()))
    if not body:  # PowerShell sends this, and it shows that no body was lost in copying.
        headers.append((b"Content-Length", b"0"))
    return captured(method, url, headers, [body], exact=True), offset + 1


def _head_bytes(string: bytes) -> bytes:
    return _text(string, "latin-1").encode("latin-1", "replace")


def _text(string: bytes, charset: str) -> str:
    text = string[string.index(b"'") + 1 : string.rindex(b"'")].replace(b"''", b"'")
    decoded = text.decode(charset, "surrogateescape")
    return decoded if string.startswith(b"'") else _ESCAPE.sub(_unescape, decoded)


def _unescape(match: re.Match[str]) -> str:
    units, letter = match.groups()
    return (
        _ESCAPED[letter] if letter else bytes.fromhex(units.replace("\\u", "")).decode("utf-16-be", "replace")
    )


READER = TextReader(_find, _read)
