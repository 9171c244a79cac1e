"""Writing the derived table of documents, and finding what in it is out of date."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import msgspec

from hookscope.model.delivery import PLACE_BITS
from hookscope.model.document import Problem, problem_bits
from hookscope.store import batches
from hookscope.store.database import Log, select_ids, sql_in
from hookscope.store.document_deliveries import BY_DOCUMENT, MAX_DELIVERIES, DocumentRef, Trait, named_by

_REUSED = problem_bits([Problem.NAME_REUSED])


class DocumentRow(NamedTuple):
    """One row of `documents`, without its revision. The migration describes the columns."""

    id: int
    state: int
    problems: int
    sequence: int
    events: int
    started_at: int | None
    took: int | None
    first_at: int
    last_at: int
    review_at: int | None
    source: str
    vendor: str | None
    name: str | int | None
    document_id: str
    claim: str | None
    traits: frozenset[Trait]


class DocumentBatch(NamedTuple):
    """Documents to derive, and what to record once that is done."""

    refs: list[DocumentRef]
    stale_ids: Sequence[int] = ()
    progress: tuple[str, str, int] | None = None
    """A source, the stamp of its settings, and the last of its deliveries that is covered."""


_COLUMNS = (*DocumentRow._fields, "revision")
_UPSERT = f"""
    INSERT INTO documents ({", ".join(_COLUMNS)}) VALUES ({", ".join("?" * len(_COLUMNS))})
    ON CONFLICT (document_id, source)
    DO UPDATE SET {", ".join(f"{each} = excluded.{each}" for each in _COLUMNS)}"""
_SPAN = "deliveries INDEXED BY deliveries_by_source WHERE source = ?1 AND id > ?2 AND id <= ?3"
_RIVAL = "SELECT id FROM documents WHERE claim = own.claim AND source = own.source AND id != own.id LIMIT 1"


def version(log: Log) -> tuple[int, int]:
    """Return numbers that change whenever documents are written, or any delivery is edited or deleted."""
    [(revision, edits)] = log.rows("SELECT revision, edits FROM document_revision, counters")
    return revision, edits


def new_revision(log: Log) -> int:
    """Count a write, inside the caller's transaction."""
    return int(log.value("UPDATE document_revision SET revision = revision + 1 RETURNING revision"))


def sources_in_use(log: Log) -> list[str]:
    return [name for (name,) in log.rows("SELECT DISTINCT source FROM tallies WHERE count > 0")]


def listed_sources(log: Log) -> set[str]:
    """Return the sources whose subscriptions are known."""
    return {name for (name,) in log.rows("SELECT source FROM listings")}


def unread(log: Log, stamps: Mapping[str, str], up_to: int) -> dict[str, int]:
    """Return each source that has deliveries still to be read, with the id after which they start.

    A source whose settings have changed starts again from its first delivery.
    """
    known = {row[:2]: row[2] for row in log.rows("SELECT source, stamp, reached FROM document_progress")}
    starts = {source: known.get((source, stamp), 0) for source, stamp in stamps.items()}
    sql = f"SELECT 1 FROM {_SPAN} LIMIT 1"
    return {source: start for source, start in starts.items() if log.value(sql, [source, start, up_to])}


def count_outdated(log: Log, now: int) -> int:
    due = "SELECT count(*) FROM documents WHERE review_at <= ?"
    return int(log.value(f"SELECT (SELECT count(*) FROM stale_documents) + ({due})", [now]))


