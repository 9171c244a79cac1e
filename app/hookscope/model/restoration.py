"""What copying did to a request, and the ways in which its body may be read."""

from enum import StrEnum

from msgspec import Struct


class Restoration(StrEnum):
    """A kind of change that was undone to get from pasted text to a request. Scripts rely on these values."""

    CURLY_QUOTES = "curly_quotes"
    DASHES = "dashes"
    WRAPPING = "wrapping"
    LINE_PREFIXES = "line_prefixes"
    INVISIBLE_CHARACTERS = "invisible_characters"
    HTML_ENTITIES = "html_entities"
    QUOTED_PRINTABLE = "quoted_printable"
    STRING_ESCAPES = "string_escapes"
    BASE64 = "base64"
    BYTE_LIST = "byte_list"
    REFORMATTED = "reformatted"
    LINE_ENDS = "line_ends"
    SURROUNDING_TEXT = "surrounding_text"
    HEADER_NAMES = "header_names"
    CHARSET = "charset"
    DECOMPRESSED = "decompressed"


class Reading(Struct, frozen=True, omit_defaults=True):
    """One way to read the body of a pasted request."""

    body: bytes
    restored: tuple[Restoration, ...] = ()
    parsed: bool = False
    """A tool is known to have parsed the body and written it out again, so its spelling is the tool's."""
    loose: bool = False
    """It was found among other text, which shows neither its line ends nor a final newline."""

    def after(self, restoration: Restoration, body: bytes) -> "Reading":
        """Returns the reading that undoing one more change gives."""
        return Reading(body, tuple(dict.fromkeys((*self.restored, restoration))), self.parsed, self.loose)


class Paste(Struct, frozen=True):
    """The text that an imported request was read from, and the readings that a secret may yet choose from."""

    text: bytes
    readings: tuple[Reading, ...] = ()
    lookalikes: tuple[tuple[Reading, ...], ...] = ()
    """Where the text holds several bodies that resemble each other, the readings of each, in its order."""
