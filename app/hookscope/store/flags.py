"""Flagging deliveries: as they are logged, and again after an edit or a deletion."""

import sqlite3
from collections.abc import Callable, Iterator, Sequence

from hookscope.model.delivery import PLACE_BITS
from hookscope.model.message import MAX_BODY, MAX_PARSED_UNSIGNED, parse_header_block
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Request
from hookscope.model.verdict import Verdict
from hookscope.store import batches
from hookscope.store.database import Log, in_chunks, select_ids, sql_in
from hookscope.store.flag_history import FACT_COLUMNS, Facts, History
from hookscope.store.flag_rules import UPDATE_FLAGS, FlagColumns, flag_in_order
from hookscope.store.search import newest_id
from hookscope.vendors.event_content import same_content

Message = tuple[bytes, bytes]
"""A request's headers and body, as they are stored."""


def flag_singles(
    connection: sqlite3.Connection, rows: Sequence[Facts], unstored: Callable[[int], Message | None]
) -> Iterator[FlagColumns]:
    """Yield the flags of deliveries of one event each, which are in order of id.

    `unstored` gives the message of one that is not in the log yet.
    """

    def message_of(delivery_id: int) -> Message:
        sql = "SELECT headers, body FROM requests WHERE id = ?"
        return unstored(delivery_id) or tuple(connection.execute(sql, [delivery_id]).fetchone())

    def differs(first_id: int, repeat: Facts) -> bool:
        messages = message_of(first_id), message_of(repeat.id)
        if (same_bytes := messages[0][1] == messages[1][1]) or not repeat.may_differ:
            return not same_bytes
        first, own = (Request("POST", b"/", parse_header_block(headers), body) for headers, body in messages)
        limit = MAX_BODY if repeat.verdict == Verdict.VERIFIED else MAX_PARSED_UNSIGNED
        return not same_content(first, own, repeat.may_differ.split("\n"), limit)

    return flag_in_order(History(connection, rows, "deliveries"), differs)


def settle(log: Log, progress: Progress = no_progress) -> None:
    """Flag again every delivery of the events and documents that edits and deletions have touched."""
    last_entry = log.value("SELECT max(id) FROM unsettled")
    if last_entry is None:
        return
    newest = newest_id(log)
    touched = " UNION ".join(
        f"SELECT {delivery} AS id FROM {table} WHERE ({key}, source) IN (SELECT {key}, source FROM unsettled)"
        for table, delivery in (("deliveries", "id"), ("batch_events", f"id >> {PLACE_BITS}"))
        for key in ("event_id", "document_id")
    )
    for chunk in in_chunks(
        select_ids(log, f"SELECT id FROM ({touched}) WHERE id <= {newest} ORDER BY id"), progress
    ):
        for step in batches.in_steps(log, chunk):
            flag_again(log, f"id IN {sql_in(step)}")
    with log.writing() as db:
        flag_again(log, f"id > {newest}")  # These arrived meanwhile, and saw a half-mended history.
        db.execute("DELETE FROM unsettled WHERE id <= ?", [last_entry])


def flag_again(log: Log, where: str) -> None:
    """Work out and store the flags of the deliveries that match an SQL condition, oldest first."""
    with log.writing() as db:
        rows = [
            Facts(*row)
            for row in log.rows(f"SELECT {FACT_COLUMNS} FROM deliveries WHERE {where} ORDER BY id")
        ]
        flagged = batches.flag_events_again(db.conn, [row.id for row in rows])
        singles = [row for row in rows if row.id not in flagged]
        flagged.update(
            zip([row.id for row in singles], flag_singles(db.conn, singles, lambda _id: None), strict=True)
        )
        db.conn.executemany(
            UPDATE_FLAGS.format(table="deliveries"), [(each, *flags) for each, flags in flagged.items()]
        )
