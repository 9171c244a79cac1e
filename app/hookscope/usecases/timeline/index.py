"""Keeps the table of documents current: with new deliveries, edits, settings and the passing of time."""

import hashlib
import time
from contextlib import nullcontext

import msgspec

from hookscope.model.clock import now_ms
from hookscope.model.document import STATE_NUMBERS, DocumentState, Problem, problem_bits
from hookscope.model.filter_text import read_terms
from hookscope.model.progress import Progress, no_progress
from hookscope.model.source import IMPORT_PREFIX
from hookscope.store import document_index, search
from hookscope.store import subscriptions as subscription_store
from hookscope.store.document_fields import OF_DOCUMENT, stored_name
from hookscope.store.document_index import DocumentBatch, DocumentRow
from hookscope.usecases.timeline.documents import Document, DocumentReader
from hookscope.usecases.workspace import Workspace

_RULES = 2
"""Raise this when the way that a row is derived changes, and every log derives its rows again."""
_BATCH = 1000
_BATCH_UNDER_LOCK = 200
_TRIES_WITHOUT_LOCK = 3


def advance_documents(workspace: Workspace) -> bool:
    """Takes one short step, as the indexer asks, and returns whether there was anything to do."""
    return _step(workspace, search.newest_id(workspace.log), now_ms(), _BATCH) is not None


def update_documents(
    workspace: Workspace, progress: Progress = no_progress, seconds: float = float("inf")
) -> int:
    """Brings the table up to the log as it is now, for at most `seconds`.

    Returns about how many deliveries are still to be read, which is 0 only if the table is current.
    """
    log, deadline = workspace.log, time.monotonic() + seconds
    up_to, now, lost = search.newest_id(log), now_ms(), 0
    total = left = backlog(workspace, up_to, now)
    while left and time.monotonic() < deadline:
        progress(max(0, total - left), total)
        # Other writers may keep undoing work that is done without the lock.
        locked = lost >= _TRIES_WITHOUT_LOCK
        with log.writing() if locked else nullcontext():
            saved = _step(workspace, up_to, now, _BATCH_UNDER_LOCK if locked else _BATCH)
        lost = lost + 1 if saved is False else 0
        left = backlog(workspace, up_to, now)
    return left


def update_for_filter(workspace: Workspace, text: str, progress: Progress = no_progress) -> None:
    """Brings the table up to date if a filter of deliveries asks about their documents."""
    if any(term.key in OF_DOCUMENT for term in read_terms(text)):
        update_documents(workspace, progress)


def backlog(workspace: Workspace, up_to: int, now: int) -> int:
    """Estimates how many deliveries and documents are still to be read."""
    starts = document_index.unread(workspace.log, _stamps(workspace), up_to)
    return sum(up_to - start for start in starts.values()) + document_index.count_outdated(workspace.log, now)


def _step(workspace: Workspace, up_to: int, now: int, size: int) -> bool | None:
    """Derives one batch. Returns whether it was stored, or None if there was nothing to derive."""
    version = document_index.version(workspace.log)
    if (batch := _next_batch(workspace, up_to, now, size)) is None:
        return None
    rows = [_row(document) for document in DocumentReader(workspace).by_refs(batch.refs)]
    return document_index.save(workspace.log, batch, rows, version)


def _next_batch(workspace: Workspace, up_to: int, now: int, size: int) -> DocumentBatch | None:
    log, stamps = workspace.log, _stamps(workspace)
    if starts := document_index.unread(log, stamps, up_to):
        source = max(starts, key=starts.__getitem__)  # New arrivals do not wait for an old backlog.
        return document_index.unread_batch(log, source, stamps[source], starts[source], up_to, size)
    return document_index.outdated_batch(log, now, size)


def _stamps(workspace: Workspace) -> dict[str, str]:
    """Hashes, for each source, all but its deliveries that its documents are derived from."""
    log, promises = workspace.log, workspace.vendors.promises
    promised = sorted((name, msgspec.json.encode(each)) for name, each in promises.items())
    shared = [_RULES, list(Problem), list(DocumentState), promised]
    base = hashlib.sha256(msgspec.json.encode(shared)).hexdigest()
    name_fields, listed = document_index.name_fields(log), document_index.listed_sources(log)
    stamps = {}
    for source in document_index.sources_in_use(log):
        subscribed = subscription_store.subscribed_events(log, source) if source in listed else None
        extent = document_index.import_extent(log, source) if source.startswith(IMPORT_PREFIX) else None
        own = [base, name_fields.get(source), sorted(subscribed or ()), extent]
        stamps[source] = hashlib.sha256(msgspec.json.encode(own)).hexdigest()
    return stamps


def _row(document: Document) -> DocumentRow:
    timeline = document.timeline
    times = timeline.times
    return DocumentRow(
        document.key,
        STATE_NUMBERS[document.state],
        problem_bits(document.problems),
        document.sequence,
        len(timeline.events),
        min(times, default=None),
        document.took,
        document.first_at,
        document.last_at,
        timeline.changes_at,
        document.source,
        document.vendor,
        stored_name(timeline.name),
        document.id,
        document.claim,
        document.traits,
    )
