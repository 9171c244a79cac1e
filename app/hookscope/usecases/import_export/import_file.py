"""Bringing requests from a file or the clipboard into the log, each import as a group of its own."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from msgspec.structs import replace

from hookscope.formats.capture import Annotation, Capture, ParsedFile
from hookscope.masking.marker import has_masked_body
from hookscope.model.clock import now_ms
from hookscope.model.origin import origin_in_file
from hookscope.model.progress import Progress, fixed_progress, no_progress
from hookscope.model.provenance import VerdictBasis
from hookscope.model.request import Arrival
from hookscope.model.source import INBOX
from hookscope.store import (
    deletion,
    deliveries,
    imports,
    search,
    secret_spans,
    send_attempts,
)
from hookscope.store.database import Log, in_chunks
from hookscope.store.flag_rules import FlagColumns
from hookscope.usecases.import_export.import_verify import CheckedImport, ImportVerifier, VerifyWith
from hookscope.usecases.import_export.imports import ImportSummary, import_summary, save_findings
from hookscope.usecases.import_export.read_input import enough_memory
from hookscope.usecases.import_export.signed_reading import ImportedRequest
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import with_batch_and_rules
from hookscope.vendors.payload import Payload

_BATCH_BYTES = 4 << 20


class _Row(NamedTuple):
    capture: Capture
    checked: CheckedImport


@enough_memory()
def import_requests(
    workspace: Workspace,
    parsed: ParsedFile,
    name: str,
    verify_with: VerifyWith,
    progress: Progress = no_progress,
) -> ImportSummary:
    """Verifies a file's requests and adds them to the log: all, or none on failure or cancellation.

    A case file's verdicts are kept, unless a source or secret is given to verify with.
    """
    verifier, log, name = ImportVerifier(workspace, verify_with), workspace.log, group_name(name)
    # It is written in many transactions. If the process is killed, the name tells that some are missing.
    unfinished = group = ""
    new_ids: dict[int | None, int] = {}
    try:
        for rows in _verified_batches(verifier, parsed.captures, progress):
            with log.writing() as db:
                taken = unfinished or imports.free_group(log, f"unfinished-{name}")
                added = deliveries.append_all(db.conn, [_log_row(taken, row) for row in rows])
                requests = [row.checked.arrival.request for row in rows]
                secret_spans.record(db.conn, verifier.secret_search, zip(added, requests, strict=True))
                for delivery_id, row in enumerate(rows, search.newest_id(log) - len(rows) + 1):
                    _save_details(log, delivery_id, row, new_ids)
            unfinished = taken  # Until a row is committed, another import may take the name.
        progress(len(parsed.captures), len(parsed.captures))
        for ids in in_chunks(search.of_source(log, unfinished)):
            with log.writing():
                taken = group or imports.free_group(log, name)
                imports.rename(log, ids, taken)
            group = taken
    except BaseException:
        deletion.delete(log, [*search.of_source(log, unfinished), *search.of_source(log, group)])
        raise
    finally:
        log.disconnect()  # Its cached statements hold copies of the bodies.
    verifier.hold_typed_secret(group)
    return import_summary(workspace, group)


def group_name(wanted: str) -> str:
    """Turns a name into one that a filter can use without quotes."""
    return re.sub(r"[^\w.-]+", "-", wanted)[:48].strip("-.") or "import"


def _verified_row(verifier: ImportVerifier, capture: Capture, now: int, progress: Progress) -> _Row:
    timed = capture.received_at is not None
    lossy = capture.lossy or has_masked_body(capture.request)
    arrival = Arrival(
        capture.request,
        capture.received_at or now,
        capture.cut,
        timed,
        lossy,
        capture.oddities,
        capture.defect,
        origin_in_file(capture.request, capture.origin),
    )
    if (case_verdict := capture.case_verdict) and verifier.basis is VerdictBasis.NOTHING:
        verification, provenance = case_verdict.verification, case_verdict.provenance
        arrival = verifier.without_tokens(arrival, None)
        profile, source = verifier.profile_named(verification.vendor), provenance.source or INBOX
        envelope = with_batch_and_rules(verification.envelope, profile, source, Payload(capture.request))
        verification = replace(verification, envelope=envelope)
        return _Row(capture, CheckedImport(arrival, verification, provenance, case_verdict.explanation))
    restored = case_verdict.provenance.restored if case_verdict else capture.restored
    imported = ImportedRequest(arrival, capture.readings, restored, capture.copied, capture.lookalikes)
    text = capture.paste.text if capture.paste else b""
    return _Row(capture, verifier.check(imported, text, capture.origin, progress))


def _verified_batches(
    verifier: ImportVerifier, captures: list[Capture], progress: Progress
) -> Iterator[list[_Row]]:
    """Yields verified rows in small batches.

    They are verified before the write lock is taken, so that the receiver waits as little as possible.
    """
    now = now_ms()
    for indexes in in_chunks(range(len(captures)), progress):
        report, batch, size = fixed_progress(progress, indexes[0], len(captures)), [], 0
        for index in indexes:
            batch.append(_verified_row(verifier, captures[index], now, report))
            size += len(captures[index].request.body)
            if size >= _BATCH_BYTES or index == indexes[-1]:
                yield batch
                batch, size = [], 0


def _log_row(group: str, row: _Row) -> deliveries.NewRow:
    capture = row.capture
    ruled = bool(capture.case_verdict and capture.case_verdict.ruled)
    return deliveries.new_row(
        group, row.checked.arrival, row.checked.verification, capture.status, capture.answered, ruled
    )


def _save_details(log: Log, delivery_id: int, row: _Row, new_ids: dict[int | None, int]) -> None:
    """Saves a delivery's provenance, causes, annotation, send attempts and case file flags.

    `new_ids` maps a case file's ids to the log's.
    """
    capture, case_verdict = row.capture, row.capture.case_verdict
    save_findings(log, delivery_id, row.checked)
    if capture.annotation != Annotation():
        deliveries.annotate(log, [delivery_id], **capture.annotation._asdict())
    if case_verdict and case_verdict.replies:
        send_attempts.record(log, delivery_id, case_verdict.replies)
    if case_verdict and row.checked.provenance.basis is VerdictBasis.FILE:
        first, repeat_of, late_after = map(new_ids.get, case_verdict.links)
        imports.impose_flags(
            log, delivery_id, FlagColumns(case_verdict.flags.value, first, repeat_of, late_after)
        )
        new_ids[case_verdict.id] = delivery_id
