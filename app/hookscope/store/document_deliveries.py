"""Reading the deliveries of many documents at once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookscope.model.delivery import Delivery
from hookscope.model.message import parse_header_block
from hookscope.model.request import Request
from hookscope.model.verdict import PASSING, REPEAT, Verdict
from hookscope.store import deliveries
from hookscope.store.database import PASSING_VERDICTS, Log, sql_in

MAX_DELIVERIES = 300
"""The most deliveries of one document that are read."""

BY_DOCUMENT = "deliveries INDEXED BY deliveries_by_document"
_OF_DOCUMENT = f"FROM {BY_DOCUMENT} WHERE document_id = ? AND source = ? AND NOT test"
_DOCUMENTS_AT_ONCE = 50
_BYTES_AT_ONCE = 4 << 20


class DocumentRef(NamedTuple):
    """What identifies a document."""

    document_id: str
    source: str


class Selection(NamedTuple):
    """The deliveries of one document that are read, and what is known of them all."""

    ids: list[int]
    total: int
    first_at: int
    last_at: int
    partial: bool
    """Whole events may have been left out, and not only repeats and strays."""


def refs_of(log: Log, ids: Sequence[int]) -> dict[int, DocumentRef]:
    """Return the document that each of these deliveries names, if it names one."""
    rows = log.rows(f"SELECT id, document_id, source FROM deliveries WHERE id IN {sql_in(ids)}")
    return {row[0]: DocumentRef(*row[1:]) for row in rows if row[1] is not None}


def precedence(delivery: Delivery) -> tuple[bool, bool, int]:
    """Order deliveries so that a document's first verified one, or else first unchecked one, leads."""
    return delivery.verdict is not Verdict.VERIFIED, delivery.verdict is not Verdict.UNVERIFIED, delivery.id


def read(
    log: Log, refs: Sequence[DocumentRef]
) -> Iterator[tuple[DocumentRef, Selection, list[Delivery], Iterator[tuple[Delivery, Request]]]]:
    """Yield each document that has deliveries, with those alone and again beside their requests."""
    group: list[tuple[DocumentRef, Selection]] = []
    for ref in refs:
        if selection := _select(log, ref):
            group.append((ref, selection))
        if len(group) >= _DOCUMENTS_AT_ONCE:
            yield from _read_group(log, group)
            group = []
    yield from _read_group(log, group)


def _select(log: Log, ref: DocumentRef) -> Selection | None:
    """Choose a document's deliveries, oldest first, or return None if it has none but tests.

    Where there are too many, verified events come first, so that no flood of forgeries can hide them.
    """
    sql = f"SELECT id, received_at {_OF_DOCUMENT} LIMIT {MAX_DELIVERIES + 1}"
    rows = log.rows(sql, ref)
    if not rows:
        return None
    if len(rows) <= MAX_DELIVERIES:
        ids, times = zip(*rows, strict=True)
        return Selection(sorted(ids), len(ids), min(times), max(times), partial=False)
    rows = log.rows(
        f"""SELECT id, verdict, NOT flags & {REPEAT.value} AS fresh {_OF_DOCUMENT}
            ORDER BY verdict = 'verified' DESC, verdict IN {PASSING_VERDICTS} DESC, fresh DESC, id DESC
            LIMIT {MAX_DELIVERIES + 1}""",
        ref,
    )
    _id, verdict, fresh = rows.pop()
    [(total, first, last)] = log.rows(
        f"SELECT count(*), min(received_at), max(received_at) {_OF_DOCUMENT}", ref
    )
    partial = bool(fresh) and verdict == rows[0][1] and verdict in PASSING
    return Selection(sorted(row[0] for row in rows), total, first, last, partial)


def _read_group(
    log: Log, group: Sequence[tuple[DocumentRef, Selection]]
) -> Iterator[tuple[DocumentRef, Selection, list[Delivery], Iterator[tuple[Delivery, Request]]]]:
    """Small requests are read together, and large ones one at a time."""
    found = {each.id: each for each in deliveries.read(log, [i for _ref, each in group for i in each.ids])}
    sql = "SELECT id, target, headers, body FROM requests WHERE id IN "
    small = sum(each.size for each in found.values()) <= _BYTES_AT_ONCE
    held = {row[0]: [row] for row in log.rows(sql + sql_in(list(found)))} if small else {}

    def paired(own: list[Delivery]) -> Iterator[tuple[Delivery, Request]]:
        for delivery in own:
            for _id, target, headers, body in held.get(delivery.id) or log.rows(sql + "(?)", [delivery.id]):
                yield delivery, Request(delivery.method, target, parse_header_block(headers), body)

    for ref, selection in group:
        if own := [found[each] for each in selection.ids if each in found]:
            yield ref, selection, own, paired(own)
