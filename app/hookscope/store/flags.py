"""The rules that flag repeats and late events, and flagging again after an edit or a deletion."""

import sqlite3
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import NamedTuple

from hookscope.model.progress import Progress, no_progress
from hookscope.model.verdict import PASSING, Flag, Verdict
from hookscope.store.database import Log, in_chunks, select_ids, sql_in
from hookscope.store.flag_history import FACT_COLUMNS, Facts, History
from hookscope.store.search import newest_id

_COMPARED_WITH: dict[str, frozenset[str]] = {
    Verdict.VERIFIED: frozenset({Verdict.VERIFIED}),  # So that a forgery cannot flag the real event.
    Verdict.UNVERIFIED: PASSING,
}
"""For each verdict that gets flags, the verdicts of the earlier deliveries that count."""


class FlagColumns(NamedTuple):
    """What flagging works out. The names are the log's columns."""

    flags: int = 0
    first_id: int | None = None
    repeat_of: int | None = None
    late_after: int | None = None
    leads: bool = False
    """It got 2xx, and took its document further than any earlier delivery with its verdict."""


def flags_of(delivery: Facts, history: History, body_of: Callable[[int], bytes]) -> FlagColumns:
    """Work out a delivery's flags from the earlier deliveries of its event and its document."""
    counted = _COMPARED_WITH.get(delivery.verdict)
    if counted is None:
        return FlagColumns()
    flags = Flag.TEST if delivery.test else 0
    first_id = repeat_of = late_after = None
    leads = duplicate = False

    if same_event := [other for other in history.of_event(delivery) if other.verdict in counted]:
        acknowledged = [other for other in same_event if other.answered]
        duplicate = bool(acknowledged)
        flags |= Flag.DUPLICATE if duplicate else Flag.RETRY
        first_id, repeat_of = same_event[0].id, (acknowledged or same_event)[0].id
        if body_of(first_id) != body_of(delivery.id):
            flags |= Flag.CONFLICT

    if delivery.document_id is not None and delivery.order_value is not None and not delivery.test:
        leads, furthest = bool(delivery.answered), delivery.order_value
        for other in history.of_document(delivery):
            assert other.order_value is not None
            if other.verdict == delivery.verdict and other.order_value >= delivery.order_value:
                leads = False
            if other.verdict in counted and other.order_value > furthest and not duplicate:
                flags |= Flag.OUT_OF_ORDER
                late_after, furthest = other.id, other.order_value

    return FlagColumns(int(flags), first_id, repeat_of, late_after, leads)


def flag_batch(
    connection: sqlite3.Connection, batch: Sequence[Facts], new_bodies: Mapping[int, bytes]
) -> Iterator[FlagColumns]:
    """Yield the flags of a batch that is in order of id. `new_bodies` are those not in the log yet."""

    def body_of(delivery_id: int) -> bytes:
        if delivery_id in new_bodies:
            return new_bodies[delivery_id]
        return bytes(
            connection.execute("SELECT body FROM requests WHERE id = ?", [delivery_id]).fetchone()[0]
        )

    history = History(connection, batch)
    for delivery in history.walk():
        columns = flags_of(delivery, history, body_of)
        history.add(delivery, columns.leads)
        yield columns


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
    """Work out and store the flags of the deliveries that match an SQL condition, oldest first."""
    columns, values = f"({', '.join(FlagColumns._fields)})", "(?2, ?3, ?4, ?5, ?6)"
    update = f"UPDATE deliveries SET {columns} = {values} WHERE id = ?1 AND {columns} IS NOT {values}"
    with log.writing() as db:
        rows = log.rows(f"SELECT {FACT_COLUMNS} FROM deliveries WHERE {where} ORDER BY id")
        batch = [Facts(*row) for row in rows]
        flagged = zip(batch, flag_batch(db.conn, batch, {}), strict=True)
        db.conn.executemany(update, [(delivery.id, *flags) for delivery, flags in flagged])
