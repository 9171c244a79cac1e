"""Writing deliveries to the log, and reading them back."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from msgspec import Struct
from msgspec.structs import asdict, astuple, replace

from hookscope.model.delivery import (
    Delivery,
    EventBatch,
    ReplyOutcome,
    Verification,
)
from hookscope.model.framing import Defect
from hookscope.model.message import header_block, parse_header_block
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Arrival, Request
from hookscope.store import delivery_rows
from hookscope.store.batches import IS_BATCH, NewBatches, replace_batch
from hookscope.store.database import Log, execute_with_values, in_chunks, sql_in
from hookscope.store.flag_history import FACT_COLUMNS, Facts, facts_of
from hookscope.store.flag_rules import FlagColumns
from hookscope.store.flags import Message, flag_again, flag_singles

_VERIFICATION_COLUMNS = [
    *(name for name in Facts.__struct_fields__ if name not in ("id", "answered")),
    "secret_id",
    "order_text",
]
_DETAIL_COLUMNS = "received_at, method, size, status, ruled, secret_id, order_text"
_INSERT_DELIVERIES = (
    f"INSERT INTO deliveries ({FACT_COLUMNS}, {_DETAIL_COLUMNS}, {', '.join(FlagColumns._fields)}) "
    "VALUES {values}"
)
_REQUEST_COLUMNS = "cut, timed, lossy, oddities, defect, origin, withheld, target, headers, body"
_INSERT_REQUESTS = f"INSERT INTO requests (id, {_REQUEST_COLUMNS}) VALUES {{values}}"
_MAX_STATEMENT_BYTES = 4 << 20


class NewRow(Struct, frozen=True, gc=False):
    """A delivery that is ready to be added, but has no id or flags yet."""

    facts: Facts
    details: tuple[object, ...]
    """The values of `_DETAIL_COLUMNS`."""
    request: tuple[object, ...]
    """Its row of `requests`, between the id and the body."""
    body: bytes
    size: int
    batch: EventBatch | None


def new_row(
    source: str, arrival: Arrival, verification: Verification, status: int | None, answered: bool, ruled: bool
) -> NewRow:
    """Prepare a delivery for `append_all`. The last three arguments are those fields of `Delivery`.

    The plus signs make plain integers of booleans, which `sqlite3` binds several times as fast.
    """
    request, envelope = arrival.request, verification.envelope
    headers = header_block(request.headers)
    size = request.size(headers)
    facts = facts_of(0, source, verification.vendor, str(verification.verdict), answered, envelope)
    details = (
        arrival.received_at, request.method, size, status, +ruled,
        verification.secret_id, envelope.order_text,
    )  # fmt: skip
    stored_request = (
        +arrival.cut,
        +arrival.timed,
        +arrival.lossy,
        arrival.oddities,
        arrival.defect,
        arrival.origin,
        arrival.withheld,
        request.target,
        headers,
    )
    return NewRow(facts, details, stored_request, request.body, size, envelope.batch)


def append_all(connection: sqlite3.Connection, rows: Sequence[NewRow]) -> dict[int, FlagColumns]:
    """Add deliveries in order, inside the caller's transaction. Return their consecutive ids, and flags."""
    if not rows:
        return {}
    # The sequence, unlike max(id), never gives out the id of a deleted delivery again.
    (next_id,) = connection.execute(
        "SELECT coalesce(max(seq), 0) + 1 FROM sqlite_sequence WHERE name = 'deliveries'"
    ).fetchone()
    numbered = list(enumerate(rows, next_id))
    facts = [replace(row.facts, id=new_id) for new_id, row in numbered]

    def unstored(delivery_id: int) -> Message | None:
        if delivery_id < next_id:
            return None
        row = rows[delivery_id - next_id]
        return cast(bytes, row.request[-1]), row.body

    held = [
        (facts[new_id - next_id], row.batch) for new_id, row in numbered if row.batch and row.batch.members
    ]
    if new_batches := NewBatches(connection, held) if held else None:
        singles = flag_singles(
            connection, [each for each in facts if each.id not in new_batches.flags], unstored
        )
        flagged = [
            new_batches.flags[each.id].columns if each.id in new_batches.flags else next(singles)
            for each in facts
        ]
    else:
        flagged = list(flag_singles(connection, facts, unstored))
    deliveries = [
        (*astuple(own), *row.details, flags, first_id, repeat_of, late_after, +leads)
        for own, row, (flags, first_id, repeat_of, late_after, leads) in zip(
            facts, rows, flagged, strict=True
        )
    ]
    execute_with_values(connection, _INSERT_DELIVERIES, deliveries)
    if new_batches:
        new_batches.insert()
    requests = [(new_id, *row.request, row.body) for new_id, row in numbered]
    if sum(row.size for row in rows) <= _MAX_STATEMENT_BYTES:
        execute_with_values(connection, _INSERT_REQUESTS, requests)
    else:  # SQLite holds several copies of a statement's values.
        for request in requests:
            execute_with_values(connection, _INSERT_REQUESTS, [request])
    return dict(enumerate(flagged, next_id))


