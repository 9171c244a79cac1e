"""The characters that word processors, mail programs and web pages put in the place of plain ones."""

import re

DOUBLE_QUOTES = "“”„‟″«»＂"
SINGLE_QUOTES = "‘’‚‛′´"
DASHES = "‐‑‒–—−"
SPACES = "\u00a0\u2007\u2009\u202f"
ZERO_WIDTH = "\u00ad\u200b\u200c\u200d\u200e\u200f\u202a\u202c\u2060\u2066\u2069\ufeff"

HTML_MARKUP = re.compile(r"&(?:quot|amp|apos|lt|gt|nbsp|[lr][sd]quo|#[0-9]{2,5}|#x[0-9a-fA-F]{2,4});|<br\b")


def replaced(text: str, characters: str, plain: str) -> str:
    """Replaces each of the characters. On long text this is many times as fast as `str.translate`."""
    for each in characters:
        text = text.replace(each, plain)
    return text


def straightened(text: str) -> str:
    """Returns the text with plain quotes, dashes and spaces. Every character keeps its offset."""
    if text.isascii():
        return text
    for characters, plain in ((DOUBLE_QUOTES, '"'), (SINGLE_QUOTES, "'"), (DASHES, "-"), (SPACES, " ")):
        text = replaced(text, characters, plain)
    return text


def without_invisibles(text: str) -> str:
    return text if text.isascii() else replaced(replaced(text, SPACES, " "), ZERO_WIDTH, "")
