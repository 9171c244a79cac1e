"""Splits a command into the words that bash would give it. Nothing is run, and no file is read."""

import re
from typing import NamedTuple

from hookscope.formats.capture import BadFile
from hookscope.i18n import _

MAX_WORDS = 5000

# Pasting leaves spaces after a backslash, or loses it. A line that starts with an option can only go on.
_GAP = re.compile(rb"(?:[ \t\r]|\xc2\xa0|\\[ \t\r]*+\n\s*+|\n\s*+(?=--?[A-Za-z]))*+")
_END = re.compile(rb"[\n;&]|\|\||#[^\n]*+|\Z")
_PIPE = re.compile(rb"\|\s*")
_REDIRECTION = re.compile(rb"[0-9]?(?:>>?&?|<)")
_HERE_DOCUMENT = re.compile(rb"<<-?[ \t]*(['\"]?)(\w+)\1")
_PRINTF = rb"""\$\(printf\ (?P<printf>(?:'[^']*+'|"'")++)\)"""
_EXPANSION = rb"(?P<expansion>\$\((?:[^()]|\([^()]*+\))*+\)|\$\{\w+\}|\$\w+|`[^`\n]*+`)"
_PIECE = rb"""
    '(?P<single>[^']*+)' | %s | "%s" | "(?P<double>(?:[^"\\]++|\\.)*+)" | \\(?P<escaped>[^\r\n])
    | \\\r?\n(?=\S) | %s | (?P<plain>(?:[^\s'"\\;&|<>$`\xc2]|\xc2(?!\xa0)|(?<=\S)&(?=[\w%%]))++|\$(?!'))"""
_AS_BASH, _AS_WRITTEN = (
    re.compile(_PIECE % (dollar_quote, _PRINTF, _EXPANSION), re.VERBOSE | re.DOTALL)
    for dollar_quote in (
        rb"\$'(?P<dollar>(?:[^'\\]++|\\.)*+)'",
        rb"\$'(?P<dollar>.*?)'(?=[ \t]*+(?:[\\;]?\r?\n(?!\s*+[\"}\]])|\Z)|[ ]-)",
    )
)
_IN_DOUBLE_QUOTES = re.compile(rb'\\(?:([$`"\\])|\n)|(\$[\w({]|`)')
_ESCAPE = (
    rb"\\(?:(?P<octal>[0-7]{1,3})|x(?P<hex>[0-9a-fA-F]{1,2})"
    rb"|(?P<point>u[0-9a-fA-F]{1,4}|U[0-9a-fA-F]{1,8})|(?P<letter>[abeEfnrtv\\'\"?]))"
)
_IN_DOLLAR_QUOTES = re.compile(_ESCAPE)
_IN_PRINTF = re.compile(_ESCAPE + rb"|%(?P<percent>%)")
_CONTROL_ESCAPE = re.compile(rb"\\x(?P<hex>[01][0-9a-f])")
_LETTERS = dict(zip(b"abeEfnrtv", b"\a\b\x1b\x1b\f\n\r\t\v", strict=True))


class Word(NamedTuple):
    """One word of a shell command, with its quoting undone."""

    text: bytes
    expands: bool = False
    """It holds a variable or a command, which is left as it was written."""


class Command(NamedTuple):
    """A shell command's words, its standard input, and the offset at which it ends."""

    words: list[Word]
    stdin: Word | None
    end: int


