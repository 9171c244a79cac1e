"""The filter language's syntax: reading a filter into a tree of terms, and writing a term."""

import re

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.i18n import _

_TERM = re.compile(
    r"""(?P<negated>-(?=\S))?
        (?:(?:(?P<group>body|header)\.(?P<name>(?:\\.|[^\s:\\"])+)|(?P<key>[A-Za-z]+)):(?!//))?
        (?:"(?P<quoted>(?:[^"\\]|\\.)*)"(?!\S) | (?P<bare>\S*))""",
    re.VERBOSE | re.IGNORECASE,
)
_MAX_LENGTH = 2000
_MAX_VALUES = 100


class FilterError(HookscopeError):
    """A filter cannot mean anything."""


class Term(Struct, frozen=True):
    """One branch of a filter's tree. A filter holds if every term does, and a term if any value does."""

    key: str
    """The word before the colon or the first dot, in lower case. It is empty for free text."""
    name: str
    """What follows `body.` or `header.`."""
    values: tuple[str, ...]
    quoted: bool
    negated: bool
    start: int
    end: int

    @property
    def field(self) -> str:
        """All that stands before the colon."""
        return f"{self.key}.{self.name}" if self.name else self.key


def read_terms(text: str) -> list[Term]:
    """Splits any text into terms, even a filter that is half typed."""
    text = text[: _MAX_LENGTH + 1].encode("utf-8", "replace").decode()
    return [_term(match) for match in _TERM.finditer(text) if match[0]]


def parse_terms(text: str) -> list[Term]:
    """Splits a filter into terms, and raises `FilterError` if its syntax is wrong."""
    terms = read_terms(text)
    if len(text) > _MAX_LENGTH or sum(len(term.values) for term in terms) > _MAX_VALUES:
        raise FilterError(
            _("A filter holds at most {length} characters and {values} values.").format(
                length=_MAX_LENGTH, values=_MAX_VALUES
            )
        )
    for term in terms:
        typed = ",".join(term.values)
        if not term.quoted and typed.startswith('"') and typed.count('"') == 1:
            raise FilterError(_("The quote before {text} is never closed.").format(text=typed[1:] or "…"))
    return terms


def _term(match: re.Match[str]) -> Term:
    key, quoted = (match["group"] or match["key"] or "").lower(), match["quoted"]
    if quoted is not None:
        values = [re.sub(r'\\(["\\])', r"\1", quoted)]
    else:
        values = match["bare"].split(",") if key else [match["bare"]]
    return Term(
        key, match["name"] or "", tuple(values), quoted is not None, bool(match["negated"]), *match.span()
    )


def filter_term(key: str, value: str) -> str:
    """A term that matches exactly this value."""
    if re.fullmatch(r"\w[\w./-]*", value):
        return f"{key}:{value}"
    escaped = re.sub(r'["\\]', r"\\\g<0>", value)
    return f'{key}:"{escaped}"'
