"""Streaks of like failures, which incidents are made of. Each block's are kept, and joined when read."""

from collections.abc import Iterable

from msgspec import Struct

from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.traffic import FailureKind
from hookscope.store.database import REJECTED_VERDICTS, Log

MIN_FAILURES = 3
"""A shorter streak is no incident."""
RECOVERY = 5
"""This many deliveries in a row without the failure end a streak."""
MAX_PAUSE_MS = 3600 * 1000

WITH_FIRST_VERDICTS = "deliveries LEFT JOIN first_verdicts USING (id)"
_IMPORTED = f"source GLOB '{IMPORT_PREFIX}*'"
FAILURE_KIND = f"""CASE
    WHEN NOT answered AND coalesce(first_verdict, verdict) IN {REJECTED_VERDICTS} AND NOT {_IMPORTED}
        THEN '{FailureKind.REFUSED}'
    WHEN verdict IN {REJECTED_VERDICTS} THEN '{FailureKind.INVALID}'
    WHEN NOT answered AND (status NOTNULL OR NOT {_IMPORTED}) THEN '{FailureKind.UNANSWERED}' END"""
"""SQL for how a row of `WITH_FIRST_VERDICTS` failed, or NULL. An import may not say what was answered."""


class Streak(Struct, array_like=True, gc=False):
    """Deliveries of one source that failed in one way, with few others between them."""

    source: str
    kind: FailureKind
    reason: str | int | None
    """The verdict, or for `UNANSWERED` the status."""
    first_id: int
    last_id: int
    first_place: int
    """How many deliveries of the source came before its first."""
    last_place: int
    first_at: int
    last_at: int
    count: int
    verified: int
    """How many have verified since they arrived."""
    secret_added_at: int | None

    def absorb(self, later: "Streak") -> bool:
        """Takes in a later streak of the same failure, unless the source had recovered before it."""
        if (
            later.first_place - self.last_place > RECOVERY
            or abs(later.first_at - self.last_at) > MAX_PAUSE_MS
            or (self.secret_added_at is not None and later.first_at > self.secret_added_at)
        ):
            return False
        self.last_id, self.last_place = later.last_id, later.last_place
        self.first_at, self.last_at = min(self.first_at, later.first_at), max(self.last_at, later.last_at)
        self.count += later.count
        self.verified += later.verified
        self.secret_added_at = self.secret_added_at or later.secret_added_at
        return True


class BlockFailures(Struct, array_like=True):
    """One block's streaks, whose places count from the block's start, and its deliveries by source."""

    streaks: list[Streak]
    totals: dict[str, int]


def read_block(log: Log, ids: range) -> BlockFailures:
    rows = log.rows(
        f"""SELECT id, source, {FAILURE_KIND}, received_at, status, verdict, first_verdict, secret_added_at
        FROM {WITH_FIRST_VERDICTS} WHERE id BETWEEN ? AND ? ORDER BY id""",
        [ids[0], ids[-1]],
    )
    singles: list[Streak] = []
    totals: dict[str, int] = {}
    for id_, source, kind, at, status, verdict, first_verdict, added_at in rows:
        place = totals.get(source, 0)
        totals[source] = place + 1
        if kind:
            reason = {FailureKind.REFUSED: first_verdict or verdict, FailureKind.INVALID: verdict}.get(
                kind, status
            )
            verified = int(first_verdict is not None and verdict == "verified")
            singles.append(
                Streak(
                    source, FailureKind(kind), reason, id_, id_, place, place, at, at, 1, verified, added_at
                )
            )
    # A short streak can only grow by joining one in another block, so it must lie near an end of this one.
    kept = [
        each
        for each in _joined(singles)
        if each.count >= MIN_FAILURES
        or min(each.first_place, totals[each.source] - 1 - each.last_place) < RECOVERY
    ]
    return BlockFailures(kept, totals)


def across_blocks(blocks: Iterable[BlockFailures]) -> list[Streak]:
    """Joins the streaks of consecutive blocks, and returns the long ones in the order that they began."""
    streaks: list[Streak] = []
    before: dict[str, int] = {}
    for block in blocks:
        for streak in block.streaks:
            offset = before.get(streak.source, 0)
            streak.first_place += offset
            streak.last_place += offset
        streaks += block.streaks
        for source, total in block.totals.items():
            before[source] = before.get(source, 0) + total
    return [each for each in _joined(streaks) if each.count >= MIN_FAILURES]


def next_arrival(log: Log, streak: Streak) -> int | None:
    """Returns when the source's first delivery after a streak arrived."""
    sql = "SELECT received_at FROM deliveries WHERE source = ? AND id > ? ORDER BY id LIMIT 1"
    at: int | None = log.value(sql, [streak.source, streak.last_id])
    return at


def _joined(streaks: Iterable[Streak]) -> list[Streak]:
    joined: list[Streak] = []
    latest: dict[object, Streak] = {}
    for streak in streaks:
        failure = streak.source, streak.kind, streak.reason
        if failure not in latest or not latest[failure].absorb(streak):
            latest[failure] = streak
            joined.append(streak)
    return joined
