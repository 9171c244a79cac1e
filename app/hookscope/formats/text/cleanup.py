"""Undoes what happened to a text as a whole: prefixes on its lines, mail and HTML encoding, and nesting."""

import html
import quopri
import re
from collections.abc import Iterator
from itertools import takewhile
from typing import NamedTuple

from hookscope.formats.text import typography
from hookscope.formats.text.known_headers import KnownHeaders, Mention, search_form
from hookscope.formats.text.literals import unescaped
from hookscope.model.restoration import Restoration
from hookscope.model.wire import wire_bytes, wire_text

_MAX_DECODED = 1 << 20
_MAX_NESTING = 3
_MAX_PREFIX = 300
_MAIL_QUOTING = re.compile(r"^ ?(?:> ?)++", re.MULTILINE)
_QUOTED_PRINTABLE = re.compile(r"=(?:3D|C3=|\n(?<=[^=\n]{70}=\n))")
_TERMINAL_COLOUR = re.compile(r"\x1b\[[0-9;]*+m")
# A time, a service's name before a bar, or a speaker's name in brackets.
_IS_A_PREFIX = re.compile(r"0|.\||\A[<\[(][\w .-]++[>\])]:?\Z").search
_HTML_BREAK = re.compile(r"(?:<br ?/?>|</(?:p|div|tr|li)>)\n?")
_HTML_TAG = re.compile(r"</?(?:p|div|span|pre|code|a|b|strong|font|table|tbody|t[rdh]|[uo]l|li)\b[^<>]*+>")
_ESCAPED_AFTER_NAME = re.compile(r"""\\++(?:["']|u0022|x22)|:[^\n"'\\]{1,400}+\\++[rn]""")
_STRING_ON_A_LINE = re.compile(r""""(?:[^"\\]++|\\.)*+"|(?:(?<!\w)|(?<=\bb))'(?:[^'\\]++|\\.)*+\'""")
_VALUE_THEN_NAME = re.compile(
    r"""\{(\s*+)(["']?values?["']?\s*+:\s*+\[?\s*+(?:"(?:[^"\\\n]++|\\.)*+"|'[^'\n]*+')(?:\s*+\])?)"""
    r"""(\s*+,\s*+)(["']?(?:name|key)["']?\s*+:\s*+["'][\w-]++["'])(\s*+)\}""",
    re.IGNORECASE,
)
_LIST_OF_RECORDS = re.compile(rf"{_VALUE_THEN_NAME.pattern}(?:\s*+,?\s*+{_VALUE_THEN_NAME.pattern})*+", re.I)


class CleanedText(NamedTuple):
    """A version of the pasted text, and what was undone to get it."""

    text: str
    restored: tuple[Restoration, ...] = ()

    def after(self, restoration: Restoration, text: str) -> "CleanedText":
        return self if text == self.text else CleanedText(text, (*self.restored, restoration))


def cleaned_versions(text: str, known: KnownHeaders) -> Iterator[CleanedText]:
    """Yields the text without line prefixes, and then with each encoding undone that it shows signs of.

    A body may hold such signs of its own, so no version takes the place of an earlier one.
    """
    versions = [CleanedText(text.replace("\r\n", "\n"))]
    if len(text) <= _MAX_DECODED:
        versions.append(decoded := _decoded(versions[0]))
        versions.append(decoded.after(Restoration.WRAPPING, _unwrapped(_MAIL_QUOTING.sub("", decoded.text))))
    for version in dict.fromkeys(versions):
        found = _signatures_in(version.text, known)
        for _level in range(_MAX_NESTING):
            if (inner := _unnested(version.text, found)) == version.text:
                break
            version, found = version.after(Restoration.STRING_ESCAPES, inner), _signatures_in(inner, known)
        if (turned := _with_names_first(version.text, known)) != version.text:
            version, found = version._replace(text=turned), _signatures_in(turned, known)
        yield version.after(Restoration.LINE_PREFIXES, _without_prefixes(version.text, found))


def line_around(text: str, offset: int) -> tuple[int, int]:
    """Returns where the line that holds an offset starts and ends."""
    end = text.find("\n", offset)
    return text.rfind("\n", 0, offset) + 1, len(text) if end < 0 else end


