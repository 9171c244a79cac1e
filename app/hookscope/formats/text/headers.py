"""Reads headers in any syntax. The signature header shows how the text writes one, and the rest are alike."""

import re
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from hookscope.formats.text.known_headers import Mention

DIGEST = re.compile(r"(?=[A-Za-z+/_-]{0,40}+[0-9])[A-Za-z0-9+/_-]{20,}+")

_QUOTES = "\"'`"
_REACH = 4000
_MAX_GAP = 200
_MAX_LEAD = 120
_NAME = r"[A-Za-z][\w-]{0,80}+"
# What languages and tools print between a name and its value: punctuation, and words for types and sizes.
_SEPARATOR = re.compile(
    r"""(?:\s++|->|-(?=[ \t])|["'`:=\[\](){},|│*>→▶▼]|</?\w++>|[bu](?=["'])"""
    r"""|(?<=[(:])[0-9]{1,4}(?=\)| \[)|0(?=\]|\s*=>|:)"""
    r"|(?i:(?:string)?values?|array|string|list)(?![\w+/-])){1,40}+"
)
# In a sentence, a few words may lead from the name to a value such as "v1=…", as in "header was".
_IN_A_SENTENCE = re.compile(r"""(?:[ :]++[^\W\d_]++(?=[ :])){1,5}+[ :]++["'`]?(?=\w{1,8}+[=,]\S{20})""")
_LABELS = re.compile(
    r"(?i:(?:request|raw|query)?_?(?:headers?|body|payload|content|data|ur[il]|method|path)|msg|message|level|time|ts"
    r"|(?:webhook|signing|endpoint)?[_-]?secreto?(?:[_-]?key)?)"
).fullmatch
_CGI_PREFIX = re.compile(r"(?i:(?:.*__)?http_|headers?_++)")
_DEPTHS = {**dict.fromkeys("{[(", 1), **dict.fromkeys("}])", -1)}
_WHOLE_DIGEST_SIZES = {27, 32, 40, 43, 64, 86, 96, 128}
_WRAPPED_AFTER_COLON = re.compile(r":[ \t]*+\n[ \t]*+").fullmatch
_REST_OF_A_DIGEST = re.compile(r"\n[ \t]*+([A-Za-z0-9+/=,]++)(?=[ \t]*+(?:\n|\Z))")


class FoundHeader(Struct, frozen=True, order=True):
    """A header in a text, with the offsets of its name's start and its value's end."""

    start: int
    end: int
    name: str
    value: str


class HeaderSyntax(NamedTuple):
    """How a text writes its headers."""

    separator: str
    closer: str
    """The quote or bracket that ends a value, if there is one."""
    lead: str | None
    """Where each header has a line to itself and no closer, what precedes its name."""


def header_at(text: str, mention: Mention) -> tuple[FoundHeader, HeaderSyntax] | None:
    """Reads the value that follows a header's name, or returns None if nothing like a value does."""
    if not (separator := _IN_A_SENTENCE.match(text, mention.end) or _SEPARATOR.match(text, mention.end)):
        return None
    syntax = _syntax(text, mention, separator[0])
    if not (found := _value_pattern(syntax).match(text, separator.end())):
        return None
    value, end = found["value"], found.end("value")
    if not syntax.closer:
        if digests := list(DIGEST.finditer(value)):  # Whatever words follow the last are no part of it.
            last = digests[-1].end()
            value = value[:last] + re.split(r"""[\s"'`)\]<\\]""", value[last:])[0]
            end = found.start() + len(value)
        whole = digests and len(digests[-1][0]) in _WHOLE_DIGEST_SIZES
        if not whole and len(value) > 20 and (rest := _REST_OF_A_DIGEST.match(text, end)):
            joined = list(DIGEST.finditer(value + rest[1]))
            if joined and len(joined[-1][0]) in _WHOLE_DIGEST_SIZES:
                value, end = value + rest[0], rest.end()
    return FoundHeader(mention.start, end, mention.name, _trimmed(value, syntax)), syntax


def headers_around(
    text: str, header: FoundHeader, syntax: HeaderSyntax, start: int, end: int
) -> list[FoundHeader]:
    """Returns the unbroken run of headers that holds this one, with their names as the text spells them."""
    matches = _header_pattern(syntax).finditer(
        text, max(start, header.start - _REACH), min(end, header.end + _REACH)
    )
    others = [
        FoundHeader(each.start("name"), each.end("value"), each["name"], each["value"]) for each in matches
    ]
    own = [each for each in others if each.start <= header.start < each.start + len(each.name)]
    run = [replace(header, start=own[-1].start, name=own[-1].name) if own else header]
    for other in sorted(others, key=lambda each: (-each.end, each.start)):
        if other.end <= run[0].start:
            if not _adjoin(text[other.end : run[0].start], syntax):
                break
            run.insert(0, other)
    for other in others:
        if other.start >= run[-1].end:
            if not _adjoin(text[run[-1].end : other.start], syntax):
                break
            run.append(other)
    trimmed = [replace(each, value=_trimmed(each.value, syntax)) for each in run]
    return [
        each
        for each in trimmed
        if each.value and not (_LABELS(each.name) or each.value.startswith(("{", "[", "//", '"{', "'{")))
    ]


