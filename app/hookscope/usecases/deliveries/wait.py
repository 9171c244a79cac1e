"""Waiting for deliveries, so that an end-to-end test can assert on webhooks."""

import time
from array import array

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.store import counts as count_store
from hookscope.usecases.deliveries.query import Query, find_deliveries, newest_id
from hookscope.usecases.deliveries.suggestions import with_suggestion
from hookscope.usecases.workspace import Workspace

_POLL_SECONDS = 0.025


def wait_for(
    workspace: Workspace, text: str, count: int, timeout: float, *, only_new: bool = False
) -> "array[int]":
    """Waits for `count` matching deliveries and returns their ids, or raises on timeout.

    Deliveries that are already in the log count too, unless `only_new` is set.
    """
    deadline, query = time.monotonic() + timeout, Query(text)
    start = newest_id(workspace) if only_new else 0
    ids, seen = array("q"), None
    while True:
        counters = count_store.change_counters(workspace.log)
        if counters != seen:
            if seen is None or query.volatile or counters.edits_for(text) != seen.edits_for(text):
                ids, after = array("q"), start
            ids += find_deliveries(
                workspace, query, first=count - len(ids), after=after, up_to=counters.newest_id
            )
            seen, after = counters, max(start, counters.newest_id)
        if len(ids) >= count:
            return ids
        if time.monotonic() >= deadline:
            problem = _("After {seconds:g} s the log holds {found} of the {count} deliveries awaited.")
            problem = problem.format(seconds=timeout, found=len(ids), count=count)
            raise HookscopeError(problem if ids else with_suggestion(workspace, text, problem))
        time.sleep(_POLL_SECONDS)
