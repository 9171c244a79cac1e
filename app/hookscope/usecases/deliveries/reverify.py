"""Verifying logged deliveries again, each as of its arrival time. The status that was sent stays."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeVar

from msgspec.structs import replace

from hookscope.model.delivery import Delivery, Verification
from hookscope.model.progress import Progress, fixed_progress, no_progress
from hookscope.model.request import Arrival
from hookscope.model.source import INBOX, Key, Source, named_source
from hookscope.model.verdict import AUTHENTIC, DIGEST_MATCHED, TRY_AGAIN, Verdict
from hookscope.store import deliveries, flags, search
from hookscope.store import sources as source_store
from hookscope.store.database import Log, in_chunks
from hookscope.store.own_keys import note_test_keys
from hookscope.usecases.sources.context import settings_of
from hookscope.usecases.sources.tokens import TokenUnavailable, with_tokens, withhold_logged_tokens
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.methods import receives
from hookscope.vendors.signing.verify import verify, verify_payload, with_known_verdict

T = TypeVar("T")

_NO_SECRET_MATCHED = (Verdict.UNVERIFIED, Verdict.MALFORMED, Verdict.BAD_SIGNATURE, Verdict.INCONCLUSIVE)


def reverify_failed(workspace: Workspace, source: Source, progress: Progress = no_progress) -> None:
    """Verifies again the deliveries that no secret matched, after one is added or revived."""
    ids = search.of_source(workspace.log, source.name, _NO_SECRET_MATCHED)
    withhold_logged_tokens(workspace, source, ids, progress)
    reverify(workspace, source, ids, progress)


def reverify_all(workspace: Workspace, source: Source, progress: Progress = no_progress) -> None:
    """Verifies all of a source's deliveries again, after its vendor or settings change."""
    workspace.drain_spool()
    ids = search.of_source(workspace.log, source.name)
    withhold_logged_tokens(workspace, source, ids, progress)
    reverify(workspace, source, ids, progress)


def reverify_at_start(workspace: Workspace, progress: Progress = no_progress) -> None:
    """Finishes flag updates that a crash interrupted, and verifies what arrived with no readable secret."""
    flags.settle(workspace.log, progress)
    for source in source_store.all_sources(workspace.log):
        secrets = source_store.signing_secrets(workspace.log, source.name)
        if any(key.value for key in workspace.vault.keys(secrets)):
            unverified = search.of_source(workspace.log, source.name, [Verdict.UNVERIFIED])
            withhold_logged_tokens(workspace, source, unverified, progress)
            reverify(workspace, source, unverified, progress)


def adopt_from_inbox(workspace: Workspace, source: Source, progress: Progress = no_progress) -> int:
    """Move to a new source what was sent to its address before it existed. Returns how many moved."""
    log = workspace.log
    profile = workspace.vendors.get(source.vendor)
    named = [
        delivery.id
        for delivery in deliveries.stream(log, search.of_source(log, INBOX.name), progress)
        if (named_source(delivery.target.encode()) or "").lower() == source.name.lower()
    ]
    addressed = [
        each.id
        for each, arrival in deliveries.with_arrivals(log, named)
        if receives(profile, arrival.request)
    ]
    reverify(workspace, source, addressed, progress)
    return len(addressed)


def reverify(
    workspace: Workspace, source: Source, ids: Sequence[int], progress: Progress = no_progress
) -> None:
    """Verifies deliveries with a source's settings and secrets, and moves them into that source."""
    if not ids:
        return
    log = workspace.log
    keys = workspace.vault.keys(reversed(source_store.signing_secrets(log, source.name)))
    note_test_keys(log, workspace.vendors.get(source.vendor), keys)
    verify_one = partial(_verification, workspace, source, keys, settings_of(workspace, source))
    reverify_each(
        log,
        ids,
        lambda delivery, arrival, _progress: verify_one(delivery, arrival),
        partial(deliveries.update_verifications, log, source.name),
        progress,
    )


def reverify_each(
    log: Log,
    ids: Sequence[int],
    verify_one: Callable[[Delivery, Arrival, Progress], T | None],
    save: Callable[[dict[int, T]], None],
    progress: Progress,
) -> None:
    """Verifies deliveries in chunks, saves each chunk's results by id, and then mends the flags.

    A delivery for which `verify_one` returns None is left as it is.
    """
    done = 0
    try:
        for chunk in in_chunks(ids, progress):
            # Verified before the write lock is taken, so that the receiver waits as little as can be.
            report = fixed_progress(progress, done, len(ids))
            results = {
                delivery.id: result
                for delivery, arrival in deliveries.with_arrivals(log, chunk)
                if (result := verify_one(delivery, arrival, report)) is not None
            }
            save(results)
            done += len(chunk)
    finally:
        flags.settle(log)


def _verification(
    workspace: Workspace,
    source: Source,
    keys: list[Key],
    settings: dict[str, str],
    delivery: Delivery,
    arrival: Arrival,
) -> Verification | None:
    """Verifies one delivery again, or returns None if its vendor's profile is missing.

    A signature that matched once is not checked again: its secret may since have been removed.
    """
    digest_matched = delivery.verdict in DIGEST_MATCHED
    profile = workspace.vendors.get(delivery.vendor if digest_matched else source.vendor)
    if profile is None:
        return None if digest_matched or source.vendor else verify(arrival, source, None, ())
    if delivery.verdict in AUTHENTIC:
        return verify_payload(arrival, source, profile, delivery.secret_id)
    if not digest_matched:
        try:
            as_sent = replace(arrival, request=with_tokens(workspace, arrival))
        except TokenUnavailable:
            as_sent, keys = arrival, []  # Its verdict then stays.
        verification = verify(as_sent, source, profile, keys, settings)
        if keys and verification.response.status != TRY_AGAIN:
            return verification
    return with_known_verdict(arrival, source, profile, delivery.verdict, delivery.status, delivery.secret_id)