def plain_names(headers: list[FoundHeader]) -> list[FoundHeader]:
    """Turns CGI names such as HTTP_USER_AGENT into headers' names, and drops the other variables."""
    if not any(_CGI_PREFIX.match(each.name) for each in headers):
        return headers
    return [
        replace(each, name=_CGI_PREFIX.sub("", each.name, 1).replace("_", "-").title())
        for each in headers
        if _CGI_PREFIX.sub("", each.name, 1) not in (each.name, "")
        or each.name.upper() in ("CONTENT_TYPE", "CONTENT_LENGTH")
    ]


def _syntax(text: str, mention: Mention, separator: str) -> HeaderSyntax:
    before = text[max(0, mention.start - _MAX_LEAD) : mention.start].rpartition("\n")[2]
    before = re.sub(r"(?i:(?:\w*__)?http_)\Z", "", before)
    if separator[-1] in _QUOTES:
        return HeaderSyntax(separator, separator[-1], None)
    if separator[-1] == "[":
        return HeaderSyntax(separator, "]", None)
    if before.endswith(tuple(_QUOTES)) and separator[0] not in _QUOTES:
        return HeaderSyntax(separator, before[-1], None)
    after = text[mention.end + len(separator) : mention.end + _REACH].partition("\n")[0]
    mark = separator.strip()
    shares_its_line = "|" not in mark and mark and ("{" in before or mark in before or f" {mark}" in after)
    if shares_its_line or (mark and re.search(rf"\s[A-Za-z][\w-]{{2,80}}+{re.escape(mark)}", after)):
        return HeaderSyntax(separator, "", None)
    return HeaderSyntax(separator, "", re.sub("[0-9]++", "0", before.rstrip() if before.strip() else before))


def _trimmed(value: str, syntax: HeaderSyntax) -> str:
    return value.strip() if syntax.closer else value.strip().rstrip(" \t\\|│`^,;")


def _adjoin(gap: str, syntax: HeaderSyntax) -> bool:
    """Returns whether two headers with this text between them belong to one list."""
    if len(gap) > _MAX_GAP or re.search(r"\n[ \t]*+\n(?!\s*+\[)", gap):
        return False
    if syntax.lead is not None:
        return gap.count("\n") == 1 or ")" in gap
    steps = [_DEPTHS[each] for each in syntax.separator + gap if each in _DEPTHS]
    # Each header may be a pair in brackets of its own, and PHP puts each name in some.
    bracketed = "," in syntax.separator or "]" in syntax.separator or "value" in syntax.separator.lower()
    return sum(steps) == 0 and min(accumulate(steps), default=0) >= -bracketed


def _separator_pattern(syntax: HeaderSyntax) -> str:
    """Returns a pattern for the separator with any padding and sizes. A name need not be in quotes."""
    if not syntax.separator.strip(" \t"):
        return r" *+\t[ \t]*+" if "\t" in syntax.separator else r"[ \t]++"
    separator = syntax.separator
    if syntax.lead is not None and _WRAPPED_AFTER_COLON(separator):
        # Only the long values may have been wrapped, so the others may be on their names' lines.
        return rf":[ \t]*+(?:\n[ \t]*+(?!{_NAME}:\s))?+"
    pieces = [f"[{_QUOTES}]?"]
    for piece in re.findall(r"\s++|[0-9]++|.", separator[1:] if separator[0] in _QUOTES else separator):
        if piece.isspace():
            pieces.append(r"[ \t]*+" + r"\n[ \t]*+" * piece.count("\n"))
        else:
            pieces.append("[0-9]++" if piece.isdigit() else re.escape(piece))
    return "".join(pieces)


@lru_cache(64)
def _value_pattern(syntax: HeaderSyntax) -> re.Pattern[str]:
    if closer := re.escape(syntax.closer):
        return re.compile(rf"(?P<value>(?:[^{closer}\\]{{1,{_REACH}}}+|\\.){{0,50}}+){closer}")
    if syntax.lead is not None:
        return re.compile(rf"(?P<value>[^\n]{{0,{_REACH}}}+)")
    # "; charset=" goes on with a value, though it looks like the start of another header.
    gap = r",? (?<!; )" if "=" in syntax.separator else r"(?:[,;]| \|)? "
    following = rf"{gap} *+[A-Za-z][\w-]{{2,80}}+{_separator_pattern(syntax)}(?!//)"
    return re.compile(rf"(?P<value>[^\n}}]{{0,{_MAX_GAP * 3}}}?)(?={following}|[\n}}]|\Z)")


@lru_cache(64)
def _header_pattern(syntax: HeaderSyntax) -> re.Pattern[str]:
    """Returns a pattern that matches before every header, even one that overlaps another."""
    header = rf"(?P<name>{_NAME}){_separator_pattern(syntax)}{_value_pattern(syntax).pattern}"
    if syntax.lead is not None:
        lead = re.escape(syntax.lead).replace("0", "[0-9]++")
        # Where only a margin leads, a line with another margin belongs to something else.
        start = rf"(?:{lead})?[ \t]*+" if syntax.lead.strip() else lead
        return re.compile(rf"^(?={start}{header})", re.MULTILINE)
    in_one_string = syntax.closer in tuple(_QUOTES) and not syntax.separator.endswith(syntax.closer)
    return re.compile(rf"(?<={syntax.closer})(?={header})" if in_one_string else rf"(?<![\w/.-])(?={header})")
