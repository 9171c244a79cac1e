"""Waiting for deliveries, so that an end-to-end test can assert on webhooks."""

import time
from array import array

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.store import tallies
from hookscope.usecases import browsing
from hookscope.usecases.workspace import Workspace

_POLL_SECONDS = 0.025


def wait_for(
    workspace: Workspace, text: str, count: int, timeout: float, *, only_new: bool = False
) -> "array[int]":
    """The first `count` matches. Those that are in the log already count, unless `only_new`."""
    deadline, query = time.monotonic() + timeout, browsing.Query(text)
    start = browsing.newest_id(workspace) if only_new else 0
    ids, seen = array("q"), None
    while True:
        pulse = tallies.pulse(workspace.log)
        if pulse != seen:
            if seen is None or pulse.edits_for(text) != seen.edits_for(text):
                ids, after = array("q"), start
            ids += browsing.find(workspace, query, first=count - len(ids), after=after, up_to=pulse.newest_id)
            seen, after = pulse, max(start, pulse.newest_id)
        if len(ids) >= count:
            return ids
        if time.monotonic() >= deadline:
            problem = _("After {seconds:g} s the log holds {found} of the {count} deliveries awaited.")
            raise HookscopeError(problem.format(seconds=timeout, found=len(ids), count=count))
        time.sleep(_POLL_SECONDS)
