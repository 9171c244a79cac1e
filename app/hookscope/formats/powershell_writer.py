"""Invoke-WebRequest commands for PowerShell 5.1 and 7. They send the body that came, and run nothing else.

Every value is one single-quoted line of ASCII. PowerShell takes a curly quote for a straight one, and 5.1
reads a script in the system's code page, where a byte of almost any UTF-8 character can be such a quote.
"""

import base64
import re
from collections.abc import Iterable, Iterator
from urllib.parse import quote_from_bytes

from hookscope.formats.capture import TOKEN, split_url
from hookscope.formats.export_item import ExportItem
from hookscope.model.message import without_headers

OWN_PARAMETERS = {b"content-type": b"ContentType", b"user-agent": b"UserAgent"}
"""The headers that Invoke-WebRequest takes as parameters."""
NOT_SENT = b"# PowerShell cannot send this: "

_METHODS = {b"DELETE", b"GET", b"HEAD", b"MERGE", b"OPTIONS", b"PATCH", b"POST", b"PUT", b"TRACE"}
_FRAMING_HEADERS = {b"content-length", b"transfer-encoding"}
_RESTRICTED_HEADERS = {b"connection", b"expect", b"proxy-connection", b"range"}  # .NET Framework sets these.
_SENDABLE_HEADER = re.compile(TOKEN + rb"\n[\t -~]*")
_NOT_IN_A_URI = re.compile(rb"[^!-~]|[#\\]")
_PRINTABLE = re.compile("[ -~]*")
_TO_ESCAPE = re.compile(r"[^ -~]|\\")
_ESCAPES = {"\n": r"\n", "\r": r"\r", "\t": r"\t", "\\": r"\\"}
_INVOKE = b"""\
if ($PSVersionTable.PSVersion.Major -ge 7) { $delivery.SkipHeaderValidation = $true }
Invoke-WebRequest @delivery -UseBasicParsing -MaximumRedirection 0
"""


def write(items: Iterable[ExportItem]) -> Iterator[bytes]:
    for place, item in enumerate(items):
        yield b"\n$delivery = @{\n" if place else b"$delivery = @{\n"
        yield from (b"  %s\n" % line for line in _parameters(item))
        yield b"}\n" + _INVOKE


def _parameters(item: ExportItem) -> Iterator[bytes]:
    request = item.arrival.request
    method, target = request.method.encode(), split_url(request.target)[1]
    target = _NOT_IN_A_URI.sub(lambda match: quote_from_bytes(match[0]).encode(), target)
    yield b"Uri = " + _latin1(item.origin + (target if target.startswith(b"/") else b"/"))
    yield b"%s = %s" % (b"Method" if method in _METHODS else b"CustomMethod", _latin1(method))
    entries = []
    for name, value in _headers(item):
        entry = b"%s = %s" % (_latin1(name), _latin1(value))
        if name.lower() in _RESTRICTED_HEADERS or not _SENDABLE_HEADER.fullmatch(name + b"\n" + value):
            entries.append(NOT_SENT + entry)
        elif parameter := OWN_PARAMETERS.get(name.lower()):
            yield b"%s = %s" % (parameter, _latin1(value))
        else:
            entries.append(entry)
    if entries:
        yield from (b"Headers = [ordered]@{", *(b"  " + entry for entry in entries), b"}")
    if request.body:
        yield b"Body = " + _byte_array(request.body)


def _headers(item: ExportItem) -> Iterable[tuple[bytes, bytes]]:
    """Returns the headers with the values of a repeated one joined, since a table takes each name once."""
    joined: dict[bytes, tuple[bytes, bytes]] = {}
    for name, value in without_headers(item.arrival.request.headers, _FRAMING_HEADERS):
        if first := joined.get(name.lower()):
            joined[name.lower()] = first[0], first[1] + b", " + value
        elif name.lower() != b"host" or not item.origin.endswith(b"//" + value):
            joined[name.lower()] = name, value
    return joined.values()


def _byte_array(body: bytes) -> bytes:
    """Returns an expression for the bytes. PowerShell would encode a string in a charset of its choice."""
    try:
        return b"[Text.Encoding]::UTF8.GetBytes(%s)" % _string(body.decode())
    except UnicodeDecodeError:
        return b"[Convert]::FromBase64String('%s')" % base64.b64encode(body)


def _latin1(data: bytes) -> bytes:
    return _string(data.decode("latin-1"))


def _string(text: str) -> bytes:
    text = text.replace("'", "''")
    if _PRINTABLE.fullmatch(text):
        return b"'%s'" % text.encode()
    return b"[regex]::Unescape('%s')" % _TO_ESCAPE.sub(_escape, text).encode()


def _escape(match: re.Match[str]) -> str:
    return _ESCAPES.get(match[0]) or r"\u" + match[0].encode("utf-16-be").hex(" ", 2).replace(" ", r"\u")