def outdated_batch(log: Log, now: int, size: int) -> DocumentBatch | None:
    """Return documents that an edit, a deletion or the passing of time has put out of date."""
    if stale := [row[0] for row in log.rows("SELECT id FROM stale_documents LIMIT ?", [size])]:
        step = next(batches.in_steps(log, stale))
        return DocumentBatch(named_by(log, step), step)
    due = log.rows("SELECT document_id, source FROM documents WHERE review_at <= ? LIMIT ?", [now, size // 4])
    return DocumentBatch([DocumentRef(*row) for row in due]) if due else None


def unread_batch(log: Log, source: str, stamp: str, after: int, up_to: int, size: int) -> DocumentBatch:
    """Return the documents of a source's next deliveries, but for those that a later batch will meet."""
    end = log.value(f"SELECT id FROM {_SPAN} LIMIT 1 OFFSET {size - 1:d}", [source, after, up_to]) or up_to
    held = select_ids(log, f"SELECT id FROM {_SPAN} AND +id {batches.IS_BATCH}", [source, after, end])
    if held and (step := next(batches.in_steps(log, held)))[-1] != held[-1]:
        held, end = held[: len(step)], step[-1]
    # Backwards, so that a document with a great many deliveries gives its answer at once.
    later = f"""
        SELECT 1 FROM {BY_DOCUMENT} WHERE document_id = named.document_id AND source = ?1
        AND +id > ?3 AND +id <= ?4 ORDER BY verdict DESC, leads DESC, id DESC LIMIT 1"""
    named = f"SELECT DISTINCT document_id FROM {_SPAN} AND +document_id IS NOT NULL"
    rows = log.rows(f"SELECT * FROM ({named}) AS named WHERE ({later}) IS NULL", [source, after, end, up_to])
    refs = [DocumentRef(row[0], source) for row in rows]
    ahead = "SELECT 1 FROM batch_events WHERE document_id = ? AND source = ? AND +id >= ? AND +id < ? LIMIT 1"
    bounds = (end + 1) << PLACE_BITS, (up_to + 1) << PLACE_BITS
    refs += [ref for ref in named_by(log, held) if not log.value(ahead, [*ref, *bounds])]
    return DocumentBatch(list(dict.fromkeys(refs)), progress=(source, stamp, end))


def save(log: Log, batch: DocumentBatch, rows: Sequence[DocumentRow], derived_at: tuple[int, int]) -> bool:
    """Store a batch's rows, unless `version` has changed since they were derived. Return whether it did."""
    with log.writing() as db:
        if version(log) != derived_at:
            return False
        revision, connection = new_revision(log), db.conn
        gone = set(batch.refs) - {(row.document_id, row.source) for row in rows}
        connection.executemany("DELETE FROM documents WHERE document_id = ? AND source = ?", gone)
        for traits in {row.traits for row in rows}:
            key = _hashed(traits)
            if connection.execute("INSERT OR IGNORE INTO trait_sets (traits) VALUES (?)", [key]).rowcount:
                sql = "INSERT INTO document_traits VALUES (?, ?, ?, ?, ?, ?)"
                connection.executemany(sql, [(key, *trait) for trait in traits])
        connection.executemany(_UPSERT, [(*row[:-1], _hashed(row.traits), revision) for row in rows])
        connection.execute("DELETE FROM trait_sets WHERE documents = 0")
        # One rival is enough: where there were several already, each is marked.
        pairs = log.rows(
            f"SELECT id, ({_RIVAL}) AS rival FROM documents AS own "
            f"WHERE id IN {sql_in([row.id for row in rows if row.claim])} AND rival IS NOT NULL"
        )
        reused = sql_in([each for pair in pairs for each in pair])
        connection.execute(f"UPDATE documents SET problems = problems | {_REUSED} WHERE id IN {reused}")
        connection.execute(f"DELETE FROM stale_documents WHERE id IN {sql_in(batch.stale_ids)}")
        if batch.progress:
            connection.execute("REPLACE INTO document_progress VALUES (?, ?, ?)", batch.progress)
        return True


@lru_cache(maxsize=256)
def _hashed(traits: frozenset[Trait]) -> int:
    return int.from_bytes(hashlib.sha256(b"".join(sorted(map(msgspec.json.encode, traits)))).digest()[:6])


def import_extent(log: Log, source: str) -> int | None:
    """Return the time up to which an import shows what arrived, or None if it is only a fragment.

    It is one if it has no arrival times, or is about a single document: it was then picked out of more.
    """
    newest = log.rows(
        "SELECT id, timed, received_at FROM deliveries INDEXED BY deliveries_by_source "
        "CROSS JOIN requests USING (id) WHERE source = ? ORDER BY id DESC LIMIT ?",
        [source, MAX_DELIVERIES],
    )
    timed = [received_at for _id, is_timed, received_at in newest if is_timed]
    if len(timed) < 2:
        return None
    ids = next(batches.in_steps(log, [row[0] for row in newest]))
    return max(timed) if len(ids) == MAX_DELIVERIES or len(named_by(log, ids)) > 1 else None


def has_rival(log: Log, ref: DocumentRef, claim: str) -> bool:
    """Say whether another document of the source has this claim."""
    sql = "SELECT 1 FROM documents WHERE claim = ? AND document_id != ? AND source = ? LIMIT 1"
    return bool(log.value(sql, [claim, *ref]))


def name_fields(log: Log) -> dict[str, str]:
    return dict(log.rows("SELECT source, field FROM document_names"))


def set_name_field(log: Log, source: str, field: str | None) -> None:
    with log.writing() as db:
        db.execute("DELETE FROM document_names WHERE source = ?", [source])
        if field:
            db.execute("INSERT INTO document_names VALUES (?, ?)", [source, field])
        new_revision(log)
