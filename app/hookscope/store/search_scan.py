"""Testing deliveries against a filter in the order of their ids, and skipping blocks that cannot match."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import chain

from hookscope.model.progress import Progress
from hookscope.store import search_index
from hookscope.store.database import Log, json_array, select_ids
from hookscope.store.filters import Filter
from hookscope.store.index_entry import MAX_INDEXED
from hookscope.store.search_index import BLOCK, PART

_IDS_A_READ = 2048
_BYTES_A_READ = 16 << 20

_Read = list[tuple[int, int]]
"""The first and last id of each run of deliveries that one query tests."""


def scan(
    log: Log, wanted: Filter, span: range, descending: bool, limit: int | None, progress: Progress
) -> "array[int]":
    """Returns the matches among these ids, up to `limit`."""
    sql = f"""SELECT id FROM (SELECT value AS run FROM json_each(?)) CROSS JOIN deliveries
        ON id BETWEEN json_extract(run, '$[0]') AND json_extract(run, '$[1]') {wanted.joins}
        WHERE {wanted.sql()} ORDER BY +id {"DESC" if descending else "ASC"}"""
    mean_size = log.value("SELECT sum(size) / sum(count) FROM tallies") or 1
    size = max(1, min(_IDS_A_READ, _BYTES_A_READ // int(mean_size)))
    parts = range(span.start // PART, (span.stop - 1) // PART + 1)
    found, step = array("q"), -1 if descending else 1
    for done, part in enumerate(parts[::step]):
        ids = range(max(span.start, part * PART), min(span.stop, (part + 1) * PART))
        for read in _reads(log, wanted, ids, size, step):
            progress(done, len(parts))
            if read:
                found += select_ids(log, sql, [json_array(read), *wanted.parameters])
            if limit is not None and len(found) >= limit:
                return found[:limit]
    return found


def _reads(log: Log, wanted: Filter, ids: range, size: int, step: int) -> Iterator[_Read]:
    """Yields what must be tested of one part's ids, about `size` at a time, backwards if `step` is -1."""

    def reads_of(blocks: Sequence[int], within: range) -> list[_Read]:
        return list(_grouped(_runs(blocks, within), size))[::step]

    def unreached(start: int, literal: str) -> Iterator[_Read]:
        for first in range(start, ids.stop, size)[::step]:
            piece = range(first, min(first + size, ids.stop))
            if not literal or len(piece) <= BLOCK:
                yield [(piece[0], piece[-1])]
                continue
            blocks = _screened(log, piece, literal)
            if len(blocks) * BLOCK > len(piece) // 2:  # Screening costs more here than it saves.
                literal = ""
            yield from reads_of(blocks, piece) or [[]]

    if not wanted.index_keys or len(ids) <= BLOCK:
        return unreached(ids.start, "")
    blocks, next_id = search_index.candidates(log, ids.start // PART, wanted.index_keys)
    rest = unreached(max(next_id, ids.start), wanted.literal)
    return chain.from_iterable([reads_of(blocks, ids), rest][::step])


def _screened(log: Log, ids: range, literal: str) -> Sequence[int]:
    """Returns the blocks of these ids that may hold a text, without the search index.

    It reads each block as one request, which is much quicker than testing each of its deliveries.
    """
    body = f"iif(length(body) > {MAX_INDEXED}, x'00', body)"  # A NUL keeps its block among the candidates.
    joined = ", ".join(f"CAST(group_concat({each}) AS BLOB)" for each in ("target", "headers", body))
    sql = f"""SELECT value AS id FROM json_each(?) WHERE (
        SELECT iif(count(*), may_hold(?, {joined}), 0) FROM requests
        WHERE requests.id BETWEEN value * {BLOCK} AND value * {BLOCK} + {BLOCK - 1}
    ) OR value IN (SELECT id / {BLOCK} FROM deliveries WHERE note > '')"""
    return select_ids(log, sql, [json_array(range(ids[0] // BLOCK, ids[-1] // BLOCK + 1)), literal])


def _runs(blocks: Sequence[int], within: range) -> Iterator[range]:
    """Yields the ids of each stretch of consecutive blocks, cut to a range."""
    listed = set(blocks)
    starts = [max(block * BLOCK, within.start) for block in blocks if block - 1 not in listed]
    stops = [min((block + 1) * BLOCK, within.stop) for block in blocks if block + 1 not in listed]
    return map(range, starts, stops)


def _grouped(runs: Iterator[range], size: int) -> Iterator[_Read]:
    """Cuts long runs, and joins short ones, into reads of about `size` ids."""
    read, count = [], 0
    for run in runs:
        for start in run[::size]:
            read.append((start, min(start + size, run.stop) - 1))
            count += min(size, run.stop - start)
            if count >= size:
                yield read
                read, count = [], 0
    if read:
        yield read
