"""Reading the deliveries of many documents at once. An event of a batch counts as a delivery of its own."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from hookscope.model.delivery import PLACE_BITS, Delivery
from hookscope.model.message import parse_header_block
from hookscope.model.request import Request
from hookscope.model.verdict import PASSING, REPEAT, Verdict
from hookscope.store import batches, delivery_rows
from hookscope.store.batches import IS_BATCH
from hookscope.store.database import PASSING_VERDICTS, Log, sql_in

MAX_DELIVERIES = 300
"""The most deliveries of one document that are read."""

BY_DOCUMENT = "deliveries INDEXED BY deliveries_by_document"
_OWN = "document_id = ?1 AND source = ?2 AND NOT test"
_DOCUMENTS_AT_ONCE = 50
_BYTES_AT_ONCE = 4 << 20


class DocumentRef(NamedTuple):
    """What identifies a document."""

    document_id: str
    source: str


class Trait(NamedTuple):
    """The columns of a delivery that have few values. The names are those of `document_traits`."""

    event_type: str | None
    method: str
    status: int | None
    verdict: str
    flags: int


class Selection(NamedTuple):
    """The deliveries of one document that are read, and what is known of them all."""

    keys: list[int]
    """The `event_key` of each."""
    total: int
    first_at: int
    last_at: int
    partial: bool
    """Whole events may have been left out, and not only repeats and strays."""
    traits: frozenset[Trait]


Found = tuple[DocumentRef, Selection, list[Delivery], Iterator[tuple[Delivery, Request]]]

_TRAITS = ", ".join(Trait._fields)
_SINGLES = f"SELECT id << {PLACE_BITS} AS event_key, received_at, {_TRAITS} FROM {BY_DOCUMENT} WHERE {_OWN}"
_WITH_BATCHED = f"""{_SINGLES} AND NOT +id {IS_BATCH}
    UNION ALL SELECT event_key, received_at, {_TRAITS} FROM batched_deliveries WHERE {_OWN}"""


def refs_of(log: Log, keys: Sequence[int]) -> dict[int, DocumentRef]:
    """Return the document that each of the events with these keys names, if it names one."""
    rows = log.rows(f"""
        SELECT id << {PLACE_BITS}, document_id, source FROM deliveries
        WHERE id IN {sql_in([key >> PLACE_BITS for key in keys])}
        UNION ALL SELECT id, document_id, source FROM batch_events WHERE id IN {sql_in(keys)}""")
    return {row[0]: DocumentRef(*row[1:]) for row in rows if row[1] is not None}


def named_by(log: Log, ids: Sequence[int]) -> list[DocumentRef]:
    """Return the documents that any event of these deliveries names."""
    listed = sql_in(ids)
    rows = log.rows(f"""
        SELECT document_id, source FROM deliveries WHERE id IN {listed}
        UNION ALL SELECT document_id, source FROM batches
        CROSS JOIN batch_events ON {batches.events_of("batches.id")} WHERE batches.id IN {listed}""")
    return [DocumentRef(*row) for row in dict.fromkeys(rows) if row[0] is not None]


def precedence(delivery: Delivery) -> tuple[bool, bool, int]:
    """Order deliveries so that a document's first verified one, or else first unchecked one, leads."""
    verdict = delivery.verdict
    return verdict is not Verdict.VERIFIED, verdict is not Verdict.UNVERIFIED, delivery.event_key


def read(log: Log, refs: Sequence[DocumentRef]) -> Iterator[Found]:
    """Yield each document that has deliveries, with those alone and again beside their requests."""
    sql = _WITH_BATCHED if batches.any_logged(log) else _SINGLES
    for start in range(0, len(refs), _DOCUMENTS_AT_ONCE):
        chosen = ((ref, _select(log, sql, ref)) for ref in refs[start : start + _DOCUMENTS_AT_ONCE])
        yield from _read_group(log, [(ref, selection) for ref, selection in chosen if selection])


def _select(log: Log, sql: str, ref: DocumentRef) -> Selection | None:
    """Choose a document's deliveries, oldest first, or return None if it has none but tests.

    Where there are too many, verified events come first, so that no flood of forgeries can hide them.
    """
    rows = log.rows(f"{sql} LIMIT {MAX_DELIVERIES + 1}", ref)
    if not rows:
        return None
    if len(rows) <= MAX_DELIVERIES:
        keys, times = [row[0] for row in rows], [row[1] for row in rows]
        traits = frozenset([Trait._make(row[2:]) for row in rows])
        return Selection(sorted(keys), len(keys), min(times), max(times), False, traits)
    rows = log.rows(
        f"""SELECT event_key, verdict, NOT flags & {REPEAT.value} AS fresh FROM ({sql})
            ORDER BY verdict = 'verified' DESC, verdict IN {PASSING_VERDICTS} DESC, fresh DESC, event_key DESC
            LIMIT {MAX_DELIVERIES + 1}""",
        ref,
    )
    _key, verdict, fresh = rows.pop()
    partial = bool(fresh) and verdict == rows[0][1] and verdict in PASSING
    kinds = log.rows(
        f"SELECT count(*), min(received_at), max(received_at), {_TRAITS} FROM ({sql}) GROUP BY {_TRAITS}", ref
    )
    counts, firsts, lasts, *_traits = zip(*kinds, strict=True)
    traits = frozenset(Trait._make(kind[3:]) for kind in kinds)
    return Selection(sorted(row[0] for row in rows), sum(counts), min(firsts), max(lasts), partial, traits)


def _read_group(log: Log, group: Sequence[tuple[DocumentRef, Selection]]) -> Iterator[Found]:
    """Small requests are read together, and large ones a few at a time."""
    found = delivery_rows.read_events(log, [key for _ref, each in group for key in each.keys])
    sizes = {each.id: each.size for each in found.values()}
    sql = "SELECT id, target, headers, body FROM requests WHERE id IN "
    small = sum(sizes.values()) <= _BYTES_AT_ONCE
    held = {row[0]: [row] for row in log.rows(sql + sql_in(list(sizes)))} if small else {}
    last_read = lru_cache(maxsize=1)(lambda delivery_id: log.rows(sql + "(?)", [delivery_id]))

    def paired(own: list[Delivery]) -> Iterator[tuple[Delivery, Request]]:
        for delivery in own:
            for _id, target, headers, body in held.get(delivery.id) or last_read(delivery.id):
                yield delivery, Request(delivery.method, target, parse_header_block(headers), body)

    for ref, selection in group:
        if own := [found[each] for each in selection.keys if each in found]:
            yield ref, selection, own, paired(own)
