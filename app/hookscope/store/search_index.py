"""The search index: which blocks of deliveries may hold a text, or a field's value.

It has a part for each 65,536 ids, made of two contentless FTS5 tables with a row for each block. FTS5 keeps
traces of a row that is deleted, so a part that loses a delivery is dropped whole and built again.
"""

import sqlite3
from collections.abc import Iterator, Sequence
from itertools import groupby

import msgspec

from hookscope.store.database import Log
from hookscope.store.filter_field import IndexKeys
from hookscope.store.id_span import id_span
from hookscope.store.index_entry import (
    MAX_INDEXED,
    UNINDEXED,
    VERSION,
    BlockEntry,
    StoredRequest,
    block_entry,
)

PART = 1 << 16
"""The triggers that mark a part as out of date know this number too."""
BLOCK = 16
"""More ids in a block would make the index smaller, but each block would hold most trigrams of hex digits."""

# SQLite lists the parts once, whereas it runs the query of one part's reach for every row.
KNOWN_TO_BE_PLAIN = f"""(
        id / {PART} IN (SELECT part FROM search_parts WHERE next_id % {PART} = 0 AND version = ?)
        OR id / {PART} IN (SELECT part FROM search_parts WHERE next_id % {PART} > 0)
        AND id < (SELECT next_id FROM search_parts WHERE part = id / {PART} AND version = ?)
    ) AND id NOT IN search_encoded"""
"""SQL that says whether a delivery has nothing to decode. Both its parameters are the index's `VERSION`."""

_BYTES_A_STEP = 512 << 10
_MERGED_AT_ONCE = 8
_PAGES_MERGED_AT_END = 1000
_TOKENIZERS = {"text": "trigram case_sensitive 1", "fields": "ascii"}


def candidates(log: Log, part: int, clauses: Sequence[Sequence[IndexKeys]]) -> tuple[list[int], int]:
    """Returns the blocks of a part that may match, and the first id that the index has not reached.

    Each clause lists its alternatives, and all must hold.
    """
    queries: list[str] = []

    def lookup(keys: IndexKeys) -> str:
        used = {f"search_{kind}_{part}": query for kind, query in keys._asdict().items() if query}
        queries.extend(used.values())
        return _combined("INTERSECT", [f"SELECT rowid AS block FROM {table}(?)" for table in used])

    blocks = _combined("UNION", [
        _combined("INTERSECT", [_combined("UNION", list(map(lookup, clause))) for clause in clauses]),
        lookup(IndexKeys(fields=UNINDEXED)),
        f"SELECT id / {BLOCK} FROM deliveries WHERE note > '' AND id / {PART} = {part}",
    ])  # fmt: skip
    # One statement, so that the blocks and the part's reach are read at the same moment.
    sql = f"SELECT (SELECT json_group_array(block) FROM ({blocks})), next_id FROM search_parts"
    try:
        found = log.rows(f"{sql} WHERE part = {part} AND version = ?", [*queries, VERSION])
    except sqlite3.OperationalError as error:
        if "no such table" not in str(error) and "vtable constructor failed" not in str(error):
            raise
        found = []
    listed, next_id = found[0] if found else ("[]", part * PART)
    return sorted(block for block in msgspec.json.decode(listed) if block * BLOCK < next_id), next_id


def _combined(operator: str, queries: Sequence[str]) -> str:
    return f"SELECT * FROM ({f' {operator} '.join(queries)})"


def drop_stale(log: Log) -> bool:
    """Drops each part that holds deleted text or is otherwise out of date. Returns whether there was one."""
    stale = log.rows("SELECT part FROM search_parts WHERE version IS NOT ?", [VERSION])
    for (part,) in stale:
        with log.writing() as db:
            db.execute("DELETE FROM search_parts WHERE part = ?", [part])
            db.execute(
                "DELETE FROM search_encoded WHERE id >= ? AND id < ?", [part * PART, (part + 1) * PART]
            )
            for kind in _TOKENIZERS:
                db.execute(f"DROP TABLE IF EXISTS search_{kind}_{part}")
    return bool(stale)


