"""The forwarding queues. Triggers fill them, in the commit that logs or verifies a delivery."""

from collections.abc import Container, Iterable, Sequence
from contextlib import closing
from typing import NamedTuple

from hookscope.model.message import parse_header_block
from hookscope.model.request import Request
from hookscope.model.send_attempt import ForwardOutcome, ForwardState
from hookscope.model.verdict import Verdict
from hookscope.store import send_attempts
from hookscope.store.batches import IS_BATCH
from hookscope.store.database import Log, select_ids, sql_in
from hookscope.store.forwarded_events import SINGLE_EVENT, QueuedEvent, made_good_by, of_batch

_IN_STATE = "forwards INDEXED BY forwards_by_state"
_NEXT_DUE = f"""
    SELECT own.id, requested, verdict, method, target, headers, body, withheld,
        own.id {IS_BATCH}, {SINGLE_EVENT}
    FROM {_IN_STATE} CROSS JOIN deliveries AS own USING (id) CROSS JOIN requests USING (id)
    WHERE state = 'due' AND destination_id = ?1 AND forwards.id > ?2 ORDER BY forwards.id LIMIT 16"""
_MAX_BYTES_AHEAD = 64 << 10

SentEvent = tuple[str | None, str | None, bytes | None, Verdict]
"""An event's id, its type and digest where those count, and the verdict of the delivery that brought it."""


class QueuedDelivery(NamedTuple):
    """A delivery that waits for a destination."""

    id: int
    requested: bool
    """The user queued it, so no rule holds it back."""
    verdict: Verdict
    request: Request
    withheld: str
    """The markers that stand for tokens in the request."""
    events: Sequence[QueuedEvent]

    def sent_events(self) -> list[SentEvent]:
        return [(event.id, event.type, event.digest, self.verdict) for event in self.events if event.id]

    def is_repeat(self, just_accepted: Container[SentEvent]) -> bool:
        """Say whether the destination has all its events, counting some that the log does not show yet."""
        verdicts = Verdict.VERIFIED, self.verdict
        return all(
            event.accepted
            or any((event.id, event.type, event.digest, verdict) in just_accepted for verdict in verdicts)
            for event in self.events
        )


def mark(log: Log) -> str:
    """Return the random value that this log's forwards carry, so that one which comes back is known."""
    return str(log.value("SELECT mark FROM forward_mark"))


def next_due(log: Log, destination_id: int, after: int = 0) -> list[QueuedDelivery]:
    """Return the oldest few deliveries that wait for a destination, of those with an id above `after`."""
    due, size = [], 0
    with log.explained(), closing(log.connection.execute(_NEXT_DUE, [destination_id, after])) as rows:
        for row_id, requested, verdict, method, target, headers, body, withheld, is_batch, *event in rows:
            request = Request(method, target, parse_header_block(headers), body)
            events = of_batch(log, destination_id, row_id) if is_batch else [QueuedEvent(*event)]
            due.append(QueuedDelivery(row_id, bool(requested), Verdict(verdict), request, withheld, events))
            if (size := size + len(body)) > _MAX_BYTES_AHEAD:
                break
    return due


def in_state(
    log: Log, destination_id: int, state: ForwardState, *, after: int = 0, limit: int = -1
) -> Sequence[int]:
    """Return the ids of the deliveries that stand so with a destination, oldest first."""
    sql = f"SELECT id FROM {_IN_STATE} WHERE state = ? AND destination_id = ? AND id > ? ORDER BY id LIMIT ?"
    return select_ids(log, sql, [state, destination_id, after, limit])


def state_of(log: Log, destination_id: int, delivery_id: int) -> ForwardState | None:
    sql = "SELECT state FROM forwards WHERE id = ? AND destination_id = ?"
    return ForwardState(state) if (state := log.value(sql, [delivery_id, destination_id])) else None


def settle(log: Log, destination_id: int, outcomes: Iterable[ForwardOutcome]) -> None:
    """Store what became of deliveries that were due. Storing an outcome twice changes nothing.

    One that the user skipped meanwhile stays so, unless the handler accepted it.
    """
    with log.writing() as db:
        accepted = []
        for outcome in outcomes:
            if outcome.attempt and not send_attempts.record_once(log, outcome.delivery_id, outcome.attempt):
                continue
            if outcome.state is ForwardState.ACCEPTED:
                accepted.append(outcome.delivery_id)
            elif outcome.state is not ForwardState.DUE:
                db.conn.execute(
                    "UPDATE forwards SET state = ? WHERE id = ? AND destination_id = ? AND +state = 'due' "
                    "AND (? OR NOT requested)",
                    [outcome.state, outcome.delivery_id, destination_id, outcome.attempt is not None],
                )
        accept(log, destination_id, accepted)


def accept(log: Log, destination_id: int, ids: Sequence[int]) -> None:
    """Note that a destination accepted these deliveries, which clears the failures of their events."""
    with log.writing() as db:
        changed = put(log, destination_id, ids, ForwardState.ACCEPTED)
        if ids and in_state(log, destination_id, ForwardState.FAILED, limit=1):
            put(log, destination_id, made_good_by(log, destination_id, ids), ForwardState.RECOVERED)
        if changed:
            sql = "UPDATE destination_activity SET accepted = accepted + ? WHERE destination_id = ?"
            db.execute(sql, [changed, destination_id])


def put(log: Log, destination_id: int, ids: Sequence[int], state: ForwardState) -> int:
    """Give deliveries a state at a destination, whatever they had, and return how many changed."""
    with log.writing() as db:
        return db.execute(
            f"INSERT INTO forwards SELECT id, ?1, ?2, ?2 = 'due' FROM deliveries WHERE id IN {sql_in(ids)} "
            "ON CONFLICT (id, destination_id) DO UPDATE SET state = ?2, requested = ?2 = 'due' "
            "WHERE state != ?2",
            [destination_id, state],
        ).rowcount


def move(
    log: Log, destination_id: int, old: ForwardState, new: ForwardState, ids: Sequence[int] | None = None
) -> int:
    """Change the state of all the deliveries that have it, or of those among `ids`. Returns how many."""
    among = "" if ids is None else f"AND id IN {sql_in(ids)}"
    with log.writing() as db:
        sql = f"UPDATE forwards SET state = ?, requested = 0 WHERE state = ? AND destination_id = ? {among}"
        return db.execute(sql, [new, old, destination_id]).rowcount


def first_with_header(log: Log, value: bytes, after_id: int) -> int | None:
    found: int | None = log.value(
        "SELECT id FROM requests WHERE id > ? AND instr(headers, ?) ORDER BY id LIMIT 1", [after_id, value]
    )
    return found
