"""HAR 1.2, as browsers and proxies write it."""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Annotated
from urllib.parse import parse_qsl, urlencode

import msgspec
from msgspec import Meta, Struct, field
from msgspec.structs import replace

from hookscope.bundled import VERSION
from hookscope.formats.capture import BadFile, Capture, answered_with, captured, checked_bytes
from hookscope.formats.export_item import ExportItem, json_array
from hookscope.formats.file_format import JsonEntryReader
from hookscope.i18n import _
from hookscope.model.framing import Defect
from hookscope.model.message import declared_length
from hookscope.model.restoration import Restoration
from hookscope.model.wire import wire_text
from hookscope.text import rfc3339


class _NameValue(Struct):
    name: str
    value: str | None = None


class _Content(Struct):
    text: str | None = None
    encoding: str | None = None
    params: list[_NameValue] | None = None


class _Request(Struct, rename="camel"):
    method: str
    url: str
    headers: list[_NameValue] = []
    post_data: _Content | None = None
    body_size: int | None = None
    content: _Content | None = field(name="_content", default=None)
    """Where HTTP Toolkit puts a body that is not text."""
    body_status: str | None = field(name="_requestBodyStatus", default=None)


class _Response(Struct):
    status: int | None = None


class _HookscopeFields(Struct):
    """What HAR has no field for, and a verdict depends on."""

    timed: bool = True
    lossy: bool = False
    cut: bool = False
    answered: bool = True
    oddities: Annotated[int, Meta(ge=0, le=0xFFFF)] = 0
    defect: Defect | None = None
    target: str | None = None
    """The target, where it is not a path and so cannot be part of a URL."""


class _Entry(Struct, rename="camel"):
    request: _Request
    started_date_time: str | None = None
    response: _Response | None = None
    hookscope: _HookscopeFields | None = field(name="_hookscope", default=None)


def _read_entry(item: object, head: Mapping[str, object]) -> Capture | None:
    """Reads one HAR entry, or returns None if it is not an HTTP request."""
    entry = msgspec.convert(item, _Entry, strict=False)
    request = entry.request
    if not (entry.hookscope or request.url[:6].lower().startswith(("http:", "https:", "/"))):
        return None
    bodies, exact = _bodies(request)
    size = request.body_size if (request.body_size or 0) > 0 else None
    headers = tuple((checked_bytes(pair.name), checked_bytes(pair.value or "")) for pair in request.headers)
    # Unless the size or mitmproxy's name shows otherwise, text that looks encoded twice was sent so.
    by_mitmproxy = "mitmproxy" in str(head.get("creator")).lower()
    if entry.hookscope or not (by_mitmproxy or len(bodies[-1]) == (declared_length(headers) or size)):
        del bodies[1:]
    capture = captured(
        checked_bytes(request.method),
        checked_bytes((entry.hookscope and entry.hookscope.target) or request.url),
        headers,
        bodies,
        exact=exact,
        size=size,
        as_received=entry.hookscope is not None,
    )
    if capture.request.body != bodies[0] and not capture.cut:
        capture = replace(capture, restored=(Restoration.CHARSET,))
    capture = answered_with(
        capture, entry.response.status if entry.response else None, entry.started_date_time
    )
    if hookscope := entry.hookscope:
        time = capture.received_at if hookscope.timed else None
        return replace(
            capture,
            received_at=time,
            lossy=hookscope.lossy,
            cut=hookscope.cut or capture.cut,
            answered=hookscope.answered,
            oddities=hookscope.oddities,
            defect=hookscope.defect,
        )
    return capture


def _bodies(request: _Request) -> tuple[list[bytes], bool]:
    content = request.content or request.post_data or _Content()
    if content.encoding == "base64":
        try:
            return [base64.b64decode("".join((content.text or "").split()), validate=True)], True
        except ValueError:
            raise BadFile(_("The body is marked as base64, but is not.")) from None
    if content.text:
        bodies = [checked_bytes(content.text)]
        with suppress(UnicodeEncodeError):  # mitmproxy reads a body that names no charset as Latin-1.
            bodies.append(content.text.encode("latin-1"))
        return bodies, "\ufffd" not in content.text
    if content.params:
        form = [(checked_bytes(pair.name), checked_bytes(pair.value or "")) for pair in content.params]
        return [urlencode(form).encode()], False
    return [b""], request.method in ("GET", "HEAD") and not request.body_status


READER = JsonEntryReader(_read_entry, "entries", frozenset({"request", "startedDateTime"}))


def write(items: Iterable[ExportItem]) -> Iterator[bytes]:
    creator = json.dumps({"name": "Hookscope", "version": VERSION})
    yield b'{"log": {"version": "1.2", "creator": %s, "entries": ' % creator.encode()
    yield from json_array(json.dumps(_entry(each)).encode() for each in items)
    yield b"}}\n"


def _entry(item: ExportItem) -> dict[str, object]:
    delivery, arrival = item.delivery, item.arrival
    request = arrival.request
    query = parse_qsl(wire_text(request.target.partition(b"?")[2]), keep_blank_values=True)
    unknown = {"httpVersion": "HTTP/1.1", "cookies": [], "headersSize": -1}
    return {
        "startedDateTime": rfc3339(delivery.received_at),
        "time": 0,
        "request": {
            "method": request.method,
            "url": wire_text(item.url),
            "headers": [
                {"name": wire_text(name), "value": wire_text(text)} for name, text in request.headers
            ],
            "queryString": [{"name": name, "value": value} for name, value in query],
            "bodySize": len(request.body),
            **unknown,
            **_body_fields(request.body, wire_text(request.header(b"content-type") or b"")),
        },
        "response": {
            "status": delivery.status or 0,
            "statusText": "",
            "headers": [],
            "content": {"size": 0, "mimeType": ""},
            "redirectURL": "",
            "bodySize": -1,
            **unknown,
        },
        "cache": {},
        "timings": {"send": 0, "wait": 0, "receive": 0},
        "comment": delivery.note,
        "_hookscope": msgspec.to_builtins(
            _HookscopeFields(
                arrival.timed,
                arrival.lossy,
                arrival.cut,
                delivery.answered,
                arrival.oddities,
                arrival.defect,
                None if request.target.startswith(b"/") else wire_text(request.target),
            )
        ),
    }


def _body_fields(body: bytes, kind: str) -> dict[str, object]:
    try:
        return {"postData": {"mimeType": kind, "text": body.decode()}} if body else {}
    except UnicodeDecodeError:
        content = {"text": base64.b64encode(body).decode(), "size": len(body), "encoding": "base64"}
        return {"_content": content, "_requestBodyStatus": "discarded:not-representable"}
