"""What ngrok's agent and webhook.site give out as JSON."""

import msgspec
from msgspec import Struct

from hookscope.formats import raw_http
from hookscope.formats.capture import BadFile, Capture, answered_with, captured, wire_bytes
from hookscope.i18n import _
from hookscope.model.message import Headers

HeaderMap = dict[str, list[str | None] | str | int | None]


class _NgrokRequest(Struct):
    raw: bytes | None = None


class _NgrokResponse(Struct):
    status_code: int | None = None


class _NgrokItem(Struct):
    request: _NgrokRequest
    start: str | None = None
    response: _NgrokResponse | None = None


class _SiteItem(Struct):
    method: str | None = None
    url: str | None = None
    headers: HeaderMap | list[None] = {}
    """PHP writes an empty map as a list."""
    content: str | None = None
    created_at: str | None = None
    type: str = "web"


def read_ngrok(item: object) -> Capture:
    entry = msgspec.convert(item, _NgrokItem)
    if not entry.request.raw:
        raise BadFile(_("It has no request.raw, which is the only place where ngrok keeps the body."))
    status = entry.response.status_code if entry.response else None
    return answered_with(raw_http.read_whole(entry.request.raw), status, entry.start)


def read_webhook_site(item: object) -> Capture | None:
    """Reads one webhook.site entry, or returns None for the emails and DNS queries that it also catches."""
    entry = msgspec.convert(item, _SiteItem)
    if entry.type != "web":
        return None
    text = entry.content or ""
    capture = captured(
        wire_bytes(entry.method or ""),
        wire_bytes(entry.url or "/"),
        header_pairs(entry.headers) if isinstance(entry.headers, dict) else (),
        [wire_bytes(text)],
        exact=bool(text) and text.isascii(),
    )
    return answered_with(capture, None, entry.created_at)


def header_pairs(headers: HeaderMap) -> Headers:
    return tuple(
        (wire_bytes(name), wire_bytes("" if value is None else str(value)))
        for name, values in headers.items()
        for value in (values if isinstance(values, list) else [values])
    )
