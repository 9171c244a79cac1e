"""What to tell the user of a file before it is imported, and which source is likely to fit it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from hookscope.errors import HookscopeError
from hookscope.formats.capture import Reading
from hookscope.language import _, ngettext
from hookscope.model.request import Arrival, Request
from hookscope.model.verdict import AUTHENTIC
from hookscope.store import deliveries, search, settings
from hookscope.text import counted
from hookscope.usecases.import_checks import Check, Examiner
from hookscope.usecases.workspace import Workspace

_SAMPLED = 2000
_TRIED = 5


def description(found: Reading) -> str:
    count = len(found.captures)
    text = ngettext("{format}, with {count} request.", "{format}, with {count} requests.", count)
    return " ".join([text.format(format=found.format.label, count=counted(count)), *caveats(found)])


def caveats(found: Reading) -> list[str]:
    said = []
    if found.skipped:
        text = ngettext(
            "{count} entry is no HTTP request, and is left out.",
            "{count} entries are no HTTP requests, and are left out.",
            found.skipped,
        )
        said.append(text.format(count=counted(found.skipped)))
    if all(capture.received_at is None for capture in found.captures):
        said.append(_("It gives no arrival time, so the clock is not checked."))
    return said


def likely_check(workspace: Workspace, found: Reading) -> Check:
    return _likely(workspace, [capture.request for capture in found.captures[:_SAMPLED]])


def likely_check_again(workspace: Workspace, group: str, focus: int | None = None) -> Check:
    ids = [focus] if focus else search.of_source(workspace.log, group)[:50]
    return _likely(
        workspace, [arrival.request for _row, arrival in deliveries.with_arrivals(workspace.log, ids)]
    )


def _likely(workspace: Workspace, requests: Sequence[Request]) -> Check:
    """The commonest vendor, and of its sources one whose secret fits, or else the first with a secret."""
    vendors = [(profile.name, each) for each in requests if (profile := workspace.vendors.recognise(each))]
    if not vendors:
        return Check()
    [(vendor, _count)] = Counter(name for name, _request in vendors).most_common(1)
    samples = list(
        islice((Arrival(each, 0, timed=False) for name, each in vendors if name == vendor), _TRIED)
    )
    holders = {secret.source for secret in settings.signing_secrets(workspace.log)}
    names = [
        each.name
        for each in settings.sources(workspace.log)
        if each.vendor == vendor and each.name in holders
    ]
    for name in names if len(names) > 1 else []:
        with suppress(HookscopeError):  # A secret that cannot be read fits nothing.
            examiner = Examiner(workspace, Check(name))
            if any(examiner.judge(sample).verdict in AUTHENTIC for sample in samples):
                return Check(name, vendor=vendor)
    return Check(next(iter(names), None), vendor=vendor)
