"""Counts that the log keeps up to date as it is written."""

from collections import Counter
from collections.abc import Sequence

from msgspec import Struct

from hookscope.model.verdict import AUTHENTIC, Flag, Verdict
from hookscope.store.database import Log, sql_in
from hookscope.store.filters import asks_about_sending

ROW_OVERHEAD = 1024
"""About what a delivery takes on disk beyond its own bytes."""


class Count(Struct, frozen=True):
    source: str
    verdict: Verdict
    flags: Flag
    count: int


class ChangeCounters(Struct, frozen=True):
    """Counters of the log's changes. A view is out of date when they differ from those it last saw."""

    newest_id: int
    settings: int
    edits: int
    refused: int
    replies: int
    """Counts changes to send attempts and the forwarding queue, which alter no verdict or flag."""

    def edits_for(self, filter_text: str) -> int:
        """Return a number that grows whenever an old delivery may start or stop matching this filter."""
        return self.edits + self.replies * asks_about_sending(filter_text)


def all_counts(log: Log) -> list[Count]:
    rows = log.rows("SELECT source, verdict, flags, count FROM tallies WHERE count > 0")
    return [Count(source, Verdict(verdict), Flag(flags), count) for source, verdict, flags, count in rows]


def change_counters(log: Log) -> ChangeCounters:
    newest = "SELECT coalesce(max(id), 0) FROM deliveries"
    return ChangeCounters(*log.rows(f"SELECT ({newest}), settings, edits, refused, replies FROM counters")[0])


def unsigned_bytes(log: Log) -> Counter[str]:
    """Estimate for each source the disk space taken by requests that a stranger could have sent."""
    rows = log.rows(
        f"SELECT source, sum(size + count * {ROW_OVERHEAD}) FROM tallies "
        f"WHERE verdict NOT IN ({', '.join('?' * len(AUTHENTIC))}) GROUP BY source",
        [*AUTHENTIC],
    )
    return Counter(dict(rows))


def copy_bytes(log: Log) -> Counter[str]:
    """Estimate for each source the disk space taken by exact copies of signed deliveries."""
    return Counter(dict(log.rows("SELECT source, size FROM copy_totals")))


def count_copies(log: Log, ids: Sequence[int]) -> None:
    """Charge these deliveries to their source's room for copies, until they are deleted."""
    with log.writing() as db:
        db.execute(
            f"INSERT INTO copies SELECT id, source, size + {ROW_OVERHEAD} FROM deliveries "
            f"WHERE id IN {sql_in(ids)}"
        )


def count_refusals(log: Log, count: int) -> None:
    with log.writing() as db:
        db.execute("UPDATE counters SET refused = refused + ?", [count])


def forget_refusals(log: Log) -> None:
    with log.writing() as db:
        db.execute("UPDATE counters SET refused = 0")
