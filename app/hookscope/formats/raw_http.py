"""HTTP messages as they were on the wire, or as pasting has left them."""

import re
from collections.abc import Iterable, Iterator

from hookscope.content.json_tokens import is_json
from hookscope.formats.capture import (
    MAX_HEADERS,
    TOKEN,
    BadFile,
    Capture,
    ParsedFile,
    answered_with,
    as_copied,
    captured,
    located,
    quoted,
)
from hookscope.formats.export_item import ExportItem
from hookscope.formats.file_format import TextReader
from hookscope.formats.names import Format
from hookscope.i18n import _
from hookscope.model.message import Headers, declared_length
from hookscope.model.progress import Progress

# As the receiver logs them: a path may hold spaces, a method may be in any case, and "- -" is no HTTP at all.
_METHOD = rb"[A-Z][A-Z_-]{1,30}|%s(?= /\S*+ HTTP/)|-(?= - )" % TOKEN
_REQUEST = rb"(" + _METHOD + rb") (\S++|/[^\r\n]*?) HTTP/[0-9](?:\.[0-9])?[ \t]*+(?:\r?\n|\Z)"
_RESPONSE = rb"HTTP/[0-9](?:\.[0-9])? ([0-9]{3})\b"
REQUEST_LINE = re.compile(rb"^[ \t]*+" + _REQUEST, re.MULTILINE)
_REQUEST_HERE = re.compile(_REQUEST)  # On the wire, no line break comes between a body and the next request.
# Editors' .http files part requests with ###, and tickets close a block with backquotes.
_BOUNDARY = rb"(?:%s|%s|###|```\r?$|\Z)" % (_REQUEST, _RESPONSE)
_AT_BOUNDARY = re.compile(rb"\s*+(?=%s)" % _BOUNDARY, re.MULTILINE)
_NEXT_BOUNDARY = re.compile(rb"^(?=%s)|\Z" % _BOUNDARY, re.MULTILINE)
_RESPONSE_LINE = re.compile(rb"^" + _RESPONSE, re.MULTILINE)
_LINE = re.compile(rb"([^\n]*+)\n?")
_HEADER = re.compile(rb"(:?%s)[ \t]*:(.*)" % TOKEN, re.DOTALL)
_CHUNK = re.compile(rb"([0-9A-Fa-f]{1,8})(?:;[^\n]*+)?(?:\r?\n|\Z)")
_LINE_END = re.compile(rb"\r?\n")
# Handlers' logs often lack the request line. The signature tells such headers from an email's.
_BARE_HEADERS = re.compile(rb"\s*+(?:[\w-]++:[^\n]*+\n)++\r?\n")
_SIGNATURE_HEADER = re.compile(rb"^(?!dkim|arc)[\w-]*?(?:signature|hmac)", re.IGNORECASE | re.MULTILINE)


def _find(data: bytes) -> int | None:
    if request := REQUEST_LINE.search(data):
        return request.start()
    head = _BARE_HEADERS.match(data)
    return len(data) if head and _SIGNATURE_HEADER.search(head[0]) else None  # Any other format wins.


def _read(data: bytes, progress: Progress) -> ParsedFile:
    captures: list[Capture] = []
    if not REQUEST_LINE.search(data):
        data = b"POST / HTTP/1.1\n" + data.lstrip()
    start = REQUEST_LINE.search(data)
    while start:
        progress(start.start(), len(data))
        with located(data, start.start(), len(captures) + 1):
            headers, offset = read_headers(data, start.end())
            joined, end = _chunks(data, offset) if _is_chunked(headers) else (b"", 0)
            exact = bool(end)
            bodies, end = ([joined], end) if exact else _bodies(data, offset, headers)
            capture = captured(start[1], start[2], headers, bodies, exact=exact)
            capture = as_copied(capture, data[start.start() : end])
        start = _REQUEST_HERE.match(data, end) or REQUEST_LINE.search(data, end)
        statuses = map(int, _RESPONSE_LINE.findall(data[end : start.start() if start else None]))
        captures.append(answered_with(capture, next((each for each in statuses if each >= 200), None)))
    return ParsedFile(Format.HTTP, captures)


READER = TextReader(_find, _read)


def read_whole(message: bytes) -> Capture:
    """Reads one request whose bytes are as they came, though its end may be missing."""
    start = REQUEST_LINE.match(message)
    if start is None:
        raise BadFile(_("It does not start with a request line, such as POST /hook HTTP/1.1."))
    headers, offset = read_headers(message, start.end())
    body, end = _chunks(message, offset) if _is_chunked(headers) else (message[offset:], len(message))
    return captured(start[1], start[2], headers, [body], exact=bool(end))


