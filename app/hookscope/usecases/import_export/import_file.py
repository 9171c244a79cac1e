"""Bringing requests from a file or the clipboard into the log, each import as a group of its own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hookscope.errors import HookscopeError
from hookscope.formats import detect, headers_and_body
from hookscope.formats.capture import Annotation, BadFile, Capture, ParsedFile
from hookscope.formats.names import MAX_FILE
from hookscope.i18n import _
from hookscope.model.cause import Explanation
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Verification
from hookscope.model.progress import Progress, fixed_progress, no_progress
from hookscope.model.provenance import Provenance, VerdictBasis
from hookscope.model.request import Arrival
from hookscope.store import deliveries, explanations, imports, search, send_attempts
from hookscope.store.database import Log, in_chunks
from hookscope.store.flags import FlagColumns
from hookscope.text import format_size
from hookscope.usecases.import_export.import_verify import ImportVerifier, VerifyWith
from hookscope.usecases.import_export.imports import ImportSummary, import_summary
from hookscope.usecases.workspace import Workspace

_READ_CHUNK_BYTES = 8 << 20
_BATCH_BYTES = 4 << 20


class _Row(NamedTuple):
    capture: Capture
    arrival: Arrival
    verification: Verification
    provenance: Provenance
    explanation: Explanation


def file_bytes(path: Path, progress: Progress = no_progress) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE:
            raise _too_large(path.name)
        with path.open("rb") as stream:
            return stream_bytes(stream, path.name, progress)
    except OSError as error:
        raise BadFile(
            _("{path} cannot be read: {reason}.").format(path=path, reason=error.strerror)
        ) from None


def stream_bytes(stream: BinaryIO, name: str, progress: Progress = no_progress) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(_READ_CHUNK_BYTES):
        progress(0, 0)
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_FILE:
            raise _too_large(name)
    return b"".join(pieces)


def read_file(path: Path, progress: Progress = no_progress) -> ParsedFile:
    data = file_bytes(path, progress)
    try:
        return detect.read(data, progress)
    except BadFile as error:
        raise BadFile(f"{path.name}: {error}") from None


def read_text(data: bytes, progress: Progress = no_progress) -> ParsedFile:
    if len(data) > MAX_FILE:
        raise _too_large(_("The text"))
    return detect.read(data, progress)


def read_parts(headers: bytes, body: bytes) -> ParsedFile:
    return headers_and_body.read(headers, body)


def _too_large(name: str) -> HookscopeError:
    problem = _("{name} is larger than {limit}, the most that can be imported. Export fewer requests.")
    return BadFile(problem.format(name=name, limit=format_size(MAX_FILE)))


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
                deliveries.append_all(db.conn, [_log_row(taken, row) for row in rows])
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
        deliveries.delete(log, [*search.of_source(log, unfinished), *search.of_source(log, group)])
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
    arrival = Arrival(capture.request, capture.received_at or now, capture.cut, timed, capture.lossy)
    if (case_verdict := capture.case_verdict) and verifier.basis is VerdictBasis.NOTHING:
        return _Row(
            capture, arrival, case_verdict.verification, case_verdict.provenance, case_verdict.explanation
        )
    arrival, verification = verifier.verify_candidates(arrival, capture.other_bodies)
    explanation = verifier.causes_to_keep(arrival, verification, progress)
    return _Row(capture, arrival, verification, verifier.provenance(capture.origin), explanation)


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
    return deliveries.new_row(group, row.arrival, row.verification, capture.status, capture.answered, ruled)


def _save_details(log: Log, delivery_id: int, row: _Row, new_ids: dict[int | None, int]) -> None:
    """Saves a delivery's provenance, causes, annotation, send attempts and case file flags.

    `new_ids` maps a case file's ids to the log's.
    """
    capture, case_verdict = row.capture, row.capture.case_verdict
    imports.save_provenance(log, delivery_id, row.provenance)
    explanations.record(log, delivery_id, row.explanation)
    if capture.annotation != Annotation():
        deliveries.annotate(log, [delivery_id], **capture.annotation._asdict())
    if case_verdict and case_verdict.replies:
        send_attempts.record(log, delivery_id, case_verdict.replies)
    if case_verdict and row.provenance.basis is VerdictBasis.FILE:
        first, repeat_of, late_after = map(new_ids.get, case_verdict.links)
        imports.impose_flags(
            log, delivery_id, FlagColumns(case_verdict.flags.value, first, repeat_of, late_after)
        )
        new_ids[case_verdict.id] = delivery_id
