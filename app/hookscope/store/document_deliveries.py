"""Reading the deliveries of many documents at once. An event of a batch counts as a delivery of its own."""

from collections.abc import Collection, Iterator, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

from hookscope.model.delivery import PLACE_BITS, Delivery
from hookscope.model.message import parse_header_block
from hookscope.model.request import Request
from hookscope.model.verdict import PASSING, REPEAT, Verdict
from hookscope.store import batches, delivery_rows
from hookscope.store.batches import IS_BATCH
from hookscope.store.database import IN_ARRAY, PASSING_VERDICTS, Log, execute_with_values, json_array, sql_in

MAX_DELIVERIES = 300
"""The most deliveries of one document that are read."""

BY_DOCUMENT = "deliveries INDEXED BY deliveries_by_document"
_COUNTED = Verdict.VERIFIED, Verdict.UNVERIFIED
_DOCUMENTS_AT_ONCE = 64
_BYTES_AT_ONCE = 4 << 20


class DocumentRef(NamedTuple):
    """What identifies a document."""

    document_id: str
    source: str


Trait = tuple[str | None, str, int | None, str, int]
"""The values of `TRAIT_COLUMNS`, which are the columns of a delivery that have few."""
TRAIT_COLUMNS = "event_type, method, status, verdict, flags"
_trait_of = attrgetter("event_type", "method", "status", "verdict", "flag_bits")


class Summary(NamedTuple):
    """What is known of all the deliveries of one document, read or not."""

    total: int
    first_at: int
    last_at: int
    partial: bool
    """Whole events may have been left out, and not only repeats and strays."""
    traits: frozenset[Trait]


Found = tuple[DocumentRef, Summary, list[Delivery], Iterator[tuple[Delivery, Request]]]
_Selection = tuple[DocumentRef, list[int], Summary | None]
"""A document, the `event_key` of each delivery to read, and its summary if it has more than those."""

_OWN = "document_id = {0} AND source = {1} AND NOT test"
_SINGLES = (
    f"SELECT id << {PLACE_BITS} AS event_key, received_at, {TRAIT_COLUMNS} FROM {BY_DOCUMENT} WHERE {_OWN}"
)
_WITH_BATCHED = f"""{_SINGLES} AND NOT +id {IS_BATCH}
    UNION ALL SELECT event_key, received_at, {TRAIT_COLUMNS} FROM batched_deliveries WHERE {_OWN}"""
_UNREAD = Request("", b"", (), b"")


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


def opening(deliveries: Sequence[Delivery]) -> Delivery:
    """Return a document's first verified delivery, or else its first unchecked one, or else its first."""
    for verdict in _COUNTED:
        for each in deliveries:
            if each.verdict is verdict:
                return each
    return deliveries[0]


def read(log: Log, refs: Sequence[DocumentRef], types: Collection[str] | None = None) -> Iterator[Found]:
    """Yield each document that has deliveries, with those alone and again beside their requests.

    If `types` is given, an event of any other type comes beside an empty request.
    """
    own = _WITH_BATCHED if batches.any_logged(log) else _SINGLES
    for start in range(0, len(refs), _DOCUMENTS_AT_ONCE):
        yield from _read_group(log, list(_select(log, own, refs[start : start + _DOCUMENTS_AT_ONCE])), types)


def _select(log: Log, own: str, refs: Sequence[DocumentRef]) -> Iterator[_Selection]:
    """Choose each document's deliveries, oldest first. One that has none but tests is left out."""
    of_one = own.format("wanted.column1", "wanted.column2")
    listed = f"SELECT group_concat(event_key) FROM ({of_one} LIMIT {MAX_DELIVERIES + 1})"
    with log.explained():
        rows = execute_with_values(
            log.connection, f"SELECT ({listed}) FROM (VALUES {{values}}) AS wanted", refs
        )
    for ref, (joined,) in zip(refs, rows, strict=True):
        if joined:
            keys = sorted(map(int, joined.split(",")))
            yield (ref, keys, None) if len(keys) <= MAX_DELIVERIES else _select_among_many(log, own, ref)


def _select_among_many(log: Log, own: str, ref: DocumentRef) -> _Selection:
    """Verified events come first, so that no flood of forgeries can hide them."""
    sql = own.format("?1", "?2")
    rows = log.rows(
        f"""SELECT event_key, verdict, NOT flags & {REPEAT.value} AS fresh FROM ({sql})
            ORDER BY verdict = 'verified' DESC, verdict IN {PASSING_VERDICTS} DESC, fresh DESC, event_key DESC
            LIMIT {MAX_DELIVERIES + 1}""",
        ref,
    )
    keys = sorted(row[0] for row in rows[:MAX_DELIVERIES])
    counted = f"count(*), min(received_at), max(received_at), {TRAIT_COLUMNS}"
    kinds = log.rows(f"SELECT {counted} FROM ({sql}) GROUP BY {TRAIT_COLUMNS}", ref)
    if len(rows) <= MAX_DELIVERIES or not kinds:  # Some have just been deleted.
        return ref, keys, None
    _key, verdict, fresh = rows[-1]
    partial = bool(fresh) and verdict == rows[0][1] and verdict in PASSING
    counts, firsts, lasts, *_traits = zip(*kinds, strict=True)
    traits = frozenset(kind[3:] for kind in kinds)
    return ref, keys, Summary(sum(counts), min(firsts), max(lasts), partial, traits)


def _read_group(log: Log, group: Sequence[_Selection], types: Collection[str] | None) -> Iterator[Found]:
    """Small requests are read together, and large ones a few at a time."""
    found = delivery_rows.read_events(log, [key for _ref, keys, _summary in group for key in keys])
    sizes = {each.id: each.size for each in found.values() if types is None or each.event_type in types}
    sql = f"SELECT id, target, headers, body FROM requests WHERE id {IN_ARRAY}"
    small = sum(sizes.values()) <= _BYTES_AT_ONCE
    held = {row[0]: [row] for row in log.rows(sql, [json_array(sizes)])} if small else {}
    last_read = lru_cache(maxsize=1)(lambda delivery_id: log.rows(sql, [json_array([delivery_id])]))

    def paired(own: list[Delivery]) -> Iterator[tuple[Delivery, Request]]:
        for delivery in own:
            if delivery.id not in sizes:
                yield delivery, _UNREAD
                continue
            for _id, target, headers, body in held.get(delivery.id) or last_read(delivery.id):
                yield delivery, Request(delivery.method, target, parse_header_block(headers), body)

    for ref, keys, summary in group:
        if own := [found[each] for each in keys if each in found]:
            yield ref, summary or _summarised(own), own, paired(own)


def _summarised(every: Sequence[Delivery]) -> Summary:
    times = [each.received_at for each in every]
    return Summary(len(every), min(times), max(times), False, frozenset(map(_trait_of, every)))