def _signatures_in(text: str, known: KnownHeaders) -> list[Mention]:
    plain = typography.straightened(text)
    return known.signature_mentions(plain, search_form(plain))


def _decoded(version: CleanedText) -> CleanedText:
    if _QUOTED_PRINTABLE.search(version.text):
        data = quopri.decodestring(wire_bytes(version.text))
        version = version.after(Restoration.QUOTED_PRINTABLE, wire_text(data))
    if typography.HTML_MARKUP.search(text := version.text):
        text = _HTML_TAG.sub("", _HTML_BREAK.sub("\n", text).replace("</td>", "\t"))
        version = version.after(Restoration.HTML_ENTITIES, html.unescape(text))
    return version.after(
        Restoration.INVISIBLE_CHARACTERS,
        typography.without_invisibles(_TERMINAL_COLOUR.sub("", version.text)),
    )


def _unwrapped(text: str) -> str:
    """Joins the lines that a terminal or a mail program broke at a fixed width, even inside a word."""
    lines = text.split("\n")
    width = max(map(len, lines))
    full = [len(line) >= width - 2 for line in lines]
    if width < 40 or sum(full) < 2:
        return text
    return "".join(line + "\n" * (not is_full) for line, is_full in zip(lines, full, strict=True))


def _unnested(text: str, found: list[Mention]) -> str:
    """Unescapes each string that holds a request's headers, as a log does that wraps its messages in JSON."""
    pieces, done = [], 0
    for mention in found:
        doubled = text.startswith('""', mention.end) and text.endswith('""', 0, mention.start)
        if mention.start < done or not (doubled or _ESCAPED_AFTER_NAME.match(text, mention.end)):
            continue
        start, end = line_around(text, mention.start)
        start = max(start, done)
        inside = text[start:end]
        for string in () if doubled else _STRING_ON_A_LINE.finditer(text, start, end):
            if string.start() < mention.start < string.end():
                (start, end), inside = string.span(), string[0][1:-1]
                break
        plain = inside.replace('""', '"') if doubled else unescaped(inside)
        pieces += [text[done:start], f"\n{plain}\n" if "\n" in plain else plain]
        done = end
    return "".join([*pieces, text[done:]]).replace("\r\n", "\n") if pieces else text


def _with_names_first(text: str, known: KnownHeaders) -> str:
    """Puts each name before its value in a list of records that holds a signature, and so is no body."""

    def turned(records: re.Match[str]) -> str:
        signed = _signatures_in(records[0], known)
        return _VALUE_THEN_NAME.sub(r"{\1\4\3\2\5}", records[0]) if signed else records[0]

    return _LIST_OF_RECORDS.sub(turned, text)


def _without_prefixes(text: str, found: list[Mention]) -> str:
    """Removes the mail quoting, or the time and name, that starts a signature's line and those beside it."""
    for mention in found[:1] + found[-1:][: len(found) - 1]:
        start, end = line_around(text, mention.start)
        if _MAIL_QUOTING.match(text, start):
            return _MAIL_QUOTING.sub("", text)
        lead = _shape(re.split(r"""[{"']""", text[start : mention.start][:_MAX_PREFIX])[0])
        beside = (text[line_around(text, max(start - 1, 0))[0] : start], text[end + 1 : end + _MAX_PREFIX])
        shared = [_common_start(lead, _shape(line[:_MAX_PREFIX])) for line in beside]
        prefixes = [each[: max(each.rfind(" "), each.rfind("\t"), 0)].rstrip() for each in shared]
        if prefix := min((each for each in prefixes if _IS_A_PREFIX(each)), key=len, default=""):
            pattern = re.escape(prefix).replace("0", "[0-9]++")
            return re.sub(rf"(?m)^{pattern}[ \t]?", "", text)
    return text


def _common_start(one: str, other: str) -> str:
    same = takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))
    return "".join(pair[0] for pair in same)


def _shape(line: str) -> str:
    return re.sub(r"[0-9]++", "0", line)
