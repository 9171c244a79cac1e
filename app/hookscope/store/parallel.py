"""Reading all of a long log on several cores. SQLite lets go of the GIL while it scans."""

import os
from array import array
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from hookscope.errors import Cancelled
from hookscope.model.progress import Progress
from hookscope.store.database import Log, Parameters, select_ids

ROWS_A_PART = 25_000
THREADS = min(os.cpu_count() or 1, 6)


def select_in_parts(
    log: Log, parts: Sequence[tuple[str, Parameters]], limit: int | None, progress: Progress
) -> "array[int]":
    """The ids that these queries give, one query's after another's, up to `limit`."""
    found, done, over = array("q"), 0, False

    def watch(_done: int, _total: int) -> None:
        if over:
            raise Cancelled
        progress(done, len(parts))

    def select(part: tuple[str, Parameters]) -> "array[int]":
        watch(0, 0)
        with log.cancellable(watch):
            return select_ids(log, *part)

    with ThreadPoolExecutor(THREADS, "search") as threads:
        try:
            for ids in threads.map(select, parts):
                found += ids
                done += 1
                if limit is not None and len(found) >= limit:
                    break
        finally:
            over = True
    return found[:limit]
