"""Converts between captured bytes and text without loss: a byte that is not UTF-8 is a lone surrogate."""

from urllib.parse import unquote_to_bytes


def wire_text(data: bytes) -> str:
    return data.decode("utf-8", "surrogateescape")


def wire_bytes(text: str) -> bytes:
    """Undoes `wire_text`. It raises `UnicodeEncodeError` for a surrogate that stands for no byte."""
    return text.encode("utf-8", "surrogateescape")


def form_decoded(written: bytes) -> bytes:
    """Returns the bytes that a name or value of a URL-encoded form stands for."""
    return unquote_to_bytes(written.replace(b"+", b" "))
