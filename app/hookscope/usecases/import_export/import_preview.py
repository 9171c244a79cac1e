"""What to tell the user of a file before it is imported, and which source is likely to fit it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.formats.capture import Capture, ParsedFile
from hookscope.formats.names import Format
from hookscope.formats.registry import format_label
from hookscope.formats.text.known_headers import likely_vendor
from hookscope.formats.text.restore import likeliest
from hookscope.i18n import _, ngettext
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.model.verdict import AUTHENTIC
from hookscope.store import deliveries, search
from hookscope.store import sources as source_store
from hookscope.text import format_count, local_time
from hookscope.usecases.import_export.copy_report import describe_changes
from hookscope.usecases.import_export.import_file import group_name
from hookscope.usecases.import_export.import_verify import ImportVerifier, VerifyWith
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.verify import verify

_MAX_SAMPLED = 2000
_MAX_TRIED = 5


class ImportPreview(NamedTuple):
    """What the import dialog shows of a file."""

    description: str
    vendor: str | None
    name: str
    """A name for the import, after its event."""
    time: str
    """The local arrival time of its one request, or empty."""
    takes_a_time: bool
    correctable: Capture | None
    """Its one request, if that was read from copied text and so may have been read wrongly."""
    lacks_a_part: bool


def describe_file(parsed: ParsedFile, profile: Profile | None = None) -> str:
    count = len(parsed.captures)
    text = ngettext("{format}, with {count} request.", "{format}, with {count} requests.", count)
    sentences = [text.format(format=format_label(parsed.format), count=format_count(count))]
    if profile:
        sentences.append(_("It looks like {vendor}.").format(vendor=profile.title))
    return " ".join(sentences + file_caveats(parsed))


def file_caveats(parsed: ParsedFile) -> list[str]:
    caveats = []
    if parsed.skipped:
        text = ngettext(
            "{count} entry is no HTTP request, and is left out.",
            "{count} entries are no HTTP requests, and are left out.",
            parsed.skipped,
        )
        caveats.append(text.format(count=format_count(parsed.skipped)))
    if all(capture.received_at is None for capture in parsed.captures):
        caveats.append(_("It gives no arrival time, so the clock is not checked."))
    return caveats


def preview_import(workspace: Workspace, parsed: ParsedFile) -> ImportPreview:
    """Describes what was found in a file, without storing anything."""
    requests = [capture.request for capture in parsed.captures[:_MAX_SAMPLED]]
    first, alone = parsed.captures[0], len(parsed.captures) == 1
    profile = workspace.vendors.get(_commonest_vendor(workspace, requests))
    sentences = [describe_file(parsed, profile)]
    lacks_a_body = alone and first.copied and bool(profile) and not first.request.body
    if lacks_a_body:
        sentences.append(_("No body was found."))
    elif alone and first.restored:
        sentences += [each.message for each in describe_changes(first.restored)]
    untimed = any(each.received_at is None for each in parsed.captures)
    return ImportPreview(
        " ".join(sentences),
        profile.name if profile else None,
        _name_by_event(first, profile, alone),
        local_time(first.received_at, precision="seconds") if alone and first.received_at else "",
        parsed.format is not Format.CASE and (untimed or (alone and first.copied)),
        first if alone and first.copied and not first.cut else None,
        lacks_a_body,
    )


def head_as_text(capture: Capture) -> str:
    """Returns a request's line, with its whole URL, and its headers, for the user to correct."""
    request = replace(capture.request, target=(capture.origin or "").encode() + capture.request.target)
    return request.head().decode("utf-8", "replace").replace("\r\n", "\n").rstrip()


def _name_by_event(capture: Capture, profile: Profile | None, alone: bool) -> str:
    body = likeliest(capture.readings[0]).body if capture.copied else capture.request.body
    arrival = Arrival(replace(capture.request, body=body), 0, timed=False)
    envelope = verify(arrival, Source("", None), profile, ()).envelope
    subject = (envelope.document_id or envelope.event_id or "")[-12:] if alone else None
    parts = [envelope.event_type or (profile.name if profile else _("pasted")), subject]
    return group_name("-".join(filter(None, parts)))


def _commonest_vendor(workspace: Workspace, requests: Sequence[Request]) -> str | None:
    counts = Counter(profile.name for each in requests if (profile := likely_vendor(workspace.vendors, each)))
    return max(counts, key=counts.__getitem__, default=None)


def suggest_reverify_with(workspace: Workspace, group: str, focus: int | None = None) -> VerifyWith:
    ids = [focus] if focus else search.of_source(workspace.log, group)[:50]
    return _suggest(
        workspace, [arrival.request for _row, arrival in deliveries.with_arrivals(workspace.log, ids)]
    )


def _suggest(workspace: Workspace, requests: Sequence[Request]) -> VerifyWith:
    """Picks the commonest vendor, and its source whose secret fits, or else its first with a secret."""
    if (vendor := _commonest_vendor(workspace, requests)) is None:
        return VerifyWith()
    own = (each for each in requests if _commonest_vendor(workspace, [each]) == vendor)
    samples = [Arrival(each, 0, timed=False) for each in islice(own, _MAX_TRIED)]
    with_secrets = {secret.source for secret in source_store.signing_secrets(workspace.log)}
    names = [
        each.name
        for each in source_store.all_sources(workspace.log)
        if each.vendor == vendor and each.name in with_secrets
    ]
    for name in names if len(names) > 1 else []:
        with suppress(HookscopeError):  # A secret that cannot be read fits nothing.
            verifier = ImportVerifier(workspace, VerifyWith(name))
            if any(verifier.verify(sample).verdict in AUTHENTIC for sample in samples):
                return VerifyWith(name, vendor=vendor)
    return VerifyWith(next(iter(names), None), vendor=vendor)
