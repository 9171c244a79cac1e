"""The JSON that ngrok's agent gives out."""

from collections.abc import Mapping

import msgspec
from msgspec import Struct

from hookscope.formats import raw_http
from hookscope.formats.capture import BadFile, Capture, answered_with
from hookscope.formats.file_format import JsonEntryReader
from hookscope.i18n import _


class _Request(Struct):
    raw: bytes | None = None


class _Response(Struct):
    status_code: int | None = None


class _Item(Struct):
    request: _Request
    start: str | None = None
    response: _Response | None = None


def _read_entry(item: object, _head: Mapping[str, object]) -> Capture:
    entry = msgspec.convert(item, _Item)
    if not entry.request.raw:
        raise BadFile(_("It has no request.raw, which is the only place where ngrok keeps the body."))
    status = entry.response.status_code if entry.response else None
    return answered_with(raw_http.read_whole(entry.request.raw), status, entry.start)


READER = JsonEntryReader(_read_entry, "requests", frozenset({"request", "start"}))
