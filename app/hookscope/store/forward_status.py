"""Reading where deliveries stand with their destinations, for lists, counts and filters."""

from collections.abc import Sequence
from typing import NamedTuple

from hookscope.model.send_attempt import HELD, ForwardState, Resigning
from hookscope.store.database import Log, sql_in


def _listed(states: Sequence[ForwardState]) -> str:
    return ", ".join(repr(str(each)) for each in states)


def _in_states(*states: ForwardState) -> str:
    return f"id IN (SELECT id FROM forwards WHERE state IN ({_listed(states)}))"


SENDING_STATES = {
    "forwarded": _in_states(ForwardState.ACCEPTED),
    "forward_failed": _in_states(ForwardState.FAILED),
    "forward_waiting": _in_states(ForwardState.DUE),
    "forward_held": _in_states(*HELD),
    "replayed": "id IN (SELECT delivery_id FROM replies WHERE manner != 'forwarded')",
}
"""The values of the filter `is:` that a handler's reply can change, each with its SQL."""


def _has_forward(states: Sequence[ForwardState]) -> str:
    return (
        f"EXISTS (SELECT 1 FROM forwards WHERE forwards.id = deliveries.id AND +state IN ({_listed(states)}))"
    )


_STATES = tuple(ForwardState)
BY_URGENCY = (
    *(f"{_in_states(state)} AND NOT {_has_forward(_STATES[:place])}" for place, state in enumerate(_STATES)),
    f"{SENDING_STATES['replayed']} AND NOT {_has_forward(_STATES)}",
    f"NOT {SENDING_STATES['replayed']} AND NOT {_has_forward(_STATES)}",
)
"""SQL that parts the deliveries by their most pressing forward. Then come the replayed, and then the rest."""

_LAST_FORWARD = """replies.id = (
    SELECT max(id) FROM replies WHERE delivery_id = forwards.id AND manner = 'forwarded'
    AND coalesce(destination_id, forwards.destination_id) = forwards.destination_id
)"""


class Forward(NamedTuple):
    """Where one delivery stands with one destination, and the last answer that it got there."""

    delivery_id: int
    destination_id: int
    destination: str
    state: ForwardState
    url: str | None
    status: int | None
    error: str | None
    seconds: float | None
    resigning: Resigning | None


def of_deliveries(log: Log, ids: Sequence[int]) -> list[Forward]:
    return _select(log, f"forwards.id IN {sql_in(ids)}")


def of_destination(
    log: Log, destination_id: int, states: Sequence[ForwardState], limit: int, *, newest: bool
) -> list[Forward]:
    """Return the oldest or the newest few forwards in these states, in that order."""
    order = "DESC" if newest else "ASC"
    sql = f"SELECT id FROM forwards WHERE state = ? AND destination_id = ? ORDER BY id {order} LIMIT ?"
    ids = [each for state in states for (each,) in log.rows(sql, [state, destination_id, limit])]
    chosen = sql_in(sorted(ids, reverse=newest)[:limit])
    found = _select(log, f"forwards.id IN {chosen} AND forwards.destination_id = {destination_id:d}")
    return found[::-1] if newest else found


def _select(log: Log, where: str) -> list[Forward]:
    rows = log.rows(f"""
        SELECT forwards.id, destinations.id, name, state, replies.url, status, error, seconds, resigning
        FROM forwards CROSS JOIN destinations ON destinations.id = forwards.destination_id
        LEFT JOIN replies ON {_LAST_FORWARD} WHERE {where} ORDER BY 1, 2""")
    return [
        each._replace(state=ForwardState(each.state), resigning=each.resigning and Resigning(each.resigning))
        for each in map(Forward._make, rows)
    ]


def count(log: Log, states: Sequence[ForwardState], destination_id: int) -> int:
    listed = ", ".join("?" * len(states))
    sql = f"SELECT count(*) FROM forwards WHERE state IN ({listed}) AND destination_id = ?"
    return int(log.value(sql, [*states, destination_id]))


def count_failed_deliveries(log: Log) -> int:
    """Count the deliveries that `is:forward_failed` lists."""
    return int(log.value("SELECT count(DISTINCT id) FROM forwards WHERE state = 'failed'"))


def accepted_so_far(log: Log, destination_id: int) -> int:
    return int(
        log.value("SELECT accepted FROM destination_activity WHERE destination_id = ?", [destination_id])
    )
