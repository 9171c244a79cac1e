"""curl commands for any POSIX shell. They send the very bytes that came, and run nothing else."""

import re
from collections.abc import Iterable, Iterator

from hookscope.formats.export_item import ExportItem
from hookscope.model.message import without_headers
from hookscope.model.wire import wire_text
from hookscope.text import visible

# Linux allows one argument 128 KiB, and Windows a whole command 32 KiB. The shell's printf has no limit.
_MAX_ARGUMENT = 16 << 10
_FRAMING_HEADERS = {b"content-length", b"transfer-encoding"}
_ADDED_BY_CURL = (b"Accept", b"Content-Type", b"User-Agent")
_PLAIN_TARGET = re.compile(rb"/[!-\"$-~]*")
_NEEDS_NO_QUOTES = re.compile(rb"[A-Za-z]+")
_FOR_PRINTF = re.compile(rb"[^ -~]|['\\%!]|\A-")
_ESCAPES = {bytes([byte]): b"\\%03o" % byte for byte in range(256)} | {
    b"\n": rb"\n",
    b"\r": rb"\r",
    b"\t": rb"\t",
    b"\\": rb"\\",
    b"%": b"%%",
}


def write(items: Iterable[ExportItem]) -> Iterator[bytes]:
    for place, item in enumerate(items):
        body, lines = item.arrival.request.body, list(_lines(item))
        if place:
            yield b"\n"
        if body and len(body) <= _MAX_ARGUMENT and _is_plain(body):
            lines.append(b"--data-raw " + _quoted(body))
        elif body:
            yield _printf(body) + b" | "
            lines.append(b"--data-binary @-")
        yield b" \\\n  ".join(lines) + b"\n"


def _lines(item: ExportItem) -> Iterator[bytes]:
    request, origin = item.arrival.request, item.origin
    target, method = request.target, request.method.encode()
    verb = b"--head" if method == b"HEAD" and not request.body else b"-X " + _quoted(method)
    if _PLAIN_TARGET.fullmatch(target):
        as_it_is = b" --globoff" * bool(re.search(rb"[][{}]", target)) + b" --path-as-is" * (b"/." in target)
        yield b"curl %s%s %s" % (verb, as_it_is, _quoted(origin + target))
    else:
        yield b"curl %s %s --request-target %s" % (verb, _quoted(origin), _quoted(target))
    for name, value in without_headers(request.headers, _FRAMING_HEADERS):
        if name.lower() != b"host" or not origin.endswith(b"//" + value):
            yield b"-H " + _quoted(b"%s: %s" % (name, value) if value.strip() else name + b";")
    absent = [name for name in _ADDED_BY_CURL if request.header(name.lower()) is None]
    if absent:
        yield b" ".join(b"-H '%s:'" % name for name in absent)


def _is_plain(data: bytes) -> bool:
    """Returns whether the bytes look on a screen as the shell reads them, and survive being pasted."""
    text = wire_text(data)
    return "\t" not in text and visible(text, keep_lines=True) == text


def _quoted(word: bytes) -> bytes:
    if _NEEDS_NO_QUOTES.fullmatch(word):
        return word
    return b"'%s'" % word.replace(b"'", b"'\\''") if _is_plain(word) else b'"$(%s)"' % _printf(word)


def _printf(data: bytes) -> bytes:
    return b"printf '%s'" % _FOR_PRINTF.sub(lambda match: _ESCAPES[match[0]], data)
