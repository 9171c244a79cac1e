"""Writing deliveries to the log, and reading them back."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any

import msgspec
from msgspec.structs import replace

from hookscope.model.delivery import Delivery, Verification
from hookscope.model.message import header_block, parse_header_block
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Arrival, Request
from hookscope.model.verdict import Verdict
from hookscope.store.database import Log, in_chunks, sql_in
from hookscope.store.flag_rules import COLUMNS
from hookscope.store.flags import flag_again, settle
from hookscope.text import visible

_JUDGED = "vendor, verdict, secret_id, event_id, event_type, document_id, order_text, order_value, test"
_NEW_ROW = f"(NULL{', ?' * (len(COLUMNS) - 1)})"
_ROWS_A_STATEMENT = 64
_BYTES_A_STATEMENT = 4 << 20
_size_of = itemgetter(COLUMNS.index("size") - 1)  # A new row has no id.
_COLUMNS = ", ".join(Delivery.__struct_fields__).replace("flag_bits", "flags")

NewRow = tuple[Any, ...]
"""A delivery, ready to be added."""


def _judged(verification: Verification) -> tuple[object, ...]:
    return (
        verification.vendor,
        verification.verdict.value,
        verification.secret_id,
        *msgspec.structs.astuple(verification.envelope),
    )


def new_row(
    source: str, arrival: Arrival, verification: Verification, status: int | None, answered: bool, ruled: bool
) -> NewRow:
    """A delivery as `append_all` takes it. The last three arguments are those fields of `Delivery`.

    The plus signs make plain integers of booleans, which `sqlite3` binds several times as fast.
    """
    request, envelope = arrival.request, verification.envelope
    headers = header_block(request.headers)
    size = len(request.target) + len(headers) + len(request.body)
    return (
        arrival.received_at, source, request.method, size, status, +answered, +ruled,
        verification.vendor, str(verification.verdict), verification.secret_id,
        envelope.event_id, envelope.event_type, envelope.document_id, envelope.order_text,
        envelope.order_value, +envelope.test,
        +arrival.cut, +arrival.timed, +arrival.lossy, request.target, headers, request.body,
    )  # fmt: skip


def append_all(connection: sqlite3.Connection, rows: Sequence[NewRow]) -> None:
    """Flag deliveries and add them in order, inside the caller's transaction. Their ids are consecutive."""
    small = sum(map(_size_of, rows)) <= _BYTES_A_STATEMENT
    step = _ROWS_A_STATEMENT if small else 1  # SQLite holds several copies of a statement's values.
    for start in range(0, len(rows), step):
        some = rows[start : start + step]
        values = ", ".join([_NEW_ROW] * len(some))
        connection.execute(f"INSERT INTO flagging VALUES {values}", list(chain.from_iterable(some)))


def update_verifications(log: Log, source: str, verifications: Mapping[int, Verification]) -> None:
    """Store new judgements, and move the rows to `source`. The caller settles the flags afterwards."""
    columns, values = f"(source, {_JUDGED})", f"({', '.join(f'?{n}' for n in range(2, 12))})"
    with log.writing() as db:
        revised = [
            delivery_id
            for delivery_id, verification in verifications.items()
            if db.execute(
                f"UPDATE deliveries SET {columns} = {values} WHERE id = ?1 AND {columns} IS NOT {values}",
                (delivery_id, source, *_judged(verification)),
            ).rowcount
        ]
        flag_again(log, f"id IN {sql_in(revised)}")  # Settling misses a row with no event and no document.


def annotate(log: Log, ids: Sequence[int], *, starred: bool | None = None, note: str | None = None) -> None:
    for chunk in in_chunks(ids):
        with log.writing() as db:
            db.execute(
                "UPDATE deliveries SET starred = coalesce(?, starred), note = coalesce(?, note) "
                f"WHERE id IN {sql_in(chunk)}",
                [starred, note],
            )


def delete(log: Log, ids: Sequence[int], progress: Progress = no_progress) -> None:
    try:
        for chunk in in_chunks(ids, progress):
            with log.writing() as db:
                db.execute(f"DELETE FROM deliveries WHERE id IN {sql_in(chunk)}")
    finally:
        settle(log)


def read(log: Log, ids: Sequence[int]) -> list[Delivery]:
    """Those that still exist, in the order asked for."""
    rows = log.rows(f"SELECT {_COLUMNS} FROM deliveries JOIN requests USING (id) WHERE id IN {sql_in(ids)}")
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


def stream(log: Log, ids: Sequence[int], progress: Progress = no_progress) -> Iterator[Delivery]:
    for start in range(0, len(ids), 500):
        progress(start, len(ids))
        yield from read(log, ids[start : start + 500])


def with_arrivals(
    log: Log, ids: Sequence[int], progress: Progress = no_progress
) -> Iterator[tuple[Delivery, Arrival]]:
    """Holds one body at a time, however many there are."""
    for delivery in stream(log, ids, progress):
        sql = "SELECT target, headers, body, cut, timed, lossy FROM requests WHERE id = ?"
        for target, headers, body, *known in log.rows(sql, [delivery.id]):
            request = Request(delivery.method, target, parse_header_block(headers), body)
            yield delivery, Arrival(request, delivery.received_at, *map(bool, known))


def repeat_counts(log: Log, ids: Sequence[int]) -> dict[int, int]:
    """How many repeats each of these first deliveries has."""
    return dict(
        log.rows(f"SELECT first_id, count(*) FROM deliveries WHERE first_id IN {sql_in(ids)} GROUP BY 1")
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