def record_outcomes(log: Log, outcomes: Sequence[ReplyOutcome]) -> None:
    """Store what senders were really told, and flag again the later deliveries that this bears on."""
    ids = [outcome.id for outcome in outcomes]
    # The plus signs keep SQLite to the few newest rows: a document may have very many older ones.
    related = " OR ".join(
        f"+{key} IN (SELECT {key} FROM deliveries WHERE id IN {sql_in(ids)})"
        for key in ("event_id", "document_id")
    )
    with log.writing() as db:
        db.conn.executemany(
            "UPDATE deliveries SET status = ?2, answered = ?3 WHERE id = ?1", map(astuple, outcomes)
        )
        if log.value(f"SELECT 1 FROM batches WHERE id IN {sql_in(ids)}"):
            related += f" OR +id {IS_BATCH}"
        flag_again(log, f"id >= {min(ids)} AND ({related})")


def update_verifications(log: Log, source: str, verifications: Mapping[int, Verification]) -> None:
    """Store new verifications, and move the rows to `source`. The caller settles the flags afterwards."""
    columns = f"({', '.join(_VERIFICATION_COLUMNS)})"
    values = f"({', '.join(f':{name}' for name in _VERIFICATION_COLUMNS)})"
    update = f"UPDATE deliveries SET {columns} = {values} WHERE id = :id AND {columns} IS NOT {values}"
    with log.writing() as db:
        revised = []
        answers = log.rows(f"SELECT id, answered FROM deliveries WHERE id IN {sql_in(list(verifications))}")
        for delivery_id, answered in answers:
            found = verifications[delivery_id]
            facts = facts_of(delivery_id, source, found.vendor, found.verdict.value, answered, found.envelope)
            row = asdict(facts) | {"secret_id": found.secret_id, "order_text": found.envelope.order_text}
            if replace_batch(db.conn, facts, found.envelope.batch) | db.execute(update, row).rowcount:
                revised.append(delivery_id)
        flag_again(log, f"id IN {sql_in(revised)}")  # Settling misses a row with no event and no document.


def annotate(log: Log, ids: Sequence[int], *, starred: bool | None = None, note: str | None = None) -> None:
    for chunk in in_chunks(ids):
        with log.writing() as db:
            db.execute(
                "UPDATE deliveries SET starred = coalesce(?, starred), note = coalesce(?, note) "
                f"WHERE id IN {sql_in(chunk)}",
                [starred, note],
            )


def read(log: Log, ids: Sequence[int]) -> list[Delivery]:
    """Return the deliveries with these ids that still exist, in the order asked for."""
    found = {each.id: each for each in delivery_rows.with_ids(log, ids)}
    return [found[each] for each in ids if each in found]


def stream(log: Log, ids: Sequence[int], progress: Progress = no_progress) -> Iterator[Delivery]:
    for start in range(0, len(ids), 500):
        progress(start, len(ids))
        yield from read(log, ids[start : start + 500])


def with_arrivals(
    log: Log, ids: Sequence[int], progress: Progress = no_progress
) -> Iterator[tuple[Delivery, Arrival]]:
    """Yield each delivery with its request, holding only one body in memory at a time."""
    for delivery in stream(log, ids, progress):
        sql = f"SELECT {_REQUEST_COLUMNS} FROM requests WHERE id = ?"
        for cut, timed, lossy, oddities, defect, *texts, target, headers, body in log.rows(
            sql, [delivery.id]
        ):
            request = Request(delivery.method, target, parse_header_block(headers), body)
            marks = bool(cut), bool(timed), bool(lossy), oddities, Defect(defect) if defect else None
            yield delivery, Arrival(request, delivery.received_at, *marks, *texts)


def repeat_counts(log: Log, ids: Sequence[int]) -> dict[int, int]:
    """Count the repeats of each of these first deliveries."""
    return dict(
        log.rows(f"SELECT first_id, count(*) FROM deliveries WHERE first_id IN {sql_in(ids)} GROUP BY 1")
    )


def last_verified_at(log: Log, secret_id: int, source: str) -> int | None:
    received_at: int | None = log.value(
        "SELECT received_at FROM deliveries WHERE source = ? AND secret_id = ? AND +verdict = 'verified' "
        "ORDER BY id DESC LIMIT 1",
        [source, secret_id],
    )
    return received_at
