"""Decides which of the deliveries in a destination's queue are held back."""

from hookscope.model.destination import Destination
from hookscope.model.send_attempt import ForwardState
from hookscope.model.source import Source
from hookscope.model.verdict import Verdict
from hookscope.store import forwards
from hookscope.store.forwards import QueuedDelivery
from hookscope.usecases.deliveries.query import matching_among
from hookscope.usecases.forwarding.outgoing import came_back
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.workspace import Workspace

_FILTERED_AT_ONCE = 500


def takes_verdict(source: Source, destination: Destination, verdict: Verdict) -> bool:
    """Returns whether deliveries with this verdict are passed on. The trigger that queues them agrees."""
    if verdict is Verdict.VERIFIED or (verdict is Verdict.UNVERIFIED and source.forward_unverified):
        return True
    return destination.unverified and verdict not in (Verdict.TOO_LARGE, Verdict.NOT_HTTP)


def passes_filter(workspace: Workspace, destination: Destination, delivery_id: int) -> bool:
    return not destination.filter or bool(matching_among(workspace, destination.filter, [delivery_id]))


class QueueRules:
    """Applies a destination's settings, as they stand, to its queue."""

    def __init__(self, workspace: Workspace, destination: Destination) -> None:
        self._workspace, self._destination = workspace, destination
        self._source = source_named(workspace, destination.source)
        self._mark = forwards.mark(workspace.log).encode()
        self._filtered_to = 0

    def newly_left_out(self) -> list[int]:
        """Tries the filter on the next few waiting deliveries, and returns those that do not match.

        This runs ahead of the sending, so that they do not show as waiting while the handler is away.
        """
        if not self._destination.filter:
            return []
        log, after = self._workspace.log, self._filtered_to
        ids = forwards.in_state(
            log, self._destination.id, ForwardState.DUE, after=after, limit=_FILTERED_AT_ONCE
        )
        if not ids:
            return []
        matching = set(matching_among(self._workspace, self._destination.filter, ids))
        self._filtered_to = ids[-1]
        return [each for each in ids if each not in matching]

    def hold(self, queued: QueuedDelivery, *, event_accepted: bool) -> ForwardState | None:
        """Returns the state in which the next delivery is held back, or None if it is to be sent."""
        destination = self._destination
        if queued.requested:
            return None
        if came_back(queued.request, self._mark):
            return ForwardState.HELD_LOOP
        if not takes_verdict(self._source, destination, queued.verdict):
            return ForwardState.HELD_UNVERIFIED
        if queued.id > self._filtered_to and not passes_filter(self._workspace, destination, queued.id):
            return ForwardState.FILTERED
        if event_accepted and not (destination.repeats or self._source.forward_repeats):
            return ForwardState.HELD_REPEAT
        return None
