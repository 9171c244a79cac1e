"""Writing deliveries to the log, and reading them back."""

import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from hookscope.model.delivery import Delivery, Judgement
from hookscope.model.progress import Progress, unwatched
from hookscope.model.request import Arrival, Request, header_block, headers_of_block
from hookscope.model.verdict import Verdict
from hookscope.store.flag_rules import COLUMNS
from hookscope.store.flags import flag_again, settle
from hookscope.store.log import Log, among, in_chunks
from hookscope.text import visible

_JUDGED = "vendor, verdict, secret_id, event_id, event_type, document_id, order_text, order_value, test"
_NEW_ROW = f"(NULL{', ?' * (len(COLUMNS) - 1)})"
_ROWS_A_STATEMENT = 64
_BYTES_A_STATEMENT = 4 << 20
_size_of = itemgetter(COLUMNS.index("size") - 1)  # A new row has no id.
_COLUMNS = ", ".join(Delivery.__struct_fields__).replace("flag_bits", "flags")

Row = tuple[Any, ...]
"""A delivery, ready to be added."""


class Answer(msgspec.Struct, frozen=True):
    """What the sender got back."""

    status: int | None
    acknowledged: bool
    ruled: bool = False


def _judged(judgement: Judgement) -> tuple[object, ...]:
    return (
        judgement.vendor,
        judgement.verdict.value,
        judgement.secret_id,
        *msgspec.structs.astuple(judgement.envelope),
    )


def new_row(source: str, arrival: Arrival, judgement: Judgement, answer: Answer) -> Row:
    """The signs make plain integers of booleans, which `sqlite3` binds several times as fast."""
    request, envelope = arrival.request, judgement.envelope
    headers = header_block(request.headers)
    size = len(request.target) + len(headers) + len(request.body)
    return (
        arrival.received_at, source, request.method, size, answer.status, +answer.acknowledged, +answer.ruled,
        judgement.vendor, str(judgement.verdict), judgement.secret_id,
        envelope.event_id, envelope.event_type, envelope.document_id, envelope.order_text,
        envelope.order_value, +envelope.test,
        +arrival.cut, +arrival.timed, +arrival.lossy, request.target, headers, request.body,
    )  # fmt: skip


def append_all(connection: sqlite3.Connection, rows: Sequence[Row]) -> None:
    """Flag deliveries and add them in order, inside the caller's transaction. Their ids are consecutive."""
    small = sum(map(_size_of, rows)) <= _BYTES_A_STATEMENT
    step = _ROWS_A_STATEMENT if small else 1  # SQLite holds several copies of a statement's values.
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        values = ", ".join([_NEW_ROW] * len(some))
        connection.execute(f"INSERT INTO flagging VALUES {values}", list(chain.from_iterable(some)))


def revise(log: Log, source: str, judgements: Iterable[tuple[int, Judgement]]) -> None:
    """Store new judgements, and move the rows to `source`. The caller settles the flags afterwards."""
    columns, values = f"(source, {_JUDGED})", f"({', '.join(f'?{n}' for n in range(2, 12))})"
    with log.writing() as db:
        revised = [
            delivery_id
            for delivery_id, judgement in judgements
            if db.execute(
                f"UPDATE deliveries SET {columns} = {values} WHERE id = ?1 AND {columns} IS NOT {values}",
                (delivery_id, source, *_judged(judgement)),
            ).rowcount
        ]
        flag_again(log, f"id IN {among(revised)}")  # Settling misses a row with no event and no document.


def annotate(log: Log, ids: Sequence[int], *, starred: bool | None = None, note: str | None = None) -> None:
    for chunk in in_chunks(ids):
        with log.writing() as db:
            db.execute(
                "UPDATE deliveries SET starred = coalesce(?, starred), note = coalesce(?, note) "
                f"WHERE id IN {among(chunk)}",
                [starred, note],
            )


def delete(log: Log, ids: Sequence[int], progress: Progress = unwatched) -> None:
    try:
        for chunk in in_chunks(ids, progress):
            with log.writing() as db:
                db.execute(f"DELETE FROM deliveries WHERE id IN {among(chunk)}")
    finally:
        settle(log)


def read(log: Log, ids: Sequence[int]) -> list[Delivery]:
    """Those that still exist, in the order asked for."""
    rows = log.rows(f"SELECT {_COLUMNS} FROM deliveries JOIN requests USING (id) WHERE id IN {among(ids)}")
    found = {row[0]: _delivery(*row) for row in rows}
    return [found[each] for each in ids if each in found]


def _delivery(*columns: Any) -> Delivery:
    """SQLite has no booleans or enums, and the target is bytes."""
    raw = Delivery(*columns)
    return replace(
        raw,
        target=visible(raw.target),
        verdict=Verdict(raw.verdict),
        answered=bool(raw.answered),
        ruled=bool(raw.ruled),
        starred=bool(raw.starred),
    )


def stream(log: Log, ids: Sequence[int], progress: Progress = unwatched) -> Iterator[Delivery]:
    for start in range(0, len(ids), 500):
        progress(start, len(ids))
        yield from read(log, ids[start : start + 500])


def with_arrivals(
    log: Log, ids: Sequence[int], progress: Progress = unwatched
) -> Iterator[tuple[Delivery, Arrival]]:
    """Holds one body at a time, however many there are."""
    for delivery in stream(log, ids, progress):
        sql = "SELECT target, headers, body, cut, timed, lossy FROM requests WHERE id = ?"
        for target, headers, body, *known in log.rows(sql, [delivery.id]):
            request = Request(delivery.method, target, headers_of_block(headers), body)
            yield delivery, Arrival(request, delivery.received_at, *map(bool, known))


def repeat_counts(log: Log, ids: Sequence[int]) -> dict[int, int]:
    """How many repeats each of these first deliveries has."""
    return dict(
        log.rows(f"SELECT first_id, count(*) FROM deliveries WHERE first_id IN {among(ids)} GROUP BY 1")
    )


def attempts_so_far(log: Log, source: str, event_id: str | None, verdict: Verdict, most: int) -> int:
    """Earlier deliveries of this event with this verdict, counted up to `most`."""
    return int(
        log.value(
            "SELECT count(*) FROM (SELECT 1 FROM deliveries INDEXED BY deliveries_by_event "
            "WHERE event_id = ? AND source = ? AND verdict = ? LIMIT ?)",
            [event_id, source, verdict.value, most],
        )
    )


def last_verified_at(log: Log, secret_id: int, source: str) -> int | None:
    received_at: int | None = log.value(
        "SELECT received_at FROM deliveries WHERE source = ? AND secret_id = ? AND +verdict = 'verified' "
        "ORDER BY id DESC LIMIT 1",
        [source, secret_id],
    )
    return received_at
