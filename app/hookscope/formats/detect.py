"""Recognises the format of a file or of pasted text, and reads all its requests or none."""

import re

from hookscope.formats import json_files
from hookscope.formats.capture import BadFile, ParsedFile, in_utf8
from hookscope.formats.registry import TEXT_READERS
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
    starts = {reader: start for reader in TEXT_READERS if (start := reader.find(data)) is not None}
    if starts:
        return min(starts, key=starts.__getitem__).read(data, progress)
    raise BadFile(
        _(
            "No request was found. Hookscope reads HAR, curl commands, raw HTTP, "
            "JSON from ngrok and webhook.site, and its own case files and JSON Lines."
        )
    )
