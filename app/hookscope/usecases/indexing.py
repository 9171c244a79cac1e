"""Keeps derived tables up to date with the log, off the receiving path."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from hookscope.model.progress import Progress, fixed_progress, no_progress
from hookscope.receiver.memory import release_large_blocks
from hookscope.store import closing, search, search_index, traffic_index
from hookscope.store.derived import stop_waiting_for_disk
from hookscope.store.errors import LogError
from hookscope.usecases.timeline.index import advance_documents
from hookscope.usecases.workspace import Workspace

DerivedTable = Callable[[Workspace], bool]
"""Brings one table a step nearer to the log, and returns whether it found work to do.

A step takes some tens of milliseconds, and writes in one short transaction. With nothing to do it must be
cheap, and take no lock. Two processes may take a step at once.
"""

DERIVED_TABLES: tuple[DerivedTable, ...] = (
    lambda workspace: search_index.advance(workspace.log),
    lambda workspace: traffic_index.advance(workspace.log),
    advance_documents,
)
"""Each waits for those before it. Search comes first, since its readers never bring it up to date."""

_IDLE_SECONDS = 0.25
_SECONDS_BETWEEN_STEPS = 0.002
_SECONDS_AFTER_FLOOD = 1
_SECONDS_AFTER_FAILURE = 5
_FLOOD_RATE = 100
"""Deliveries a second, above which the indexer does nothing."""
_SECONDS_PER_IMPORTED = 0.0002


def update_derived_tables(
    workspace: Workspace, progress: Progress = no_progress, seconds: float = float("inf")
) -> None:
    """Takes steps on this thread until every table is up to date, or `seconds` have passed."""
    deadline = time.monotonic() + seconds
    while _step(workspace) and time.monotonic() < deadline:
        progress(0, 0)
        time.sleep(_SECONDS_BETWEEN_STEPS)


def index_imported(workspace: Workspace, count: int, progress: Progress = no_progress) -> None:
    """Indexes an import of `count` deliveries, unless the window's receiver is there to do it.

    The time allowed follows the import's size, so that a small one never pays for an old backlog.
    """
    if not workspace.long_running:
        with suppress(LogError):  # The import is safe, and is found without an index.
            update_derived_tables(
                workspace, fixed_progress(progress, count, count), count * _SECONDS_PER_IMPORTED
            )


@contextmanager
def run_indexer(workspace: Workspace) -> Iterator[None]:
    """Keeps the tables up to date on a thread, for as long as the context lasts.

    A process that looks after the log in this way also finishes an earlier deletion as it leaves.
    """
    release_large_blocks()
    closing.rewrite_on_leaving(workspace.log.path)
    stopped = threading.Event()
    thread = threading.Thread(target=_keep_up, args=(workspace, stopped), name="indexer", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopped.set()
        thread.join(1)


def _step(workspace: Workspace) -> bool:
    return any(advance(workspace) for advance in DERIVED_TABLES)


def _keep_up(workspace: Workspace, stopped: threading.Event) -> None:
    pause, seen, seen_at = _IDLE_SECONDS, None, 0.0
    while not stopped.wait(pause):
        try:
            stop_waiting_for_disk(workspace.log)
            newest, now = search.newest_id(workspace.log), time.monotonic()
            flooded = seen is not None and newest - seen > _FLOOD_RATE * (now - seen_at)
            if flooded:
                pause = _SECONDS_AFTER_FLOOD
            else:
                pause = _SECONDS_BETWEEN_STEPS if seen is not None and _step(workspace) else _IDLE_SECONDS
            seen, seen_at = newest, now
        except Exception as error:
            if not isinstance(error, LogError):  # The writer reports those.
                logging.getLogger(__name__).exception("The log could not be indexed")
            workspace.log.disconnect()
            pause = _SECONDS_AFTER_FAILURE
