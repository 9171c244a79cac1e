"""Parses a request's line and headers: leniently, except for what decides where its body ends.

HTTP libraries refuse a space or raw UTF-8 in the target, and LF line ends, even in their lenient modes.
An inspector must show such requests.
"""

import re
from functools import lru_cache

from msgspec import Struct

from hookscope.model.framing import Defect, Oddity
from hookscope.model.message import Headers
from hookscope.model.request import Request
from hookscope.receiver.limits import Limits

HEAD_END = re.compile(rb"\n\r?\n")

_TOKEN = rb"[-!#$%&'*+.^_`|~0-9A-Za-z]"
_METHOD_SO_FAR = re.compile(_TOKEN + rb"{1,32}(?: |\Z)")
_REQUEST_LINE = re.compile(rb"(%s{1,32}) +([^\0\r\n ][^\0\r\n]*) HTTP/1\.([0-9])" % _TOKEN)
_ANY_HEADER = re.compile(rb"^([^\0\r\n:]+):[ \t]*([^\0\r\n]*)", re.MULTILINE)
_TLS_HANDSHAKE = b"\x16\x03"
_MAX_LENGTH_DIGITS = 18

_LENGTH, _ENCODING = b"content-length", b"transfer-encoding"
_DECISIVE = frozenset({_LENGTH, _ENCODING, b"connection", b"expect"})
_NOT_IN_NAMES = re.compile(rb"[^!-~]")


class NotHttp(Exception):
    """The bytes cannot be read as a request, so nothing after them on the connection can be either."""

    def __init__(self, defect: Defect) -> None:
        self.defect = defect


class Head(Struct, frozen=True, gc=False):
    """A request without its body, and how to read that."""

    method: str
    target: bytes
    headers: Headers
    length: int | None
    """None for a chunked body."""
    keep_alive: bool
    expects_continue: bool
    oddities: int


def parse_head(raw: bytes, limits: Limits) -> Head:
    """Parses a whole head, with the empty line that ends it. Raises `NotHttp`."""
    first, *lines, _empty = raw.splitlines()
    start = parse_request_line(first)
    line_ends, oddities = raw.count(b"\r\n"), 0
    if b"\0" in raw or raw.count(b"\r") != line_ends:
        raise NotHttp(Defect.HEADER)
    if line_ends != len(lines) + 2:
        oddities |= Oddity.LF_LINE_ENDS
    if len(lines) > limits.headers:
        raise NotHttp(Defect.MANY_HEADERS)
    if len(raw) > limits.header_size and max(map(len, [first, *lines])) > limits.header_size:
        raise NotHttp(Defect.LONG_LINE)

    headers: list[tuple[bytes, bytes]] = []
    decisive: list[tuple[bytes, bytes]] = []
    for line in lines:
        name, colon, value = line.partition(b":")
        known, plain = _classify(name)
        if not (plain and colon):
            oddities |= _add_irregular(headers, line)
            continue
        headers.append((name, value.strip(b" \t")))
        if known:
            decisive.append((known, value))

    length, keep_alive, expects_continue = _framing(tuple(decisive), start[3] != b"0")
    # A proxy in front may have read an irregular request otherwise, so nothing may follow one.
    keep_alive = keep_alive and not oddities
    return Head(start[1].decode(), start[2], tuple(headers), length, keep_alive, expects_continue, +oddities)


def parse_request_line(line: bytes) -> re.Match[bytes]:
    """Returns a match of the method, the target and the minor version. Raises `NotHttp`."""
    if match := _REQUEST_LINE.fullmatch(line):
        return match
    if line.startswith(_TLS_HANDSHAKE):
        raise NotHttp(Defect.TLS)
    raise NotHttp(Defect.HTTP2 if line == b"PRI * HTTP/2.0" else Defect.REQUEST_LINE)


def check_start(raw: bytes) -> None:
    """Raises `NotHttp` if no request starts with these bytes, so that their sender is not kept waiting."""
    line, ended, _rest = raw.partition(b"\n")
    if raw != _TLS_HANDSHAKE[:1] and (ended or not _METHOD_SO_FAR.match(line)):
        parse_request_line(line.removesuffix(b"\r"))


def salvage(raw: bytes) -> Request:
    """Returns the bytes as the body of a request, with whatever line and headers can be made out in them."""
    first, _end, rest = HEAD_END.split(raw, 1)[0].partition(b"\n")
    if start := _REQUEST_LINE.fullmatch(first.removesuffix(b"\r")):
        return Request(start[1].decode(), start[2], tuple(_ANY_HEADER.findall(rest)), raw)
    return Request("-", b"-", (), raw)


@lru_cache(256)
def _classify(name: bytes) -> tuple[bytes | None, bool]:
    """Returns the decisive header that a name is or resembles, and whether it can be taken as it stands."""
    bare = _NOT_IN_NAMES.sub(b"", name).lower()
    known = bare if bare in _DECISIVE else None
    return known, bool(name) and name == name.strip(b" \t") and (not known or len(bare) == len(name))


def _add_irregular(headers: list[tuple[bytes, bytes]], line: bytes) -> Oddity:
    """Adds a folded line, or a header with space before its colon. Neither may bear on the body's length."""
    if line.startswith((b" ", b"\t")) and headers:
        name, value = headers.pop()
        oddity, value = Oddity.FOLDED_HEADER, value + b" " + line.strip(b" \t")
    else:
        name, colon, value = line.partition(b":")
        oddity, name = Oddity.SPACE_BEFORE_COLON, name.rstrip(b" \t")
        if not (colon and _classify(name)[1]):
            raise NotHttp(Defect.HEADER)
    if {_classify(name)[0], _classify(line.partition(b":")[0])[0]} & {_LENGTH, _ENCODING}:
        raise NotHttp(Defect.HEADER)
    headers.append((name, value.strip(b" \t")))
    return oddity


@lru_cache(64)
def _framing(decisive: Headers, modern: bool) -> tuple[int | None, bool, bool]:
    """Returns the `length`, `keep_alive` and `expects_continue` that the decisive headers call for."""
    items: dict[bytes, list[bytes]] = {}
    for name, value in decisive:
        items.setdefault(name, []).extend([item.strip(b" \t") for item in value.lower().split(b",")])
    length, plainly_framed = _body_length(items.get(_LENGTH), items.get(_ENCODING))
    options = items.get(b"connection", ())
    wanted = b"close" not in options if modern else b"keep-alive" in options and length is not None
    return length, wanted and plainly_framed, modern and b"100-continue" in items.get(b"expect", ())


def _body_length(lengths: list[bytes] | None, encodings: list[bytes] | None) -> tuple[int | None, bool]:
    """Returns the body's length, None if it is chunked, and whether every server would agree on that."""
    if encodings and encodings[-1] == b"chunked" and encodings.count(b"chunked") == 1:
        if lengths:
            raise NotHttp(Defect.TWO_LENGTHS)
        return None, len(encodings) == 1
    if encodings and not (lengths and set(encodings) == {b"identity"}):
        raise NotHttp(Defect.TRANSFER_ENCODING)
    if not lengths:
        return 0, True
    digits, *others = {each.lstrip(b"0") for each in lengths}
    if not all(map(bytes.isdigit, lengths)) or len(digits) > _MAX_LENGTH_DIGITS:
        raise NotHttp(Defect.LENGTH)
    if others:
        raise NotHttp(Defect.TWO_LENGTHS)
    return int(digits or 0), len(lengths) == 1 and not encodings
