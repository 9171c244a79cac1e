"""Recognises the format of a file or of pasted text, and reads all its requests or none."""

import re

from hookscope.formats import curl, json_files, raw_http
from hookscope.formats.capture import BadFile, ParsedFile, in_utf8
from hookscope.i18n import N_, _
from hookscope.model.progress import Progress, no_progress

_ARCHIVE = N_("This is a compressed archive. Unpack it, and import the file inside.")
_KNOWN_MISTAKES = (
    (re.compile(rb"\x1f\x8b|PK\x03\x04"), _ARCHIVE),
    (re.compile(rb"\{\\rtf"), N_("This is rich text. Save it as plain text, and import that.")),
    (re.compile(rb"id,received_at,"), N_("A CSV export holds no bodies. Export a case file instead.")),
    (
        re.compile(rb"(?![{\[])[^\r\n]*+\r[^\n]++\Z"),
        N_("Its lines end in a bare CR. Save it with LF or CRLF line ends."),
    ),
    (re.compile(rb"\s*\Z"), N_("There is nothing to import: it is empty.")),
)
_JSON_START = re.compile(rb"\s*+[{\[]")
# Handlers' logs often lack the request line. The signature tells such headers from an email's.
_BARE_HEADERS = re.compile(rb"\s*+(?:[\w-]++:[^\n]*+\n)++\r?\n")
_SIGNATURE_HEADER = re.compile(rb"^(?!dkim|arc)[\w-]*?(?:signature|hmac)", re.IGNORECASE | re.MULTILINE)
_FENCED_JSON = re.compile(rb"\s*+```\w*+\s++(?=[{\[])")


def read(data: bytes, progress: Progress = no_progress) -> ParsedFile:
    data = in_utf8(data)
    for pattern, message in _KNOWN_MISTAKES:
        if pattern.match(data):
            raise BadFile(_(message))
    parsed = _read_by_format(data, progress)
    if not parsed.captures:
        raise BadFile(_("It holds no HTTP request."))
    return parsed


def _read_by_format(data: bytes, progress: Progress) -> ParsedFile:
    if _JSON_START.match(data):
        return json_files.read(data, progress)
    if fence := _FENCED_JSON.match(data):  # Its lines are kept, so that a complaint names the right one.
        return json_files.read(
            b"\n" * fence[0].count(b"\n") + data[fence.end() :].rstrip(b"` \r\n"), progress
        )
    request = raw_http.REQUEST_LINE.search(data)
    if curl.COMMAND_LINE.search(data, 0, request.start() if request else len(data)):
        return curl.read(data, progress)
    if request:
        return raw_http.read(data, progress)
    if (head := _BARE_HEADERS.match(data)) and _SIGNATURE_HEADER.search(head[0]):
        return raw_http.read(b"POST / HTTP/1.1\n" + data.lstrip(), progress)
    raise BadFile(
        _(
            "No request was found. Hookscope reads HAR, curl commands, raw HTTP, "
            "JSON from ngrok and webhook.site, and its own case files and JSON Lines."
        )
    )
