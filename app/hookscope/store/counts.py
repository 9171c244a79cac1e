"""Counts that the log keeps up to date as it is written."""

from msgspec import Struct

from hookscope.model.source import IMPORT_PREFIX
from hookscope.model.verdict import AUTHENTIC, Flag, Verdict
from hookscope.store.database import Log
from hookscope.store.filters import asks_about_sending

_ROW_OVERHEAD = 1024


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


def unsigned_bytes(log: Log) -> int:
    """Estimate the disk space taken by received requests that a stranger could have sent."""
    return int(
        log.value(
            f"SELECT total(size + count * {_ROW_OVERHEAD}) FROM tallies "
            f"WHERE source NOT GLOB ? AND verdict NOT IN ({', '.join('?' * len(AUTHENTIC))})",
            [f"{IMPORT_PREFIX}*", *AUTHENTIC],
        )
    )


def count_refusals(log: Log, count: int) -> None:
    with log.writing() as db:
        db.execute("UPDATE counters SET refused = refused + ?", [count])


def forget_refusals(log: Log) -> None:
    with log.writing() as db:
        db.execute("UPDATE counters SET refused = 0")
