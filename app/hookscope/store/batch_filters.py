"""Makes a filter reach the events inside batches. A batch matches if one event of it passes every test."""

from hookscope.model.delivery import PLACE_BITS
from hookscope.store import batches
from hookscope.store.batches import IS_BATCH, events_of
from hookscope.store.database import Log
from hookscope.store.document_fields import OF_DOCUMENT
from hookscope.store.filters import Clause, Filter

_OF_EVENT = {"type", "doc", "event", *OF_DOCUMENT}
"""The fields whose SQL tests a row of `batch_events` as well as one of `deliveries`."""


def asks_of_batches(log: Log, wanted: Filter) -> bool:
    """Says whether a filter asks about events, in a log where some of those are inside batches."""
    return any(clause.field.key in _OF_EVENT for clause in wanted.clauses) and batches.any_logged(log)


def reaching_batches(log: Log, wanted: Filter) -> Filter:
    """Returns the filter with its tests of events joined into one, which no index of `deliveries` serves."""
    if not asks_of_batches(log, wanted):
        return wanted
    of_event = Filter(tuple(clause for clause in wanted.clauses if clause.field.key in _OF_EVENT))
    in_batch = f"EXISTS (SELECT 1 FROM batch_events WHERE {events_of('deliveries.id')} AND {of_event.sql()})"
    sql = f"iif(deliveries.id {IS_BATCH}, {in_batch}, {of_event.sql()})"
    joined = Clause(of_event.clauses[0].field, sql, of_event.parameters * 2)
    return Filter((joined, *(clause for clause in wanted.clauses if clause.field.key not in _OF_EVENT)))


def widened(log: Log, lookup: Clause, clause: Clause) -> Clause:
    """Adds, to a clause's lookup in the indexes of `deliveries`, the batches that hold a match."""
    if not asks_of_batches(log, Filter((clause,))):
        return lookup
    sql = f"({lookup.sql}) OR id IN (SELECT id >> {PLACE_BITS} FROM batch_events WHERE {clause.sql})"
    return lookup._replace(sql=sql, parameters=[*lookup.parameters, *clause.parameters])
