"""The events of the deliveries that hold a batch: writing them, flagging them and splitting work on them."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import astuple

from hookscope.model.delivery import PLACE_BITS, EventBatch
from hookscope.store.database import Log, execute_with_values, sql_in
from hookscope.store.flag_history import FACT_COLUMNS, Facts, History, facts_of
from hookscope.store.flag_rules import UPDATE_FLAGS, BatchFlags, FlagColumns, flag_in_order, flags_of_batch

IS_BATCH = "IN (SELECT id FROM batches)"
"""SQL to follow a delivery's id."""
PARTIAL_REPEATS = "batches INDEXED BY partial_repeats WHERE repeats > 0 AND repeats < listed"
"""SQL to follow FROM, for the batches that hold both repeats and other events."""

_EVENT_COLUMNS = f"{FACT_COLUMNS}, order_text, digest"
_INSERT_EVENTS = (
    f"INSERT INTO batch_events ({_EVENT_COLUMNS}, {', '.join(FlagColumns._fields)}) VALUES {{values}}"
)
_EVENTS_PER_STEP = 2000


def events_of(delivery_id: str, key: str = "batch_events.id") -> str:
    """Return SQL that holds for the keys of one delivery's events. Both arguments are SQL."""
    return f"{key} BETWEEN {delivery_id} << {PLACE_BITS} AND (({delivery_id} + 1) << {PLACE_BITS}) - 1"


def any_logged(log: Log) -> bool:
    return bool(log.value("SELECT 1 FROM batches LIMIT 1"))


def count_partial_repeats(log: Log) -> int:
    return int(log.value(f"SELECT count(*) FROM {PARTIAL_REPEATS}"))


class NewBatches:
    """Batches that are about to be logged, each given beside its delivery. They are flagged at once."""

    def __init__(self, connection: sqlite3.Connection, batches: Sequence[tuple[Facts, EventBatch]]) -> None:
        self._connection, self._batches = connection, batches
        self._events = [event for delivery, batch in batches for event in _event_rows(delivery, batch)]
        facts = [facts for facts, _order_text, _digest in self._events]
        digests = {facts.id: digest for facts, _order_text, digest in self._events}
        self._event_flags = _flag_events(connection, facts, digests)
        sizes = {delivery.id: batch.size for delivery, batch in batches}
        self.flags = _by_delivery(facts, self._event_flags, sizes)

    def insert(self) -> None:
        """Store them, once their deliveries have been stored."""
        self._connection.executemany(
            "INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            [
                (delivery.id, *_described(batch), *self.flags[delivery.id][1:])
                for delivery, batch in self._batches
            ],
        )
        rows = zip(self._events, self._event_flags, strict=True)
        values = [(*astuple(facts), *rest, *flags) for (facts, *rest), flags in rows]
        execute_with_values(self._connection, _INSERT_EVENTS, values)


def replace_batch(connection: sqlite3.Connection, delivery: Facts, batch: EventBatch | None) -> bool:
    """Store what a logged delivery is now read as, and return whether that differs from before."""
    own = f"FROM batch_events WHERE {events_of('?1')}"
    summary = connection.execute("SELECT path, listed FROM batches WHERE id = ?", [delivery.id]).fetchone()
    if batch is None or not batch.members:
        return bool(summary and connection.execute("DELETE FROM batches WHERE id = ?", [delivery.id]))
    stored = connection.execute(f"SELECT {_EVENT_COLUMNS} {own} ORDER BY id", [delivery.id]).fetchall()
    rows = [(*astuple(facts), *rest) for facts, *rest in _event_rows(delivery, batch)]
    if (summary, stored) == ((batch.path, batch.size), rows):
        return False
    connection.execute("DELETE FROM batches WHERE id = ?", [delivery.id])
    NewBatches(connection, [(delivery, batch)]).insert()
    touched = "source, event_id, document_id"
    connection.execute(f"INSERT INTO unsettled ({touched}) SELECT {touched} {own}", [delivery.id])
    connection.execute("INSERT OR IGNORE INTO stale_documents VALUES (?)", [delivery.id])
    connection.execute("UPDATE counters SET edits = edits + 1")
    return True


def flag_events_again(connection: sqlite3.Connection, ids: Sequence[int]) -> dict[int, FlagColumns]:
    """Flag the events of those of these deliveries that are batches. Return the flags for each of those."""
    sizes = dict(connection.execute(f"SELECT id, listed FROM batches WHERE id IN {sql_in(ids)} ORDER BY id"))
    sql = f"SELECT {FACT_COLUMNS} FROM batch_events WHERE {events_of('?1')} ORDER BY id"
    events = [Facts(*row) for delivery_id in sizes for row in connection.execute(sql, [delivery_id])]
    flagged = _flag_events(connection, events, {})
    connection.executemany(
        UPDATE_FLAGS.format(table="batch_events"),
        [(event.id, *flags) for event, flags in zip(events, flagged, strict=True)],
    )
    found = _by_delivery(events, flagged, sizes)
    connection.executemany(
        "UPDATE batches SET repeats = ?, late = ? WHERE id = ?",
        [(each.repeats, each.late, delivery_id) for delivery_id, each in found.items()],
    )
    return {delivery_id: each.columns for delivery_id, each in found.items()}


def in_steps(log: Log, ids: Sequence[int]) -> Iterator[list[int]]:
    """Split deliveries so that the batches in one step hold a bounded number of events."""
    sizes = dict(log.rows(f"SELECT id, read FROM batches WHERE id IN {sql_in(ids)}"))
    step, events = [], 0
    for delivery_id in ids:
        step.append(delivery_id)
        if (events := events + sizes.get(delivery_id, 0)) >= _EVENTS_PER_STEP:
            yield step
            step, events = [], 0
    if step:
        yield step


def _described(batch: EventBatch) -> tuple[str, int, int, int, int]:
    events = [member.envelope for member in batch.members]
    types, documents = {each.event_type for each in events}, {each.document_id for each in events}
    return batch.path, batch.size, len(events), len(types), len(documents - {None})


def _event_rows(delivery: Facts, batch: EventBatch) -> Iterator[tuple[Facts, str | None, bytes]]:
    shared = delivery.source, delivery.vendor, delivery.verdict, delivery.answered
    for key, member in enumerate(batch.members, delivery.id << PLACE_BITS):
        yield facts_of(key, *shared, member.envelope), member.envelope.order_text, member.digest


def _flag_events(
    connection: sqlite3.Connection, events: Sequence[Facts], new_digests: Mapping[int, bytes]
) -> list[FlagColumns]:
    def digest_of(key: int) -> object:
        sql = "SELECT digest FROM batch_events WHERE id = ?"
        return new_digests.get(key) or connection.execute(sql, [key]).fetchone()[0]

    history = History(connection, events, "batch_events")
    return list(flag_in_order(history, lambda first, repeat: digest_of(first) != digest_of(repeat.id)))


def _by_delivery(
    events: Sequence[Facts], flags: Sequence[FlagColumns], sizes: Mapping[int, int]
) -> dict[int, BatchFlags]:
    groups = groupby(zip(events, flags, strict=True), lambda pair: pair[0].id >> PLACE_BITS)
    return {
        delivery_id: flags_of_batch(sizes[delivery_id], [own for _event, own in group])
        for delivery_id, group in groups
    }
