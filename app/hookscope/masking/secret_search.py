"""Finds the secrets that Hookscope holds in captured bytes, however they are escaped."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

from hookscope.model.wire import wire_bytes

Span = tuple[int, int]

WHOLE_WORD_BELOW = 8
"""A shorter value turns up inside other words by chance, so it counts only where it stands alone."""

_WORD_START = rb"(?:(?<![A-Za-z0-9_])|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt])|(?<=\\u[0-9A-Fa-f]{4}))"
_WORD_END = rb"(?![A-Za-z0-9_])"
_BACKSLASH, _PERCENT, _AMPERSAND = b"\\%&"
_ENTITIES = {"&": b"&amp;", "<": b"&lt;", ">": b"&gt;", '"': b"&quot;"}


class SecretSearch:
    """Looks for secrets as they are, or with any of their characters escaped for JSON, a URL or XML."""

    def __init__(self, secrets: Iterable[str]) -> None:
        given = set(filter(None, secrets))
        bare = {each.rpartition("whsec_")[2] for each in given}
        self._secrets = {
            each: wire_bytes(each)
            for each in given | {each for each in bare if len(each) >= WHOLE_WORD_BELOW}
        }
        # A secret with a prefix is nowhere unless its bare form is, so most data takes one search for each.
        plain = self._secrets.values()
        self._needles = [
            each for each in plain if not any(other != each and other in each for other in plain)
        ]
        self._has_space = any(b" " in each for each in plain)

    def spans(self, data: bytes, *, escaped: bool = True) -> list[Span]:
        """Returns where the secrets are, in order and without overlaps. Escaped ones take longer to find."""
        if escaped and self.may_be_escaped_in(data):
            patterns = map(_pattern, self._secrets)
            return _merged([match.span() for each in patterns for match in each.finditer(data)])
        for needle in self._needles:
            if needle in data:
                present = (_plain_pattern(each) for each in self._secrets.values() if each in data)
                return _merged([match.span() for each in present for match in each.finditer(data)])
        return []

    def may_be_escaped_in(self, data: bytes) -> bool:
        """Returns whether the data holds an escape of any character of any secret."""
        has_escapes = _BACKSLASH in data or _PERCENT in data or _AMPERSAND in data or self._has_space
        return has_escapes and bool(self._secrets and self._escape.search(data))

    def replace(self, data: bytes, mask: bytes) -> bytes:
        """Returns the bytes with `mask` in the place of each secret."""
        if not (spans := self.spans(data)):
            return data
        edges = [0, *(edge for span in spans for edge in span), len(data)]
        return mask.join(data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    @cached_property
    def _escape(self) -> re.Pattern[bytes]:
        """Matches the start of any escape that a secret could hold. Without one, a plain search will do."""
        alphabet = set("".join(self._secrets))
        symbols = b"".join(re.escape(wire_bytes(each)) for each in alphabet & set('/"\\'))
        codes = b"|".join(sorted({b"%02x" % wire_bytes(each)[0] for each in alphabet} | {b"25"}))
        unicode = b"u00(?i:%s)" % codes if all(map(str.isascii, alphabet)) else b"u"
        starts = [rb"\\" + unicode, b"%%(?i:%s)" % codes, rb"&(?:\#|amp|lt|gt|quot)"]
        starts += [rb"\\[%s]" % symbols] * bool(symbols) + [rb"\+"] * (" " in alphabet)
        return re.compile(b"|".join(starts))


def whole_word(pattern: bytes) -> bytes:
    """Returns a regular expression that matches only where no letter or digit touches the match."""
    return _WORD_START + pattern + _WORD_END


def _plain_pattern(secret: bytes) -> re.Pattern[bytes]:
    pattern = re.escape(secret)
    return re.compile(pattern if len(secret) >= WHOLE_WORD_BELOW else whole_word(pattern))


@lru_cache(maxsize=1024)
def _pattern(secret: str) -> re.Pattern[bytes]:
    pattern = b"".join(b"(?:%s)" % b"|".join(_spellings(each)) for each in secret)
    return re.compile(pattern if len(secret) >= WHOLE_WORD_BELOW else whole_word(pattern))


def _spellings(character: str) -> list[bytes]:
    """Returns a pattern for each way to write a character. Text inside other text is escaped twice."""
    plain, units = wire_bytes(character), character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
    spellings = [
        b"".join(rb"\\\\?u(?i:%s)" % unit.encode() for unit in units),
        b"".join(b"%%(?:25)?(?i:%02x)" % byte for byte in plain),
        rb"&\#(?:0?%d|(?i:x%x));" % (ord(character), ord(character)),
    ]
    if character in '/"\\':
        spellings += [rb"\\{1,3}" + re.escape(plain), b"%%5[Cc]%%(?i:%02x)" % plain[0]]
    if character in _ENTITIES:
        spellings.append(_ENTITIES[character])
    return [*spellings, rb"[ +]" if character == " " else re.escape(plain)]


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