def advance(log: Log) -> bool:
    """Indexes the next few blocks, in the newest part that is behind. Returns whether there was work."""
    if drop_stale(log):
        return True
    if (behind := next(_unreached(log), None)) is None:
        return False
    rows, entries, length = _read_step(log, behind), {}, 0
    for block, group in groupby(rows, lambda row: row.id // BLOCK):
        entries[block] = block_entry(group)
        length += len(entries[block].text)
        if length > 2 * _BYTES_A_STEP:  # Compressed bodies are longer than they look.
            break
    reached = range(behind.start, (max(entries) + 1) * BLOCK if entries else behind.stop)
    rows = [row for row in rows if row.id in reached]
    with log.writing() as db:
        # They were read without the lock, so some may have changed, or been indexed by another process.
        if any(each.start == behind.start for each in _unreached(log)) and _read(log, reached) == rows:
            _write(db.conn, reached, entries)
    return True


def _unreached(log: Log) -> Iterator[range]:
    """Yields the whole blocks that each part lacks, newest part first."""
    if not (ids := id_span(log)):
        return
    next_ids = dict(log.rows("SELECT part, next_id FROM search_parts"))
    for part in range(ids[-1] // PART, ids[0] // PART - 1, -1):
        end = min((part + 1) * PART, ids.stop // BLOCK * BLOCK)
        if missing := range(next_ids.get(part, part * PART), end):
            yield missing


def _read_step(log: Log, ids: range) -> list[StoredRequest]:
    """Reads whole blocks from the start of these ids, until they come to a step's worth of bytes."""
    sizes = log.rows(
        "SELECT id, size FROM deliveries WHERE id >= ? AND id < ? ORDER BY id LIMIT 1024",
        [ids.start, ids.stop],
    )
    end, total = ids.start, 0
    for delivery_id, size in sizes:
        end, total = (delivery_id // BLOCK + 1) * BLOCK, total + size
        if total > _BYTES_A_STEP:
            break
    return _read(log, range(ids.start, end))


def _read(log: Log, ids: range) -> list[StoredRequest]:
    rows = log.rows(
        f"""SELECT id, document_id, event_id, target, headers, iif(length(body) > {MAX_INDEXED}, NULL, body)
        FROM deliveries CROSS JOIN requests USING (id) WHERE id >= ? AND id < ? ORDER BY id""",
        [ids.start, ids.stop],
    )
    return list(map(StoredRequest._make, rows))


def _write(connection: sqlite3.Connection, reached: range, entries: dict[int, BlockEntry]) -> None:
    part = reached.start // PART
    for place, (kind, tokenizer) in enumerate(_TOKENIZERS.items()):
        table = f"search_{kind}_{part}"
        if reached.start % PART == 0:
            options = f"content='', detail=none, columnsize=0, tokenize='{tokenizer}'"
            connection.execute(f"CREATE VIRTUAL TABLE {table} USING fts5(words, {options})")
            connection.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('automerge', {_MERGED_AT_ONCE})")
        rows = [(block, entry[place]) for block, entry in entries.items()]
        connection.executemany(f"INSERT INTO {table} (rowid, words) VALUES (?, ?)", rows)
    if reached.stop % PART == 0:
        # A range of numbers is dozens of look-ups in each segment. The text's would take too long to merge.
        table = f"search_fields_{part}"
        connection.execute(f"INSERT INTO {table} ({table}, rank) VALUES ('merge', {-_PAGES_MERGED_AT_END})")
    encoded = [[each] for entry in entries.values() for each in entry.encoded]
    connection.executemany("INSERT INTO search_encoded VALUES (?)", encoded)
    connection.execute(
        "INSERT INTO search_parts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET next_id = excluded.next_id",
        [part, reached.stop, VERSION],
    )
