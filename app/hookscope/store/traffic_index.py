"""The summary of each block of 256 deliveries, from which the chart and the incidents are read.

Blocks go by id and not by time, so the summary is small whether the log spans a minute or a year.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import msgspec

from hookscope.model.progress import Progress
from hookscope.model.traffic import DeliveryOutcome, FailureKind
from hookscope.model.verdict import REPEAT
from hookscope.store import failure_streaks
from hookscope.store.database import Log
from hookscope.store.failure_streaks import FAILURE_KIND, WITH_FIRST_VERDICTS, BlockFailures, Streak
from hookscope.store.id_span import id_span

BLOCK = 256
"""The triggers of the migration assume this size."""
_BLOCKS_A_STEP = 32

_NUMBER = {outcome: number for number, outcome in enumerate(DeliveryOutcome)}
OUTCOME = f"""CASE {FAILURE_KIND}
    WHEN '{FailureKind.REFUSED}' THEN {_NUMBER[DeliveryOutcome.REFUSED]}
    WHEN '{FailureKind.INVALID}' THEN {_NUMBER[DeliveryOutcome.REFUSED]}
    WHEN '{FailureKind.UNANSWERED}' THEN {_NUMBER[DeliveryOutcome.UNANSWERED]}
    ELSE CASE WHEN verdict != 'verified' THEN {_NUMBER[DeliveryOutcome.UNVERIFIED]}
        WHEN flags & {REPEAT.value} THEN {_NUMBER[DeliveryOutcome.REPEAT]}
        ELSE {_NUMBER[DeliveryOutcome.VERIFIED]} END END"""
"""SQL for the place in `DeliveryOutcome` of a row of `WITH_FIRST_VERDICTS`."""

_GROUPS = "source, vendor, event_type, method, status, verdict, flags"
_decode = msgspec.msgpack.Decoder(BlockFailures).decode


def advance(log: Log) -> bool:
    """Summarises some of the full blocks that lack a summary, and returns whether there were any."""
    blocks = unsummarised(log)[:-1][:_BLOCKS_A_STEP]
    if not blocks:
        return False
    edits = _edits(log)
    summaries = [_summary(log, block) for block in blocks]  # Before the lock, which the receiver needs.
    with log.writing() as db:
        if _edits(log) != edits:
            summaries = [_summary(log, block) for block in blocks[: _BLOCKS_A_STEP // 4]]
        for heading, counts in summaries:
            if db.execute("INSERT OR IGNORE INTO traffic_blocks VALUES (?, ?, ?, ?)", heading).rowcount:
                db.conn.executemany(f"INSERT INTO traffic_counts VALUES ({', '.join('?' * 12)})", counts)
    return True


def unsummarised(log: Log) -> list[int]:
    """Returns the blocks that have no summary. The last is the newest, which may still grow."""
    if not (ids := id_span(log)):
        return []
    full = range(ids[0] // BLOCK, ids[-1] // BLOCK)
    stored = f"FROM traffic_blocks WHERE block >= {full.start} AND block < {full.stop}"
    if log.value(f"SELECT count(*) {stored}") == len(full):
        return [full.stop]
    known = {block for (block,) in log.rows(f"SELECT block {stored}")}
    return [*(block for block in full if block not in known), full.stop]


@contextmanager
def snapshot(log: Log) -> Iterator[None]:
    """Makes the queries inside see one state of the log, since an edit drops its block's summary."""
    log.rows("BEGIN")
    try:
        yield
    finally:
        log.connection.rollback()


def streaks(log: Log, progress: Progress) -> list[Streak]:
    """Returns every streak of like failures that is long enough to be an incident, oldest first."""
    with snapshot(log):
        blocks = {
            block: _decode(kept) for block, kept in log.rows("SELECT block, failures FROM traffic_blocks")
        }
        for block in unsummarised(log):
            progress(0, 0)
            blocks[block] = failure_streaks.read_block(log, _ids(block))
    return failure_streaks.across_blocks(blocks[block] for block in sorted(blocks))


def _ids(block: int) -> range:
    return range(block * BLOCK, (block + 1) * BLOCK)


def _edits(log: Log) -> int:
    return int(log.value("SELECT edits FROM counters"))


def _summary(log: Log, block: int) -> tuple[Sequence[object], list[Any]]:
    """Returns a block's row of `traffic_blocks`, and its rows of `traffic_counts`."""
    ids = _ids(block)
    counts = log.rows(
        f"""SELECT ?, {_GROUPS}, {OUTCOME} AS outcome, count(*), min(received_at), max(received_at)
        FROM {WITH_FIRST_VERDICTS} WHERE id BETWEEN ? AND ? GROUP BY outcome, {_GROUPS}""",
        [block, ids[0], ids[-1]],
    )
    times = [at for row in counts for at in row[-2:]]
    failures = msgspec.msgpack.encode(failure_streaks.read_block(log, ids))
    return (block, min(times, default=None), max(times, default=None), failures), counts
