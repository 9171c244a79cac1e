"""Hookscope's own files: JSON Lines, and the case file that also holds verdicts, causes and replies.

docs/export.md describes each key. Later releases must go on opening what this one writes.
"""

import base64
import json
from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hookscope.bundled import VERSION
from hookscope.formats.capture import (
    Annotation,
    BadFile,
    Capture,
    CaseFileVerdict,
    checked_bytes,
    checked_request,
    moment,
    quoted,
)
from hookscope.formats.export_item import ExportItem, json_array
from hookscope.formats.file_format import JsonEntryReader
from hookscope.i18n import _
from hookscope.model.cause import Cause, Explanation
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Envelope, Verification
from hookscope.model.framing import Defect
from hookscope.model.message import MAX_BODY, Headers
from hookscope.model.provenance import OtherBody, Provenance, VerdictBasis
from hookscope.model.response import Response, is_success
from hookscope.model.send_attempt import SendAttempt, SendMode
from hookscope.model.sentence import StorableText, Wording
from hookscope.model.source import Source
from hookscope.model.verdict import Flag, Verdict
from hookscope.model.wire import wire_text
from hookscope.text import format_size, rfc3339
from hookscope.vendors.envelope import order_value

CASE_FORMAT, CASE_VERSION = "hookscope-case", 1

_FLAG_BITS = {flag.codes[0]: flag.value for flag in Flag}
_SOURCE_SETTINGS = (
    "company_id",
    "environment",
    "document_field",
    "order_field",
    "event_field",
    "signed_url",
    "settings",
)

_Field = Annotated[StorableText, Meta(max_length=600)]
_Status = Annotated[int, Meta(ge=100, le=999)]


class _Line(Struct, kw_only=True):
    method: str
    target: str
    headers: list[tuple[str, str]]
    body_base64: bytes
    received_at: str | None = None
    status: _Status | None = None
    answered: bool | None = None
    timed: bool = True
    lossy: bool = False
    cut: bool = False
    oddities: Annotated[int, Meta(ge=0, le=0xFFFF)] = 0
    defect: Defect | None = None
    origin: StorableText | None = None
    starred: bool = False
    note: StorableText = ""


class _Cause(Struct):
    code: _Field
    message: StorableText


class _Reply(Struct, kw_only=True):
    manner: SendMode
    variant: bool = False
    """A key of its own, since an earlier Hookscope refuses a whole file for an unknown manner."""
    sent_at: str
    url: StorableText
    seconds: Annotated[float, Meta(ge=0, le=1e6)]
    status: _Status | None = None
    error: StorableText | None = None
    headers: list[tuple[str, str]] = []
    body_base64: bytes = b""


class _VerifiedBy(Struct):
    source: _Field | None = None
    secret_label: StorableText | None = None
    company_id: StorableText | None = None
    environment: StorableText | None = None
    document_field: StorableText | None = None
    order_field: StorableText | None = None
    event_field: StorableText | None = None
    signed_url: StorableText | None = None
    settings: dict[_Field, StorableText] = {}
    test_key: bool = False


class _CaseEntry(_Line, kw_only=True):
    id: int
    verdict: Verdict
    vendor: _Field | None = None
    flags: list[str] = []
    event_id: _Field | None = None
    event_type: _Field | None = None
    document_id: _Field | None = None
    order: _Field | None = None
    first_id: int | None = None
    repeat_of: int | None = None
    late_after: int | None = None
    ruled: bool = False
    restored: Annotated[tuple[_Field, ...], Meta(max_length=50)] = ()
    copied: bool = False
    changed_by_either: bool = False
    other_body: OtherBody | None = None
    judged_by: _VerifiedBy | None = None
    causes: list[_Cause] = []
    ruled_out: tuple[StorableText, ...] = ()
    untried: tuple[StorableText, ...] = ()
    templates: dict[StorableText, Wording] = {}
    replies: list[_Reply] = []


def check_version(head: Mapping[str, object]) -> None:
    found = head.get("version")
    if head.get("format") != CASE_FORMAT or type(found) is not int or found < 1:
        raise BadFile(_("This lists deliveries, but lacks the format and version of a case file."))
    if found > CASE_VERSION:
        problem = _(
            "This case file has version {found}, and this Hookscope reads up to {latest}. Upgrade it."
        )
        raise BadFile(problem.format(found=quoted(str(found)), latest=CASE_VERSION))


def _read_line(item: object, _head: Mapping[str, object]) -> Capture:
    return _capture(msgspec.convert(item, _Line), None)


