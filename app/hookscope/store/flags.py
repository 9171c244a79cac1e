"""Mending the flags after an edit or a deletion. flags.sql holds the rules."""

from typing import NamedTuple

from hookscope.model.progress import Progress, no_progress
from hookscope.store.database import Log, in_chunks, select_ids, sql_in
from hookscope.store.search import newest_id

_KEPT = """id, received_at, source, method, size, answered, ruled,
    vendor, verdict, event_id, document_id, order_value, test"""


class FlagColumns(NamedTuple):
    """What flagging works out. The names are the log's columns."""

    flags: int = 0
    first_id: int | None = None
    repeat_of: int | None = None
    late_after: int | None = None
    leads: bool = False


def settle(log: Log, progress: Progress = no_progress) -> None:
    """Flag again every delivery of the events and documents that edits and deletions have touched."""
    last_entry = log.value("SELECT max(id) FROM unsettled")
    if last_entry is None:
        return
    newest = newest_id(log)
    touched = " UNION ".join(
        f"SELECT id FROM deliveries WHERE ({key}, source) IN (SELECT {key}, source FROM unsettled)"
        for key in ("event_id", "document_id")
    )
    for chunk in in_chunks(
        select_ids(log, f"SELECT id FROM ({touched}) WHERE id <= {newest} ORDER BY id"), progress
    ):
        flag_again(log, f"id IN {sql_in(chunk)}")
    with log.writing() as db:
        flag_again(log, f"id > {newest}")  # These arrived meanwhile, and saw a half-mended history.
        db.execute("DELETE FROM unsettled WHERE id <= ?", [last_entry])


def flag_again(log: Log, where: str) -> None:
    with log.writing() as db:
        db.execute(f"INSERT INTO flagging ({_KEPT}) SELECT {_KEPT} FROM deliveries WHERE {where} ORDER BY id")
