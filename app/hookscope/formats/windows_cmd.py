"""Splits a command for cmd.exe into words: first cmd's carets are undone, then the program's quotes."""

import re

from hookscope.formats.bash import Command, Word
from hookscope.formats.capture import BadFile
from hookscope.i18n import _

LOOKS_LIKE_CMD = re.compile(rb"""[^'\n]*?(?:\s\^"|\s\^[ \t]*+\r?\n|[{\[]""\w)""")

_LINE = re.compile(rb"(?:[^\n^]++|\^[ \t]*+\r?\n(?:\r?\n)?|\^.?)*+")
# A caret before a line break joins the lines, and keeps the next character even if that is a line break.
_CARET = rb"\^[ \t]*+\r?\n(?:\r?(?P<kept>\n))?|\^(?P<escaped>.)"
_EVERY_CARET = re.compile(_CARET)
_CARET_OUTSIDE_QUOTES = re.compile(_CARET + rb'|(?P<quoted>"[^"\n]*+")')
_PIECE = re.compile(rb'(?P<slashes>\\++)(?P<quote>"?)|"|[ \t\r]++|[^\\" \t\r]++')
_SEPARATORS = (b"&", b"&&", b"|", b"||", b">")


def end_of(data: bytes, offset: int) -> int:
    line = _LINE.match(data, offset)
    return line.end() if line else offset


def read_command(data: bytes, offset: int, *, as_written: bool) -> Command:
    """Splits the command at `offset` into words.

    `as_written` reads what a browser meant: it doubles every backslash, and cmd does not undo that.
    """
    line = data[offset : end_of(data, offset)]
    carets = _EVERY_CARET if as_written else _CARET_OUTSIDE_QUOTES
    words, end = _words(
        carets.sub(lambda match: match[match.lastgroup] if match.lastgroup else b"", line), as_written
    )
    if b"curl" in words[end:]:
        raise BadFile(_("Put each curl command on a line of its own."))
    return Command([Word(word) for word in words[:end]], None, offset + len(line))


def _words(line: bytes, as_written: bool) -> tuple[list[bytes], int]:
    """Returns the words, and how many of them precede the first separator that is not in quotes."""
    words: list[bytes] = []
    quoted: set[int] = set()
    word, in_quotes, just_closed = None, False, False
    for piece in _PIECE.finditer(line):
        text, slashes = piece[0], len(piece["slashes"] or b"")
        if not in_quotes and not text.strip(b" \t\r"):
            words += [] if word is None else [bytes(word)]
            word, just_closed = None, False
            continue
        word = bytearray() if word is None else word
        toggles = text.endswith(b'"') and slashes % 2 == 0
        if piece["quote"]:
            word += b"\\" * (slashes // 2) + b'"' * (slashes % 2)
        elif slashes:
            word += b"\\" * (slashes // 2 if as_written else slashes)
        elif not toggles or just_closed:  # Inside quotes, two quotes stand for one.
            word += text
        if toggles:
            quoted.add(len(words))
        just_closed = toggles and in_quotes
        in_quotes ^= toggles
    if in_quotes:
        raise BadFile(_("A quote is never closed, or the command is cut short."))
    words += [] if word is None else [bytes(word)]
    separators = (place for place, each in enumerate(words) if each in _SEPARATORS and place not in quoted)
    return words, next(separators, len(words))
