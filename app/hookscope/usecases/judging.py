"""Judging logged deliveries again, each at its own arrival time. The status that was answered stays."""

from collections.abc import Iterator, Sequence

from hookscope.model.delivery import Delivery, Judgement
from hookscope.model.progress import Progress, unwatched
from hookscope.model.request import Arrival
from hookscope.model.source import INBOX, Key, Source, addressee
from hookscope.model.verdict import AUTHENTIC, DIGEST_HELD, TRY_AGAIN, Verdict
from hookscope.store import deliveries, flags, search, settings
from hookscope.store.log import in_chunks
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.judge import judge, judge_envelope, judge_payload

_NO_SECRET_MATCHED = (Verdict.UNVERIFIED, Verdict.MALFORMED, Verdict.BAD_SIGNATURE, Verdict.INCONCLUSIVE)


def judge_failed_again(workspace: Workspace, source: Source, progress: Progress = unwatched) -> None:
    """After a secret was added, or made live again."""
    ids = search.of_source(workspace.log, source.name, _NO_SECRET_MATCHED)
    judge_again(workspace, source, ids, progress)


def judge_all_again(workspace: Workspace, source: Source, progress: Progress = unwatched) -> None:
    """After the source's vendor, fields or expectations changed."""
    judge_again(workspace, source, search.of_source(workspace.log, source.name), progress)


def catch_up(workspace: Workspace, progress: Progress = unwatched) -> None:
    """Finish what a crash interrupted, and judge what arrived while its secret could not be read."""
    flags.settle(workspace.log, progress)
    for source in settings.sources(workspace.log):
        secrets = settings.signing_secrets(workspace.log, source.name)
        if any(key.value for key in workspace.vault.keys(secrets)):
            waiting = search.of_source(workspace.log, source.name, [Verdict.UNVERIFIED])
            judge_again(workspace, source, waiting, progress)


def adopt_from_inbox(workspace: Workspace, source: Source, progress: Progress = unwatched) -> int:
    """Move to a new source what was sent to its address before it existed. Returns how many moved."""
    log = workspace.log
    addressed = [
        delivery.id
        for delivery in deliveries.stream(log, search.of_source(log, INBOX.name), progress)
        if addressee(delivery.method, delivery.target.encode()) == source.name
    ]
    judge_again(workspace, source, addressed, progress)
    return len(addressed)


def judge_again(
    workspace: Workspace, source: Source, ids: Sequence[int], progress: Progress = unwatched
) -> None:
    """The deliveries end up in `source`, wherever they were."""
    if not ids:
        return
    log = workspace.log
    keys = workspace.vault.keys(reversed(settings.signing_secrets(log, source.name)))
    try:
        for chunk in in_chunks(ids, progress):
            # Judged before the write lock is taken, so that the receiver waits as little as can be.
            deliveries.revise(log, source.name, list(_judgements(workspace, source, keys, chunk)))
    finally:
        flags.settle(log)


def _judgements(
    workspace: Workspace, source: Source, keys: list[Key], ids: Sequence[int]
) -> Iterator[tuple[int, Judgement]]:
    for delivery, arrival in deliveries.with_arrivals(workspace.log, ids):
        if judgement := _judgement(workspace, source, keys, delivery, arrival):
            yield delivery.id, judgement


def _judgement(
    workspace: Workspace, source: Source, keys: list[Key], delivery: Delivery, arrival: Arrival
) -> Judgement | None:
    """A signature that held once is not checked again: its secret may since have been removed."""
    held = delivery.verdict in DIGEST_HELD
    profile = workspace.vendors.get(delivery.vendor if held else source.vendor)
    if profile is None:
        return None
    if delivery.verdict in AUTHENTIC:
        return judge_payload(arrival, source, profile, delivery.secret_id)
    if not held:
        judgement = judge(arrival, source, profile, keys)
        if keys and judgement.status != TRY_AGAIN:
            return judgement
    return judge_envelope(arrival, source, profile, delivery.verdict, delivery.status, delivery.secret_id)
