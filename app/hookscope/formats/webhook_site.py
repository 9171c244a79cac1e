"""The JSON that webhook.site gives out."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from hookscope.formats.capture import Capture, answered_with, captured, checked_bytes
from hookscope.formats.file_format import JsonEntryReader
from hookscope.model.message import Headers

HeaderMap = dict[str, list[str | None] | str | int | None]


class _SiteItem(Struct):
    method: str | None = None
    url: str | None = None
    headers: HeaderMap | list[None] = {}
    """PHP writes an empty map as a list."""
    content: str | None = None
    created_at: str | None = None
    type: str = "web"


def _read_entry(item: object, _head: Mapping[str, object]) -> Capture | None:
    """Reads one webhook.site entry, or returns None for the emails and DNS queries that it also catches."""
    entry = msgspec.convert(item, _SiteItem)
    if entry.type != "web":
        return None
    text = entry.content or ""
    capture = captured(
        checked_bytes(entry.method or ""),
        checked_bytes(entry.url or "/"),
        header_pairs(entry.headers) if isinstance(entry.headers, dict) else (),
        [checked_bytes(text)],
        exact=bool(text) and text.isascii(),
    )
    return answered_with(capture, None, entry.created_at)


def header_pairs(headers: HeaderMap) -> Headers:
    return tuple(
        (checked_bytes(name), checked_bytes("" if value is None else str(value)))
        for name, values in headers.items()
        for value in (values if isinstance(values, list) else [values])
    )


READER = JsonEntryReader(_read_entry, identifying_keys=frozenset({"headers", "content"}))
