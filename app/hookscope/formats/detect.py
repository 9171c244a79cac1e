"""Recognises the format of a file or of pasted text, and reads all its requests or none."""

import re
from functools import cache

from msgspec.structs import replace

from hookscope.formats import json_files
from hookscope.formats.capture import BadFile, Capture, ParsedFile, in_utf8
from hookscope.formats.json_files import BrokenJsonFormat
from hookscope.formats.names import Format
from hookscope.formats.registry import TEXT_READERS
from hookscope.formats.text import reader as general_reader
from hookscope.formats.text.arrival_time import dated_by_header
from hookscope.formats.text.flaws import is_flawed
from hookscope.formats.text.known_headers import likely_vendor, possible_vendors
from hookscope.i18n import N_, _
from hookscope.model.progress import Progress, no_progress
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.parse_header import parse_signature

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
_JSON_START = re.compile(rb"""\s*+(?:\{(?!\s*+[\w'])|\[(?!\s*+[\w']))""")
_FENCED_JSON = re.compile(rb"\s*+```\w*+\s++(?=[{\[])")

_built_in_vendors = cache(VendorCatalog)


def read(data: bytes, progress: Progress = no_progress, vendors: VendorCatalog | None = None) -> ParsedFile:
    """Reads a file by its own format's rules or, where those fail, with the general reader.

    That looks for the signature headers of `vendors`, which are by default the built-in ones.
    """
    data, vendors = in_utf8(data), vendors or _built_in_vendors()
    for pattern, message in _KNOWN_MISTAKES:
        if pattern.match(data):
            raise BadFile(_(message))
    try:
        parsed = _read_as_json(data, progress)
        if parsed is None:
            parsed = _reconsidered(_read_as_text(data, progress), data, vendors, progress)
        if not parsed.captures:
            raise BadFile(_("It holds no HTTP request."))
    except BrokenJsonFormat:
        raise
    except BadFile as error:
        captures = general_reader.read(data, vendors, progress)
        if len(captures) < error.request_number:  # The request that is broken would be left out.
            raise
        # Where no signature shows that the reading is right, a format's own complaint is the better answer.
        if _has_a_text_format(data) and not any(possible_vendors(vendors, each.request) for each in captures):
            raise
        return ParsedFile(Format.TEXT, captures)
    return parsed


def _read_as_json(data: bytes, progress: Progress) -> ParsedFile | None:
    if fence := _FENCED_JSON.match(data):  # Its lines are kept, so that a complaint names the right one.
        data = b"\n" * fence[0].count(b"\n") + data[fence.end() :].rstrip(b"` \r\n")
    return json_files.read(data, progress) if _JSON_START.match(data) else None


def _has_a_text_format(data: bytes) -> bool:
    return any(reader.find(data) is not None for reader in TEXT_READERS)


def _read_as_text(data: bytes, progress: Progress) -> ParsedFile:
    starts = {reader: start for reader in TEXT_READERS if (start := reader.find(data)) is not None}
    if not starts:
        raise BadFile(
            _(
                "No request was found: the text has no signature header of a vendor that Hookscope knows. "
                "Paste the headers as well as the body."
            )
        )
    parsed = min(starts, key=starts.__getitem__).read(data, progress)
    return replace(parsed, captures=[dated_by_header(each) for each in parsed.captures])


def _reconsidered(parsed: ParsedFile, data: bytes, vendors: VendorCatalog, progress: Progress) -> ParsedFile:
    """Asks the general reader too, where a command or raw HTTP lacks a signature or a whole body."""

    def signed(captures: list[Capture]) -> int:
        recognised = ((likely_vendor(vendors, each.request), each.request) for each in captures)
        return sum(
            bool(profile and parse_signature(profile.signature, request)) for profile, request in recognised
        )

    own = parsed.captures
    doubtful = [
        each.lossy or not each.request.body or (len(own) == 1 and is_flawed(each.request.body))
        for each in own
    ]
    if (count := signed(own)) == len(own) and not any(doubtful):
        short = len(own) == 1 and len(data) <= general_reader.KEPT_WHOLE
        found = general_reader.read(data, vendors, progress) if short else []
        return replace(parsed, captures=[_with_lookalikes_of(own[0], found[0])]) if found else parsed
    found = general_reader.read(data, vendors, progress)
    if signed(found) > count and len(found) >= len(own) - sum(not each.request.body for each in own):
        return ParsedFile(Format.TEXT, found)
    if len(found) != len(own):
        return parsed
    return replace(parsed, captures=list(map(_with_lookalikes_of, map(_better_of, own, found), found)))


def _with_lookalikes_of(own: Capture, found: Capture) -> Capture:
    """Adds the versions of the body that stand in the words around a command or a raw request."""
    if not (found.paste and found.lookalikes):
        return own
    return replace(own, paste=replace(found.paste, readings=own.readings))


def _better_of(own: Capture, found: Capture) -> Capture:
    if not own.request.body and found.request.body and own.request.header(b"content-length") != b"0":
        return found
    labelled = not own.request.body.startswith((b"{", b"[")) and found.request.body.startswith((b"{", b"["))
    if own.lossy and labelled and not own.request.compressed:  # Words were taken for the start of its body.
        return general_reader.with_readings_of(found, own)
    return general_reader.with_readings_of(own, found) if is_flawed(own.request.body) else own