def read_command(data: bytes, offset: int, limit: int, *, as_written: bool = False) -> Command:
    """The command at `offset`, or the one that it pipes a `printf` or `echo` into.

    `as_written` takes $'…' and $(printf '…') for what webhook.site and mitmproxy mean by them: these put a
    body there without escaping its quotes, backslashes and percent signs.
    """
    words: list[Word] = []
    stdin, heredoc = None, None
    for _count in range(MAX_WORDS):
        offset = _skip(_GAP, data, offset, limit)
        if end := _END.match(data, offset, limit):
            return (
                _with_heredoc(words, heredoc, data, end.end())
                if heredoc
                else Command(words, stdin, end.end())
            )
        if data.startswith(b"|", offset):
            if not words or words[0].text not in (b"printf", b"echo"):
                return Command(words, stdin, offset + 1)
            stdin, words, offset = _output_of(words), [], _skip(_PIPE, data, offset, limit)
        elif data.startswith(b"<<<", offset):
            word, offset = _read_word(data, _skip(_GAP, data, offset + 3, limit), limit, as_written)
            stdin = Word(word.text + b"\n", word.expands)
        elif opening := _HERE_DOCUMENT.match(data, offset, limit):
            heredoc, offset = opening, opening.end()
        elif redirection := _REDIRECTION.match(data, offset, limit):
            offset = _read_word(data, _skip(_GAP, data, redirection.end(), limit), limit, as_written)[1]
        else:
            word, offset = _read_word(data, offset, limit, as_written)
            words.append(word)
    raise BadFile(_("The command has more than {count} words.").format(count=MAX_WORDS))


def _skip(pattern: re.Pattern[bytes], data: bytes, offset: int, limit: int) -> int:
    match = pattern.match(data, offset, limit)
    return match.end() if match else offset


def _read_word(data: bytes, start: int, limit: int, as_written: bool) -> tuple[Word, int]:
    text, expands, offset = bytearray(), False, start
    while piece := (_AS_WRITTEN if as_written else _AS_BASH).match(data, offset, limit):
        kind, offset = piece.lastgroup, piece.end()
        inside = piece[kind] if kind else b""
        if kind == "dollar" and not as_written:
            inside = _IN_DOLLAR_QUOTES.sub(_unescape, inside)
        elif kind == "printf":
            inside = inside[1:-1].replace(b"'\"'\"'", b"'")
            inside = (_CONTROL_ESCAPE if as_written else _IN_PRINTF).sub(_unescape, inside)
            inside = inside if as_written else inside.rstrip(b"\n")
        elif kind == "double":
            expands = expands or any(match[2] for match in _IN_DOUBLE_QUOTES.finditer(inside))
            inside = _IN_DOUBLE_QUOTES.sub(rb"\1\2", inside)
        text += inside
        expands = expands or kind == "expansion"
    if offset == start or data.startswith((b"'", b'"', b"$'", b"`"), offset, limit):
        raise BadFile(_("A quote is never closed, or the command is cut short."))
    return Word(bytes(text), expands), offset


def _with_heredoc(words: list[Word], opening: re.Match[bytes], data: bytes, offset: int) -> Command:
    closing = re.compile(rb"^\t*%s\r?$" % opening[2], re.MULTILINE).search(data, offset)
    if closing is None:
        raise BadFile(_("No line ends the text that starts at <<{word}.").format(word=opening[2].decode()))
    text = data[offset : closing.start()]
    return Command(words, Word(text, not opening[1] and bool(re.search(rb"[$`\\]", text))), closing.end())


def _output_of(words: list[Word]) -> Word | None:
    expands = any(word.expands for word in words)
    match [word.text for word in words]:
        case [b"printf", b"%s", text] | [b"echo", b"-n", text]:
            return Word(text, expands)
        case [b"printf", text]:
            return Word(_IN_PRINTF.sub(_unescape, text), expands)
        case [b"echo", text]:
            return Word(text + b"\n", expands)
    return None


def _unescape(escape: re.Match[bytes]) -> bytes:
    kind = escape.lastgroup or ""
    code = escape[kind]
    if kind in ("octal", "hex"):
        return bytes([int(code, 8 if kind == "octal" else 16) & 0xFF])
    if kind == "point":
        point = int(code[1:], 16)
        return chr(point).encode("utf-8", "surrogatepass") if point <= 0x10FFFF else escape[0]
    return bytes([_LETTERS.get(code[0], code[0])])
