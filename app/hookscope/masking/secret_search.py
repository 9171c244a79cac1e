"""Finds the secrets that Hookscope holds in captured bytes, however they are escaped."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

Span = tuple[int, int]

WHOLE_WORD_BELOW = 8
"""A shorter value turns up inside other words by chance, so it counts only where it stands alone."""

_WORD_START = rb"(?:(?<![A-Za-z0-9_])|(?<=%[0-9A-Fa-f]{2})|(?<=\\[nrt])|(?<=\\u[0-9A-Fa-f]{4}))"
_WORD_END = rb"(?![A-Za-z0-9_])"
_ENTITIES = {"&": b"&amp;", "<": b"&lt;", ">": b"&gt;", '"': b"&quot;"}


class SecretSearch:
    """Looks for secrets as they are, or with any of their characters escaped for JSON, a URL or XML."""

    def __init__(self, secrets: Iterable[str]) -> None:
        given = set(filter(None, secrets))
        bare = {each.rpartition("whsec_")[2] for each in given}
        self._secrets = {
            each: _encoded(each) for each in given | {each for each in bare if len(each) >= WHOLE_WORD_BELOW}
        }

    def spans(self, data: bytes) -> list[Span]:
        """Returns where the secrets are, in order and without overlaps."""
        escaped = self._secrets and self._escape.search(data)
        found = [
            match.span()
            for secret, plain in self._secrets.items()
            if escaped or plain in data
            for match in _pattern(secret).finditer(data)
        ]
        return _merged(found) if found else found

    def replace(self, data: bytes, mask: bytes) -> bytes:
        """Returns the bytes with `mask` in the place of each secret."""
        edges = [0, *(edge for span in self.spans(data) for edge in span), len(data)]
        return mask.join(data[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True))

    @cached_property
    def _escape(self) -> re.Pattern[bytes]:
        """Matches the start of any escape that a secret could hold. Without one, a plain search will do."""
        alphabet = set("".join(self._secrets))
        symbols = b"".join(re.escape(_encoded(each)) for each in alphabet & set('/"\\'))
        codes = b"|".join(sorted({b"%02x" % _encoded(each)[0] for each in alphabet} | {b"25"}))
        unicode = b"u00(?i:%s)" % codes if all(map(str.isascii, alphabet)) else b"u"
        starts = [rb"\\" + unicode, b"%%(?i:%s)" % codes, rb"&(?:\#|amp|lt|gt|quot)"]
        starts += [rb"\\[%s]" % symbols] * bool(symbols) + [rb"\+"] * (" " in alphabet)
        return re.compile(b"|".join(starts))


def whole_word(pattern: bytes) -> bytes:
    """Returns a regular expression that matches only where no letter or digit touches the match."""
    return _WORD_START + pattern + _WORD_END


@lru_cache(maxsize=1024)
def _pattern(secret: str) -> re.Pattern[bytes]:
    pattern = b"".join(b"(?:%s)" % b"|".join(_spellings(each)) for each in secret)
    return re.compile(pattern if len(secret) >= WHOLE_WORD_BELOW else whole_word(pattern))


def _spellings(character: str) -> list[bytes]:
    """Returns a pattern for each way to write a character. Text inside other text is escaped twice."""
    plain, units = _encoded(character), character.encode("utf-16-be", "surrogatepass").hex(" ", 2).split()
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


def _encoded(text: str) -> bytes:
    return text.encode("utf-8", "surrogateescape")


def _merged(spans: list[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in sorted(spans):
        if merged and start < merged[-1][1]:
            merged[-1] = merged[-1][0], max(end, merged[-1][1])
        else:
            merged.append((start, end))
    return merged