def _read_case_entry(item: object, _head: Mapping[str, object]) -> Capture:
    entry = msgspec.convert(item, _CaseEntry)
    flags = Flag(sum(_FLAG_BITS.get(code, 0) for code in set(entry.flags)))
    by = entry.judged_by or _VerifiedBy()
    order = order_value(entry.order) if entry.order else None
    envelope = Envelope(
        entry.event_id,
        entry.event_type,
        entry.document_id,
        entry.order,
        order,
        Flag.TEST in flags,
        handshake=Flag.HANDSHAKE in flags,
    )
    source = Source(
        by.source or "", entry.vendor, **{field: getattr(by, field) for field in _SOURCE_SETTINGS}
    )
    causes = tuple(Cause(each.code, each.message) for each in entry.causes)
    case_verdict = CaseFileVerdict(
        entry.id,
        Verification(entry.vendor, entry.verdict, Response(entry.status), envelope),
        entry.ruled,
        flags,
        (entry.first_id, entry.repeat_of, entry.late_after),
        Provenance(
            VerdictBasis.FILE,
            source,
            by.secret_label,
            entry.origin,
            entry.restored,
            entry.copied,
            entry.changed_by_either,
            other_body=entry.other_body,
            test_key=by.test_key,
        ),
        Explanation(causes, entry.ruled_out, entry.untried).translated(entry.templates),
        [_read_reply(each) for each in entry.replies],
    )
    return _capture(entry, case_verdict)


def _capture(line: _Line, case_verdict: CaseFileVerdict | None) -> Capture:
    if len(line.body_base64) > MAX_BODY:
        raise BadFile(_("The body is over the limit of {limit}.").format(limit=format_size(MAX_BODY)))
    method, target = checked_bytes(line.method), checked_bytes(line.target)
    answered = line.status is None or is_success(line.status) if line.answered is None else line.answered
    return Capture(
        checked_request(method, target, _read_headers(line.headers), line.body_base64, as_received=True),
        line.origin,
        moment(line.received_at) if line.received_at and line.timed else None,
        line.status,
        answered,
        line.lossy,
        line.cut,
        annotation=Annotation(line.starred, line.note),
        case_verdict=case_verdict,
        oddities=line.oddities,
        defect=line.defect,
    )


def _read_reply(reply: _Reply) -> SendAttempt:
    headers = checked_request(b"GET", b"/", _read_headers(reply.headers), b"").headers
    response = Response(reply.status, headers, reply.body_base64, reply.seconds, reply.error)
    mode = SendMode.VARIANT if reply.variant else reply.manner
    return SendAttempt(mode, moment(reply.sent_at), reply.url, response)


def _read_headers(pairs: list[tuple[str, str]]) -> Headers:
    return tuple((checked_bytes(name), checked_bytes(value)) for name, value in pairs)


CASE_READER = JsonEntryReader(_read_case_entry, "deliveries")
LINE_READER = JsonEntryReader(_read_line, identifying_keys=frozenset({"body_base64"}))


def write_lines(items: Iterable[ExportItem]) -> Iterator[bytes]:
    return (f"{json.dumps(_line(each))}\n".encode() for each in items)


def write_case(items: Iterable[ExportItem]) -> Iterator[bytes]:
    head = {
        "format": CASE_FORMAT,
        "version": CASE_VERSION,
        "written_by": f"Hookscope {VERSION}",
        "written_at": rfc3339(now_ms()),
    }
    yield json.dumps(head).removesuffix("}").encode() + b', "deliveries": '
    yield from json_array(json.dumps(_case_entry(each)).encode() for each in items)
    yield b"}\n"


def _line(item: ExportItem) -> dict[str, object]:
    arrival = item.arrival
    return {
        **item.delivery.summary(),
        "target": wire_text(arrival.request.target),
        "origin": arrival.origin or item.provenance.origin,
        "answered": item.delivery.answered,
        "timed": arrival.timed,
        "lossy": arrival.lossy,
        "cut": arrival.cut,
        "oddities": arrival.oddities,
        "defect": arrival.defect,
        **_message(arrival.request.headers, arrival.request.body),
    }


def _case_entry(item: ExportItem) -> dict[str, object]:
    delivery, explanation, source = item.delivery, item.explanation, item.provenance.source
    expected = (
        {"source": source.name, **{field: getattr(source, field) for field in _SOURCE_SETTINGS}}
        if source
        else {}
    )
    return {
        **_line(item),
        "order": delivery.order_text,
        "first_id": delivery.first_id,
        "repeat_of": delivery.repeat_of,
        "late_after": delivery.late_after,
        "ruled": delivery.ruled,
        "restored": item.provenance.restored,
        "copied": item.provenance.copied,
        "changed_by_either": item.provenance.changed_by_either,
        "other_body": msgspec.to_builtins(item.provenance.other_body),
        "judged_by": {
            **expected,
            "secret_label": item.provenance.secret_label,
            "test_key": item.provenance.test_key,
        },
        "causes": [{"code": each.code, "message": each.message} for each in explanation.causes],
        "ruled_out": explanation.ruled_out,
        "untried": explanation.untried,
        "templates": msgspec.to_builtins(explanation.wordings()),
        "replies": [_reply(each) for each in item.replies],
    }


def _reply(reply: SendAttempt) -> dict[str, object]:
    response, variant = reply.response, reply.mode is SendMode.VARIANT
    return {
        **({"manner": SendMode.EDITED.value, "variant": True} if variant else {"manner": reply.mode.value}),
        "sent_at": rfc3339(reply.sent_at),
        "url": reply.url,
        "seconds": response.seconds,
        "status": response.status,
        "error": response.error,
        **_message(response.headers, response.body),
    }


def _message(headers: Headers, body: bytes) -> dict[str, object]:
    return {
        "headers": [[wire_text(name), wire_text(value)] for name, value in headers],
        "body_base64": base64.b64encode(body).decode(),
    }
