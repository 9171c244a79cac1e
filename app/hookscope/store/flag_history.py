"""The few earlier deliveries that decide a new one's flags, however long the log is."""

import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache
from operator import attrgetter
from string import Template

from msgspec import Struct

from hookscope.model.delivery import Envelope
from hookscope.model.verdict import PASSING, Verdict
from hookscope.store.database import execute_with_values

HANDSHAKE = 2

_Key = tuple[str, str | None, str | None]
"""A source, a vendor, and the id of an event or a document."""


class Facts(Struct, frozen=True, gc=False):
    """The columns of a delivery, or of an event in a batch, that the flag rules read."""

    id: int
    source: str
    vendor: str | None
    verdict: str
    answered: int
    event_id: str | None
    event_type: str | None
    document_id: str | None
    order_value: int | float | None
    test: int
    """1 for the vendor's test, and `HANDSHAKE` for a handshake. Neither is about a document."""
    id_per_type: int
    may_differ: str


def facts_of(
    row_id: int, source: str, vendor: str | None, verdict: str, answered: int, event: Envelope
) -> Facts:
    """The plus signs make plain integers of booleans, which `sqlite3` binds several times as fast."""
    return Facts(
        row_id, source, vendor, verdict, +answered, event.event_id, event.event_type,
        event.document_id, event.order_value, HANDSHAKE if event.handshake else +event.test,
        +event.id_per_type, event.may_differ,
    )  # fmt: skip


FACT_COLUMNS = ", ".join(Facts.__struct_fields__)

# SQLite names the columns of a VALUES list column1, column2 and so on.
# Those of `wanted` are a delivery's `_Key` and its id, and then its type if that counts.
_FIRSTS = f"""
    SELECT {FACT_COLUMNS} FROM (VALUES {{values}}) AS wanted
    CROSS JOIN (VALUES $verdicts) AS verdicts CROSS JOIN (VALUES (0), (1)) AS answers
    CROSS JOIN $table ON id = (%s)
    -- Most events are new, and this tells so in one look-up instead of four.
    WHERE EXISTS (SELECT 1 FROM $table INDEXED BY ${{table}}_by_event WHERE event_id = wanted.column3)"""
_WITH_THE_ID = """
    FROM $table INDEXED BY ${table}_by_event
    WHERE source = wanted.column1 AND vendor IS wanted.column2 AND event_id = wanted.column3
    AND verdict = verdicts.column1 AND answered = answers.column1 AND id < wanted.column4 ORDER BY id"""
_FIRSTS_OF_EVENTS = _FIRSTS % f"SELECT id {_WITH_THE_ID} LIMIT 1"
# The index does not hold the type, so the search for it is bounded.
_FIRSTS_OF_TYPED_EVENTS = _FIRSTS % (
    f"SELECT id FROM (SELECT id, event_type {_WITH_THE_ID} LIMIT 1000) "
    "WHERE event_type IS wanted.column5 LIMIT 1"
)
_LEADERS_OF_DOCUMENTS = f"""
    SELECT {FACT_COLUMNS} FROM (VALUES {{values}}) AS wanted CROSS JOIN (VALUES $verdicts) AS verdicts
    CROSS JOIN $table ON id = (
        SELECT id FROM $table INDEXED BY ${{table}}_by_document
        WHERE source = wanted.column1 AND vendor IS wanted.column2 AND document_id = wanted.column3
        AND verdict = verdicts.column1 AND leads = 1 AND id < wanted.column4 ORDER BY id DESC LIMIT 1)"""


@cache
def _completed(query: str, table: str, verdicts: str) -> str:
    return Template(query).substitute(table=table, verdicts=verdicts)


class History:
    """What came before each of some rows of a table, read in two queries and then kept up in memory.

    For each passing verdict it holds an event's first delivery that got 2xx and its first that did not,
    and the delivery that took a document furthest. No other delivery can change a flag.
    """

    def __init__(self, connection: sqlite3.Connection, batch: Sequence[Facts], table: str) -> None:
        self._events: dict[_Key, list[Facts]] = {}
        self._documents: dict[_Key, list[Facts]] = {}

        passing = [each for each in batch if each.verdict in PASSING]
        # Unverified deliveries are history only for other unverified ones.
        needed = sorted({str(Verdict.VERIFIED), *(each.verdict for each in passing)})
        verdicts = ", ".join(f"('{verdict}')" for verdict in needed)

        def stored(query: str, wanted: Sequence[Sequence[object]]) -> dict[int, Facts]:
            sql = _completed(query, table, verdicts)
            return {row[0]: Facts(*row) for row in execute_with_values(connection, sql, wanted)}

        self._batch = {each.id: each for each in batch}
        self._stored_firsts = stored(
            _FIRSTS_OF_EVENTS, [_wanted_event(each) for each in passing if not each.id_per_type]
        )
        if typed := [(*_wanted_event(each), each.event_type) for each in passing if each.id_per_type]:
            self._stored_firsts |= stored(_FIRSTS_OF_TYPED_EVENTS, typed)
        self._stored_leaders = stored(_LEADERS_OF_DOCUMENTS, list(map(_wanted_document, passing)))

    def walk(self) -> Iterator[Facts]:
        """Yield the batch's deliveries oldest first, taking in the stored ones that came before each."""
        for delivery_id in sorted({*self._batch, *self._stored_firsts, *self._stored_leaders}):
            if delivery_id in self._batch:
                yield self._batch[delivery_id]
                continue
            if delivery_id in self._stored_firsts:
                self._add_to_event(self._stored_firsts[delivery_id])
            if delivery_id in self._stored_leaders:
                self._add_leader(self._stored_leaders[delivery_id])

    def of_event(self, delivery: Facts) -> Sequence[Facts]:
        """Return the first deliveries of this delivery's event, oldest first."""
        firsts = self._events.get(_event_key(delivery), ())
        if delivery.id_per_type:
            return [each for each in firsts if each.event_type == delivery.event_type]
        return firsts

    def of_document(self, delivery: Facts) -> Sequence[Facts]:
        """Return the deliveries that took this delivery's document furthest, oldest first."""
        return self._documents.get(_document_key(delivery), ())

    def add(self, delivery: Facts, leads: bool) -> None:
        """Take in a delivery that has just been flagged, if it can change the flags of a later one."""
        if delivery.verdict not in PASSING:
            return
        if delivery.event_id is not None:
            self._add_to_event(delivery)
        if leads:
            self._add_leader(delivery)

    def _add_to_event(self, delivery: Facts) -> None:
        firsts = self._events.setdefault(_event_key(delivery), [])
        if not firsts or _outcome(delivery) not in map(_outcome, firsts):
            firsts.append(delivery)

    def _add_leader(self, delivery: Facts) -> None:
        key = _document_key(delivery)
        others = [each for each in self._documents.get(key, ()) if each.verdict != delivery.verdict]
        self._documents[key] = [*others, delivery]


_event_key = attrgetter("source", "vendor", "event_id")
_document_key = attrgetter("source", "vendor", "document_id")
_wanted_event = attrgetter("source", "vendor", "event_id", "id")
_wanted_document = attrgetter("source", "vendor", "document_id", "id")
_outcome = attrgetter("verdict", "answered", "event_type")
