"""What to tell the user of a file before it is imported, and which source is likely to fit it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from hookscope.errors import HookscopeError
from hookscope.formats.capture import ParsedFile
from hookscope.formats.registry import format_label
from hookscope.i18n import _, ngettext
from hookscope.model.request import Arrival, Request
from hookscope.model.verdict import AUTHENTIC
from hookscope.store import deliveries, search
from hookscope.store import sources as source_store
from hookscope.text import format_count
from hookscope.usecases.import_export.import_verify import ImportVerifier, VerifyWith
from hookscope.usecases.workspace import Workspace

_MAX_SAMPLED = 2000
_MAX_TRIED = 5


def describe_file(parsed: ParsedFile) -> str:
    count = len(parsed.captures)
    text = ngettext("{format}, with {count} request.", "{format}, with {count} requests.", count)
    return " ".join(
        [text.format(format=format_label(parsed.format), count=format_count(count)), *file_caveats(parsed)]
    )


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


def suggest_verify_with(workspace: Workspace, parsed: ParsedFile) -> VerifyWith:
    return _suggest(workspace, [capture.request for capture in parsed.captures[:_MAX_SAMPLED]])


def suggest_reverify_with(workspace: Workspace, group: str, focus: int | None = None) -> VerifyWith:
    ids = [focus] if focus else search.of_source(workspace.log, group)[:50]
    return _suggest(
        workspace, [arrival.request for _row, arrival in deliveries.with_arrivals(workspace.log, ids)]
    )


def _suggest(workspace: Workspace, requests: Sequence[Request]) -> VerifyWith:
    """Picks the commonest vendor, and its source whose secret fits, or else its first with a secret."""
    vendors = [(profile.name, each) for each in requests if (profile := workspace.vendors.recognise(each))]
    if not vendors:
        return VerifyWith()
    [(vendor, _count)] = Counter(name for name, _request in vendors).most_common(1)
    samples = list(
        islice((Arrival(each, 0, timed=False) for name, each in vendors if name == vendor), _MAX_TRIED)
    )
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
