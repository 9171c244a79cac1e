"""How each language writes a value. Whatever a template prints passes through here, and is escaped."""

import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple

from hookscope.vendors.signing.scheme import PLACEHOLDER

_SHORT_ESCAPES = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r", "\t": "\\t"}


class Code(str):
    """Source code, which a template prints as it is. Any other text becomes a string literal."""

    __slots__ = ()


class Syntax(NamedTuple):
    """The literals of one language. All that it writes is ASCII, on one line."""

    escape: Callable[[str], str]
    """Writes one character by its number."""
    special: str = ""
    """The characters that mean something in a plain string, besides the quote and the backslash."""
    interpolation: tuple[str, str, str] | None = None
    """What opens a string with variables, how it holds one, and what closes it."""

    def literal(self, value: object) -> Code:
        """Writes a text or a number. A tuple or list becomes its items, with commas between."""
        match value:
            case Code():
                return value
            case str():
                return Code(f'"{self._escaped(value, self.special)}"')
            case int():
                return Code(value)
            case tuple() | list():
                return Code(", ".join(map(self.literal, value)))
        raise TypeError(f"A template printed {value!r}.")

    def interpolated(self, layout: str) -> Code:
        """Writes an expression for a text such as "v0:{timestamp}:", whose placeholders are variables."""
        pieces = PLACEHOLDER.split(layout)
        if len(pieces) == 1:
            return self.literal(layout)
        if self.interpolation is None:
            terms = [each if at % 2 else self.literal(each) for at, each in enumerate(pieces) if each]
            return Code(" + ".join(terms))
        opening, variable, closing = self.interpolation
        pieces[::2] = [self._escaped(text, "`${}") for text in pieces[::2]]
        pieces[1::2] = [variable % name for name in pieces[1::2]]
        return Code(opening + "".join(pieces) + closing)

    def _escaped(self, text: str, special: str) -> str:
        return "".join(
            _SHORT_ESCAPES.get(each)
            or (each if " " <= each <= "~" and each not in special else self.escape(each))
            for each in text
        )


def _utf16(character: str) -> str:
    return "".join(f"\\u{unit}" for unit in character.encode("utf-16-be").hex(" ", 2).split())


def _python(character: str) -> str:
    return f"\\x{ord(character):02x}" if character.isascii() else ascii(character)[1:-1]


def _php(character: str) -> str:
    return "".join(f"\\x{byte:02x}" for byte in character.encode())


JAVASCRIPT = Syntax(_utf16, interpolation=("`", "${%s}", "`"))
PYTHON = Syntax(_python, interpolation=('f"', "{%s}", '"'))
PHP = Syntax(_php, "$", ('"', "{$%s}", '"'))
JAVA = Syntax(_utf16)


def comment(text: str) -> Code:
    """Reduces a text to what is harmless in a comment: `?>` ends PHP's, and `\\u000a` ends Java's."""
    return Code(re.sub(r"[^A-Za-z0-9 .,()&+-]", "", unicodedata.normalize("NFKD", text)))


def regex(layout: str, groups: dict[str, str]) -> str:
    """Writes a pattern that all four languages read alike, with a group for each placeholder."""
    pieces = PLACEHOLDER.split(layout)
    pieces[::2] = [re.sub(r"[\\^$.|?*+()\[\]{}]", r"\\\g<0>", text) for text in pieces[::2]]
    pieces[1::2] = [f"({groups[name]})" for name in pieces[1::2]]
    return "".join(pieces)


def slashed(pattern: str) -> Code:
    """Puts a pattern of printable ASCII between slashes, to match a whole text."""
    return Code("/^" + pattern.replace("/", "\\/") + "$/")
