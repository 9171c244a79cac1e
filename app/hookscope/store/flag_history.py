"""The few earlier deliveries that decide a new one's flags, however long the log is."""

import sqlite3
from collections.abc import Iterator, Sequence
from operator import attrgetter
from string import Template

from msgspec import Struct

from hookscope.model.verdict import PASSING, Verdict
from hookscope.store.database import execute_with_values

_Key = tuple[str, str | None, str | None]
"""A source, a vendor, and the id of an event or a document."""


class Facts(Struct, frozen=True, gc=False):
    """The columns of a delivery that the flag rules read."""

    id: int
    source: str
    vendor: str | None
    verdict: str
    answered: int
    event_id: str | None
    document_id: str | None
    order_value: int | float | None
    test: int


FACT_COLUMNS = ", ".join(Facts.__struct_fields__)

# SQLite names the columns of a VALUES list column1, column2 and so on.
# Those of `wanted` are a delivery's `_Key` and its id.
_FIRSTS_OF_EVENTS = f"""
    SELECT {FACT_COLUMNS} FROM (VALUES {{values}}) AS wanted
    CROSS JOIN (VALUES $verdicts) AS verdicts CROSS JOIN (VALUES (0), (1)) AS answers
    CROSS JOIN deliveries ON id = (
        SELECT id FROM deliveries INDEXED BY deliveries_by_event
        WHERE source = wanted.column1 AND vendor = wanted.column2 AND event_id = wanted.column3
        AND verdict = verdicts.column1 AND answered = answers.column1 AND id < wanted.column4
        ORDER BY id LIMIT 1)
    -- Most events are new, and this tells so in one look-up instead of four.
    WHERE EXISTS (SELECT 1 FROM deliveries INDEXED BY deliveries_by_event WHERE event_id = wanted.column3)"""
_LEADERS_OF_DOCUMENTS = f"""
    SELECT {FACT_COLUMNS} FROM (VALUES {{values}}) AS wanted CROSS JOIN (VALUES $verdicts) AS verdicts
    CROSS JOIN deliveries ON id = (
        SELECT id FROM deliveries INDEXED BY deliveries_by_document
        WHERE source = wanted.column1 AND vendor = wanted.column2 AND document_id = wanted.column3
        AND verdict = verdicts.column1 AND leads = 1 AND id < wanted.column4 ORDER BY id DESC LIMIT 1)"""


class History:
    """What came before each delivery of a batch, read in two queries and then kept up in memory.

    For each passing verdict it holds an event's first delivery that got 2xx and its first that did not,
    and the delivery that took a document furthest. No other delivery can change a flag.
    """

    def __init__(self, connection: sqlite3.Connection, batch: Sequence[Facts]) -> None:
        self._events: dict[_Key, list[Facts]] = {}
        self._documents: dict[_Key, list[Facts]] = {}

        passing = [each for each in batch if each.verdict in PASSING]
        # Unverified deliveries are history only for other unverified ones.
        needed = sorted({str(Verdict.VERIFIED), *(each.verdict for each in passing)})
        verdicts = ", ".join(f"('{verdict}')" for verdict in needed)

        def stored(query: str, wanted: Sequence[Sequence[object]]) -> dict[int, Facts]:
            sql = Template(query).substitute(verdicts=verdicts)
            return {row[0]: Facts(*row) for row in execute_with_values(connection, sql, wanted)}

        self._batch = {each.id: each for each in batch}
        self._stored_firsts = stored(_FIRSTS_OF_EVENTS, [(*_event_key(each), each.id) for each in passing])
        self._stored_leaders = stored(
            _LEADERS_OF_DOCUMENTS, [(*_document_key(each), each.id) for each in passing]
        )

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
        return self._events.get(_event_key(delivery), ())

    def of_document(self, delivery: Facts) -> Sequence[Facts]:
        """Return the deliveries that took this delivery's document furthest, oldest first."""
        return self._documents.get(_document_key(delivery), ())

    def add(self, delivery: Facts, leads: bool) -> None:
        """Take in a delivery that has just been flagged, if it can change the flags of a later one."""
        if delivery.verdict not in PASSING or delivery.vendor is None:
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
_outcome = attrgetter("verdict", "answered")
