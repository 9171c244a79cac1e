"""Bringing requests from a file or the clipboard into the log, each import as a group of its own."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

from hookscope.errors import HookscopeError
from hookscope.formats import parts, reading
from hookscope.formats.capture import BadFile, Capture, Marking, Reading
from hookscope.formats.kinds import MAX_FILE
from hookscope.language import _
from hookscope.model.cause import Explanation
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Judgement
from hookscope.model.progress import Progress, unwatched
from hookscope.model.provenance import Basis, Provenance
from hookscope.model.request import Arrival
from hookscope.store import deliveries, explanations, imports, replies, search
from hookscope.store.deliveries import Answer
from hookscope.store.flags import Marks
from hookscope.store.log import Log, in_chunks
from hookscope.text import byte_size
from hookscope.usecases.import_checks import Check, Examiner, held_at
from hookscope.usecases.import_groups import Imported, summed_up
from hookscope.usecases.workspace import Workspace

_READ_AT_ONCE = 8 << 20
_WRITTEN_AT_ONCE = 4 << 20


class _Row(NamedTuple):
    capture: Capture
    arrival: Arrival
    judgement: Judgement
    provenance: Provenance
    explanation: Explanation


def file_bytes(path: Path, progress: Progress = unwatched) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE:
            raise _too_large(path.name)
        with path.open("rb") as stream:
            return stream_bytes(stream, path.name, progress)
    except OSError as error:
        raise BadFile(
            _("{path} cannot be read: {reason}.").format(path=path, reason=error.strerror)
        ) from None


def stream_bytes(stream: BinaryIO, name: str, progress: Progress = unwatched) -> bytes:
    pieces, size = [], 0
    while piece := stream.read(_READ_AT_ONCE):
        progress(0, 0)
        pieces.append(piece)
        if (size := size + len(piece)) > MAX_FILE:
            raise _too_large(name)
    return b"".join(pieces)


def read_file(path: Path, progress: Progress = unwatched) -> Reading:
    data = file_bytes(path, progress)
    try:
        return reading.read(data, progress)
    except BadFile as error:
        raise BadFile(f"{path.name}: {error}") from None


def read_text(data: bytes, progress: Progress = unwatched) -> Reading:
    if len(data) > MAX_FILE:
        raise _too_large(_("The text"))
    return reading.read(data, progress)


def read_parts(headers: bytes, body: bytes) -> Reading:
    return parts.read(headers, body)


def _too_large(name: str) -> HookscopeError:
    problem = _("{name} is larger than {limit}, the most that can be imported. Export fewer requests.")
    return BadFile(problem.format(name=name, limit=byte_size(MAX_FILE)))


def add(
    workspace: Workspace, found: Reading, name: str, check: Check, progress: Progress = unwatched
) -> Imported:
    """All of them, or none if this fails or is cancelled. A case file's verdicts stand, unless checked."""
    examiner, log, name = Examiner(workspace, check), workspace.log, group_name(name)
    # It is written in many transactions. If the process is killed, the name tells that some are missing.
    unfinished = group = ""
    new_ids: dict[int | None, int] = {}
    try:
        for rows in _judged_batches(examiner, found.captures, progress):
            with log.writing() as db:
                taken = unfinished or imports.free_group(log, f"unfinished-{name}")
                deliveries.append_all(db.conn, [_log_row(taken, row) for row in rows])
                for delivery_id, row in enumerate(rows, search.newest_id(log) - len(rows) + 1):
                    _write_the_rest(log, delivery_id, row, new_ids)
            unfinished = taken  # Until a row is committed, another import may take the name.
        progress(len(found.captures), len(found.captures))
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
    examiner.hold_typed_secret(group)
    return summed_up(workspace, group)


def group_name(wanted: str) -> str:
    """One that a filter can name without quotes."""
    return re.sub(r"[^\w.-]+", "-", wanted)[:48].strip("-.") or "import"


def _judged(examiner: Examiner, capture: Capture, now: int, progress: Progress) -> _Row:
    timed = capture.received_at is not None
    arrival = Arrival(capture.request, capture.received_at or now, capture.cut, timed, capture.lossy)
    if (testimony := capture.testimony) and examiner.basis is Basis.NOTHING:
        return _Row(capture, arrival, testimony.judgement, testimony.provenance, testimony.explanation)
    arrival, judgement = examiner.judge_readings(arrival, capture.other_bodies)
    explanation = examiner.causes_to_keep(arrival, judgement, progress)
    return _Row(capture, arrival, judgement, examiner.provenance(capture.origin), explanation)


def _judged_batches(examiner: Examiner, captures: list[Capture], progress: Progress) -> Iterator[list[_Row]]:
    """Judged before the write lock is taken, and small, so that the receiver waits as little as can be."""
    now = now_ms()
    for places in in_chunks(range(len(captures)), progress):
        report, batch, size = held_at(progress, places[0], len(captures)), [], 0
        for place in places:
            batch.append(_judged(examiner, captures[place], now, report))
            size += len(captures[place].request.body)
            if size >= _WRITTEN_AT_ONCE or place == places[-1]:
                yield batch
                batch, size = [], 0


def _log_row(group: str, row: _Row) -> deliveries.Row:
    capture = row.capture
    answer = Answer(capture.status, capture.answered, bool(capture.testimony and capture.testimony.ruled))
    return deliveries.new_row(group, row.arrival, row.judgement, answer)


def _write_the_rest(log: Log, delivery_id: int, row: _Row, new_ids: dict[int | None, int]) -> None:
    """`new_ids` maps a case file's ids to the log's."""
    capture, testimony = row.capture, row.capture.testimony
    imports.note_provenance(log, delivery_id, row.provenance)
    explanations.record(log, delivery_id, row.explanation)
    if capture.marking != Marking():
        deliveries.annotate(log, [delivery_id], **capture.marking._asdict())
    if testimony and testimony.replies:
        replies.record(log, delivery_id, testimony.replies)
    if testimony and row.provenance.basis is Basis.FILE:
        first, repeat_of, late_after = map(new_ids.get, testimony.links)
        imports.impose_marks(log, delivery_id, Marks(testimony.flags.value, first, repeat_of, late_after))
        new_ids[testimony.id] = delivery_id
