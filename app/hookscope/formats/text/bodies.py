"""Finds whatever may be a body in a stretch of text: JSON, printed objects, forms, XML, base64 and bytes."""

import base64
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from itertools import count

from msgspec import Struct
from msgspec.structs import replace

from hookscope.formats.text import php_dump
from hookscope.formats.text.flaws import is_valid_json
from hookscope.formats.text.literals import STRING, unescaped
from hookscope.model.restoration import Reading, Restoration
from hookscope.model.wire import wire_bytes

_MAX_TRIED = 100
_NEAR_THE_END = 4000
_MAX_UNCLOSED = 4
_BEFORE_LABEL = 60
_ENVELOPE_REACH = 2000
_START = re.compile(
    r"""(?!\B\w)(?:  # Nothing starts inside a word, and saying so first is quicker.
    (?P<bytes><Buffer(?:[ ][0-9a-f]{2})++|\[\s*+(?:123|60)(?:[,\s]++-?[0-9]{1,3}){8,}+\s*+\])
    | (?P<brackets>\{(?=\s*+[\\`^"'\w$:])(?!\s*+"type":\s?"Buffer")
        (?![a-z]++(?::[a-z]++)?\})  # One word is a placeholder, or a wiki's markup.
        |\[(?=\s*+\{))
    | (?P<xml><\?xml\s|<(?P<tag>[A-Za-z][\w:.-]{0,80}+)(?=[\s>])(?!>\s*+\{))
    | (?<![\w+/%.?&-])(?:
        (?P<php>PHP_DUMP)
        | (?P<form>(?:[\w.%\[\]-]{1,200}+=(?:%7B|[^\s&"'=]{0,2000}+&[\w.%\[\]-]++=))[^\s"']*+)
        | (?P<base64>(?:eyJ|ewo|ew0|W3s|PD94|H4sI)(?:[A-Za-z0-9+/]|\\/){16,}+
            (?:\n[A-Za-z0-9+/]{4,}+(?=[=\n"]|\Z))*+=*+)
        | (?<=["'])(?P<other_base64>[A-Za-z0-9+/]{40,}+=*+)(?=["'])
    ))""".replace("PHP_DUMP", php_dump.START.replace(" ", r"\ ").replace("#", r"\#")),
    re.VERBOSE,
)
_LABEL = (
    r"body|payload|content|data(?:-raw|-binary)?|raw|json(?<!/json)|cuerpo|contenido"
    r"|-d(?<!\w-d)|string(?:ify)?"
)
_LABELLED = re.compile(rf"""(?:{_LABEL})(?: ?\w++)?(?:[^\w{{}},]|\bb(?=["'])){{0,40}}+\Z""").search
_LABELLED_LINE = re.compile(
    r"(?im)^[ \t]*+(?:raw |request )?(?:body|payload|cuerpo)[ \t]*+[:=]\s*+(\S[^\n]*+)"
)
_MEMBER = re.compile(
    r"""(?:["'\]]\s*+(?::|=>)|\n[ \t]++[a-z]\w*+:(?= )|[{,]\s*+\w++:|stringify\(|json=)\s*+\Z"""
).search
_WRAPS_A_BODY = re.compile(
    r"""["'](?:(raw_?[bB]ody|raw|[bB]ody)|payload|content|text)["']\s*+:\s*+["']?[{<]|\{\\"\w"""
    r"""|(raw_?[bB]ody):\s*+["'`][{<]"""
)
_SAYS_BASE64 = re.compile(r"""(?i)base_?64(?!\w*+\W{1,6}false)|\bb64|["']messageId["']""").search
_BASE64_FLAG = re.compile(r"(?i)base_?64_?encoded\W{1,6}true").search
# A queue's message, such as Pub/Sub's, has its bytes as base64 in "data", beside its "attributes".
_BASE64_DATA = re.compile(r"""\bdata["']?\s*+:\s*+["'][A-Za-z0-9+/\\]{16}""").search
_ATTRIBUTES = re.compile(r"""\battributes["']?\s*+:\s*+\{""").search
_STRING = re.compile(STRING + r"|`[^`]*+`", re.DOTALL)
_MARK = r"([{}\[\]]|\n\n|\Z)"
_UP_TO_A_BRACKET_OUTSIDE_STRINGS = re.compile(
    rf"""(?:[^{{}}\[\]\n"'\\]++|\\.?|{STRING}|["']|\n(?!\n))*+{_MARK}""", re.DOTALL
)
_UP_TO_ANY_BRACKET = re.compile(rf"(?:[^{{}}\[\]\n]++|\n(?!\n))*+{_MARK}")
_PYTHON_CONSTANT = re.compile(r'": (?:True|False|None)\b')
_parse_at = json.JSONDecoder().raw_decode