def read_headers(data: bytes, offset: int = 0) -> tuple[Headers, int]:
    """Reads headers up to the first empty line, and returns them with the offset of the body."""
    pairs: list[tuple[bytes, bytes]] = []
    for count, line in enumerate(_LINE.finditer(data, offset)):
        text, offset = line[1].strip(b" \t\r"), line.end()
        if not text:
            break
        if count > MAX_HEADERS:
            raise BadFile(_("It has more than {count} lines of headers.").format(count=MAX_HEADERS))
        if header := _HEADER.match(text):
            pairs.append((header[1], header[2].lstrip(b" \t")))
        elif pairs and line[1].startswith((b" ", b"\t")):
            pairs[-1] = (pairs[-1][0], pairs[-1][1] + b" " + text)
        else:
            problem = _("“{text}” is not a header, such as Name: value. An empty line goes before the body.")
            raise BadFile(problem.format(text=quoted(text)))
    return tuple(pairs), offset


def pasted_bodies(text: bytes, length: int | None) -> list[bytes]:
    """What the body may have been, before an editor changed its line ends or added lines after it."""
    plain = text.replace(b"\r\n", b"\n")
    variants = [text, plain, plain.replace(b"\n", b"\r\n")]
    if length is not None:
        fitting = [each for each in variants if len(each) >= length and not each[length:].strip()]
        between_lines = [each for each in fitting if each[length - 1 : length + 1] != b"\r\n"]
        if fitting:
            return [each[:length] for each in between_lines or fitting]
    if text.count(b"\n") == text.count(b"\r\n"):
        variants.insert(0, plain)
    trimmed = [each.rstrip(b"\r\n") for each in variants]
    return trimmed if length is not None else [*trimmed, text, plain.rstrip(b"\n") + b"\n"]


def _bodies(data: bytes, offset: int, headers: Headers) -> tuple[list[bytes], int]:
    length = declared_length(headers)
    present = length is not None and offset + length <= len(data)
    if present and (boundary := _AT_BOUNDARY.match(data, offset + (length or 0))):
        return pasted_bodies(data[offset : boundary.end()], length), boundary.end()
    following = _NEXT_BOUNDARY.search(data, offset)
    end = following.start() if following else len(data)
    text = data[offset:end]
    if _is_chunked(headers) and (start := _chunks(text, 0)[0]):
        return [start], end
    for variant in (text, text.replace(b"\r\n", b"\n")):
        if length is not None and _is_followed_by_prose(variant, length):
            return [variant[:length]], end
    return pasted_bodies(text, length), end


def _is_followed_by_prose(text: bytes, length: int) -> bool:
    """Returns whether what follows the declared length is other text, and no part of the body.

    A body that has only grown, as pretty-printed JSON has, must be kept whole to find the cause.
    """
    body, rest = text[:length], text[length:]
    if not rest or is_json(text):
        return False
    return is_json(body) or rest.startswith(b"\n\n" if b"\n" in body else b"\n")


def _is_chunked(headers: Headers) -> bool:
    return any(
        name.lower() == b"transfer-encoding" and b"chunked" in value.lower() for name, value in headers
    )


def _chunks(data: bytes, offset: int) -> tuple[bytes, int]:
    """The chunks joined, and where they end. That is 0 if they break off."""
    pieces: list[bytes] = []
    while chunk := _CHUNK.match(data, offset):
        size = int(chunk[1], 16)
        if size == 0:
            return b"".join(pieces), chunk.end()
        pieces.append(data[chunk.end() : chunk.end() + size])
        line_end = _LINE_END.match(data, chunk.end() + size)
        if line_end is None:
            break
        offset = line_end.end()
    return b"".join(pieces), 0


def write(items: Iterable[ExportItem]) -> Iterator[bytes]:
    for place, item in enumerate(items):
        request = item.arrival.request
        body = request.body
        if _is_chunked(request.headers):  # The log holds the chunks joined.
            body = (b"%x\r\n%s\r\n" % (len(body), body) if body else b"") + b"0\r\n\r\n"
        elif len(body) != (declared_length(request.headers) or 0):
            request = request.with_header(b"Content-Length", b"%d" % len(body))
        yield b"\r\n" * bool(place) + request.head()
        yield body
