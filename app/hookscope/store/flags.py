"""Which deliveries are repeats or late. Each answer takes a few index look-ups, however long the log."""

import sqlite3
from typing import NamedTuple

from hookscope.model.progress import Progress, unwatched
from hookscope.model.verdict import Flag, Verdict
from hookscope.store.log import Log, among, in_chunks
from hookscope.store.search import newest_id, select_ids

# Whose history counts for a delivery with each verdict. A forgery must not flag the real event.
_WITNESSES = {
    Verdict.VERIFIED.value: (Verdict.VERIFIED.value,),
    Verdict.UNVERIFIED.value: (Verdict.VERIFIED.value, Verdict.UNVERIFIED.value),
}
_EARLIER = "source = ?1 AND vendor = ?2 AND verdict = ?3 AND id < ?4"
_FIRST = f"""
    SELECT id FROM deliveries INDEXED BY deliveries_by_event
    WHERE event_id = ?5 AND {_EARLIER} AND answered = {{}} ORDER BY id LIMIT 1"""
_HISTORY = f"""
    SELECT ({_FIRST.format(1)}), ({_FIRST.format(0)}), leader.id, leader.order_value
    FROM (SELECT 1) LEFT JOIN deliveries AS leader ON leader.id = (
        SELECT id FROM deliveries INDEXED BY deliveries_by_document
        WHERE document_id = ?6 AND {_EARLIER} AND leads = 1 ORDER BY id DESC LIMIT 1)"""


class Subject(NamedTuple):
    """What flagging needs to know of a delivery. The names are the log's columns."""

    id: int
    source: str
    vendor: str | None
    verdict: str
    answered: bool
    event_id: str | None
    document_id: str | None
    order_value: int | float | None
    test: bool


class Marks(NamedTuple):
    flags: int = 0
    first_id: int | None = None
    repeat_of: int | None = None
    late_after: int | None = None
    leads: bool = False


def marks_for(connection: sqlite3.Connection, subject: Subject, body: bytes) -> Marks:
    """Only deliveries with a lower id count, so this serves a new arrival and an old row alike."""
    own_id, source, vendor, verdict, answered, event_id, document_id, order, test = subject
    if verdict not in _WITNESSES:
        return Marks()
    if order is None or test:
        document_id = order = None
    acknowledged, refused, ahead, leads = [], [], [], answered and document_id is not None
    for witness in _WITNESSES[verdict]:
        first_acknowledged, first_refused, leader, furthest = connection.execute(
            _HISTORY, (source, vendor, witness, own_id, event_id, document_id)
        ).fetchone()
        if first_acknowledged:
            acknowledged.append(first_acknowledged)
        if first_refused:
            refused.append(first_refused)
        if leader and furthest > order:
            ahead.append((-furthest, leader))
        if leader and furthest >= order and witness == verdict:
            leads = False

    flags = Flag.TEST.value if test else 0
    first = repeat_of = late_after = None
    if acknowledged or refused:
        first = min(acknowledged + refused)
        repeat_of = min(acknowledged or refused)
        flags |= (Flag.DUPLICATE if acknowledged else Flag.RETRY).value
        if connection.execute("SELECT 1 FROM requests WHERE id = ? AND body != ?", (first, body)).fetchone():
            flags |= Flag.CONFLICT.value
    if ahead and not acknowledged:
        flags |= Flag.OUT_OF_ORDER.value
        late_after = min(ahead)[1]
    return Marks(flags, first, repeat_of, late_after, leads)


def settle(log: Log, progress: Progress = unwatched) -> None:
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
        flag_again(log, f"id IN {among(chunk)}")
    with log.writing() as db:
        flag_again(log, f"id > {newest}")  # These arrived meanwhile, and saw a half-mended history.
        db.execute("DELETE FROM unsettled WHERE id <= ?", [last_entry])


def flag_again(log: Log, where: str) -> None:
    columns = ", ".join(Marks._fields)
    with log.writing() as db:
        for row in db.execute(
            f"SELECT {', '.join(Subject._fields)}, {columns}, body "
            f"FROM deliveries JOIN requests USING (id) WHERE {where} ORDER BY id"
        ):
            subject = Subject(*row[: len(Subject._fields)])
            marks = marks_for(db.conn, subject, row[-1])
            if marks != row[len(subject) : -1]:
                db.conn.execute(
                    f"UPDATE deliveries SET ({columns}) = (?, ?, ?, ?, ?) WHERE id = ?", (*marks, subject.id)
                )