class FoundBody(Struct, frozen=True):
    """A stretch of text that may be a request's body."""

    start: int
    end: int
    readings: list[Reading]
    labelled: bool
    """A word such as "body" precedes it."""
    whole: bool = True
    """False for one that breaks off, lies inside another, or only wraps the real one."""


class BodyFinder:
    """Finds the possible bodies in a stretch of text that holds no signature header."""

    def __init__(self, text: str, straight: str, start: int, end: int, *, from_a_viewer: bool) -> None:
        """`straight` is the whole text with plain quotes, and the stretch lies between the two offsets.

        Unless it ends the text, a signature header follows it.
        """
        self._text, self._straight, self._offset = text[start:end], straight[start:end], start
        self._whole_text, self._from_a_viewer = straight, from_a_viewer
        self._last, self._unclosed = end == len(straight), 0

    @cached_property
    def _says_base64(self) -> bool:
        """The text says so, or the envelope does, whose fields may lie on either side of the signature."""
        end = self._offset + len(self._straight)
        around = self._whole_text[max(0, self._offset - _ENVELOPE_REACH) : end + _ENVELOPE_REACH]
        is_a_message = _BASE64_DATA(self._straight) and _ATTRIBUTES(around)
        return bool(_SAYS_BASE64(self._straight) or _BASE64_FLAG(around) or is_a_message)

    def find(self, start: int, until: int) -> list[FoundBody]:
        """Returns the bodies that start between two offsets of the stretch."""
        found: list[FoundBody] = []
        outer_end, tried = 0, count(1)
        while (opening := _START.search(self._straight, start)) and opening.start() < until:
            start = opening.end()
            if (number := next(tried)) == _MAX_TRIED:  # Skip the middle, which is near neither signature.
                start = max(start, len(self._straight) - _NEAR_THE_END)
            elif number > 2 * _MAX_TRIED:
                break
            if body := self._body_at(opening):
                wrapper = _WRAPS_A_BODY.search(self._straight, body.start, body.end)
                whole = body.whole and not (wrapper and (wrapper[1] or wrapper[2]))
                found.append(replace(body, whole=whole and body.start >= outer_end))
                if found[-1].whole:
                    outer_end = body.end
                if body.whole and (not wrapper or len(found) > _MAX_UNCLOSED):
                    start = max(start, body.end)
        if not found and (line := _LABELLED_LINE.search(self._straight)):
            found.append(self._found(*line.span(1), [self._reading(self._text[slice(*line.span(1))])]))
        return [replace(each, start=each.start + self._offset, end=each.end + self._offset) for each in found]

    def _body_at(self, opening: re.Match[str]) -> FoundBody | None:
        start, end = opening.span()
        if opening["brackets"] or opening["xml"]:
            return self._in_a_string(start) or (self._xml if opening["xml"] else self._in_brackets)(opening)
        if opening["php"]:
            texts, end = php_dump.read_dump(self._text, start)
            readings = [self._reading(each, Restoration.REFORMATTED, parsed=True) for each in texts]
        elif opening["bytes"]:
            readings = [Reading(_listed_bytes(opening[0]), (Restoration.BYTE_LIST,))]
        elif opening["form"]:
            readings = list(self._as_string(self._text[start:end]))
        elif opening["other_base64"] and not (self._says_base64 and self._found(start, end, []).labelled):
            return None
        else:
            readings = list(self._as_base64(opening[0]))
        return self._found(start, end, readings) if readings else None

    def _in_a_string(self, start: int) -> FoundBody | None:
        """Reads a body that fills a string, unless quotes that were not escaped cut that string short."""
        if not (start and (string := _STRING.match(self._straight, start - 1))):
            return None
        readings = list(self._as_string(self._text[start : string.end() - 1]))
        sound = [each for each in readings if is_valid_json(each.body) or each.body.rstrip().endswith(b">")]
        return self._found(start, string.end() - 1, sound) if sound else None

    def _in_brackets(self, opening: re.Match[str]) -> FoundBody | None:
        start = opening.start()
        before = self._straight[max(0, start - _BEFORE_LABEL) : start]
        quoted = before.endswith(("'", '"', "`"))
        try:
            end = _parse_at(self._text, start)[1]
        except (ValueError, RecursionError) as error:
            if not self._last and getattr(error, "pos", 0) >= len(self._text) - len('"HTTP_'):
                return None  # It is sound up to the signature, so it is an envelope around that.
        else:
            parsed = not quoted and (self._from_a_viewer or bool(_MEMBER(before)))
            return self._found(start, end, [self._reading(self._text[start:end], parsed=parsed)])
        line_end = self._straight.find("\n", start) % (len(self._straight) + 1)
        limit = len(self._straight) if self._unclosed < _MAX_UNCLOSED else min(line_end, start + 2000)
        patterns = (_UP_TO_A_BRACKET_OUTSIDE_STRINGS, _UP_TO_ANY_BRACKET)
        scans = [_bracket_end(pattern, self._straight, start, limit) for pattern in patterns]
        if ends := list(dict.fromkeys(end for end, closed in scans if closed)):
            printed = not quoted and not re.match(r'[\[{\s]++\\*+"[^"]*+"\s*+:', self._straight[start:][:200])
            printed = printed or bool(_PYTHON_CONSTANT.search(self._straight, start, ends[0]))
            parsed = printed or (not quoted and (self._from_a_viewer or bool(_MEMBER(before))))
            readings = [self._reading(self._text[start:end], parsed=parsed) for end in ends]
            return self._found(start, ends[0], readings)
        self._unclosed += 1
        end = scans[1][0]
        cut = self._text[start:end].rstrip().removesuffix(before[-1:] if quoted else "")
        return replace(self._found(start, end, [self._reading(cut)]), whole=False)

    def _xml(self, opening: re.Match[str]) -> FoundBody | None:
        start = opening.start()
        root = re.compile(r"<([A-Za-z][\w:.-]*+)").search(self._straight, start, start + 500)
        if not root or self._unclosed >= _MAX_UNCLOSED:
            return None
        if (closing := self._straight.find(f"</{root[1]}>", start)) < 0:
            self._unclosed += 1
            return None
        end = closing + len(root[1]) + 3
        return self._found(start, end, [self._reading(self._text[start:end])])

    def _as_string(self, inside: str) -> Iterator[Reading]:
        yield self._reading(inside)
        if (plain := unescaped(inside)) != inside:
            yield self._reading(plain, Restoration.STRING_ESCAPES)

    def _as_base64(self, text: str) -> Iterator[Reading]:
        """Decodes it only where the text says so. Otherwise it may be what the customer's handler got."""
        if self._says_base64:
            with suppress(ValueError):
                yield Reading(base64.b64decode(text + "=="), (Restoration.BASE64,))
        yield Reading(text.encode())

    def _reading(self, text: str, *restored: Restoration, parsed: bool = False) -> Reading:
        try:
            return Reading(wire_bytes(text), restored, parsed, loose=True)
        except UnicodeEncodeError:
            return Reading(text.encode("utf-8", "backslashreplace"), restored, parsed, loose=True)

    def _found(self, start: int, end: int, readings: list[Reading]) -> FoundBody:
        before = self._straight[max(0, start - _BEFORE_LABEL) : start]
        return FoundBody(start, end, readings, bool(_LABELLED(before.lower())))


def _bracket_end(pattern: re.Pattern[str], text: str, start: int, limit: int) -> tuple[int, bool]:
    """Returns where the bracket at `start` closes, or else where its text breaks off, and which it is."""
    depth = 0
    for stretch in pattern.finditer(text, start, limit):
        if (mark := stretch[1]) in ("\n\n", ""):
            return stretch.start(1), False
        depth += 1 if mark in "{[" else -1
        if depth == 0:
            return stretch.end(), True
    return limit, False


def _listed_bytes(text: str) -> bytes:
    if text.startswith("<"):
        return bytes.fromhex(text.removeprefix("<Buffer"))
    return bytes(int(number) % 256 for number in re.findall(r"-?[0-9]++", text))
