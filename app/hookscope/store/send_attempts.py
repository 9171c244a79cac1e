"""Replays and forwards, each with the handler's response. They are deleted with their delivery."""

from collections.abc import Iterable, Sequence

from hookscope.model.message import header_block, parse_header_block
from hookscope.model.response import MAX_RESPONSE, Response
from hookscope.model.send_attempt import ForwardState, Resigning, SendAttempt, SendMode, SendStatus
from hookscope.store.database import Log, sql_in
from hookscope.store.forward_status import of_deliveries

_PRESSING = {state: place for place, state in enumerate(ForwardState)}
_COLUMNS = "manner, sent_at, url, destination_id, resigning, seconds, status, error, headers, body"
_INSERT = f"""
    INSERT INTO replies (delivery_id, {_COLUMNS}, from_file)
    SELECT id, ?2, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12 FROM deliveries WHERE id = ?1"""
_INSERT_ONCE = f"""{_INSERT} AND NOT EXISTS (
    SELECT 1 FROM replies WHERE delivery_id = ?1 AND (sent_at, destination_id, seconds) = (?3, ?5, ?7)
)"""


def record(log: Log, delivery_id: int, attempts: Iterable[SendAttempt]) -> None:
    """Store the send attempts that a file brought with a delivery. Joins any open transaction."""
    with log.writing() as db:
        db.conn.executemany(_INSERT, [(*_row(delivery_id, attempt), True) for attempt in attempts])


def record_once(log: Log, delivery_id: int, attempt: SendAttempt) -> bool:
    """Store an attempt made here, in the open transaction, and return whether that added a row."""
    return bool(log.connection.execute(_INSERT_ONCE, (*_row(delivery_id, attempt), False)).rowcount)


def _row(delivery_id: int, attempt: SendAttempt) -> tuple[object, ...]:
    response = attempt.response
    sent = (attempt.mode.value, attempt.sent_at, attempt.url, attempt.destination_id, attempt.resigning)
    received = (response.status, response.error, header_block(response.headers), response.body[:MAX_RESPONSE])
    return (delivery_id, *sent, response.seconds, *received)


def of_delivery(log: Log, delivery_id: int, last: int | None = None) -> list[SendAttempt]:
    """Return a delivery's send attempts, oldest first: all, or only the `last` few."""
    rows = log.rows(
        f"SELECT {_COLUMNS} FROM replies WHERE delivery_id = ? ORDER BY id DESC LIMIT ?",
        [delivery_id, last or -1],
    )
    attempts = []
    for mode, sent_at, url, destination_id, why, seconds, status, error, headers, body in reversed(rows):
        response = Response(status, parse_header_block(headers), body, seconds, error)
        attempts.append(
            SendAttempt(SendMode(mode), sent_at, url, response, destination_id, why and Resigning(why))
        )
    return attempts


def statuses(log: Log, ids: Sequence[int]) -> dict[int, SendStatus]:
    """Return the send status of each delivery that was replayed, or was queued for any destination.

    The reply to a diagnosis's variant is no part of it.
    """
    latest = f"SELECT delivery_id, manner, status, max(id) FROM replies WHERE delivery_id IN {sql_in(ids)}"
    found = {
        delivery_id: SendStatus(None, SendMode(mode), status)
        for delivery_id, mode, status, _reply_id in log.rows(f"{latest} AND manner != 'variant' GROUP BY 1")
    }
    for forward in sorted(of_deliveries(log, ids), key=lambda each: -_PRESSING[each.state]):
        last = found.get(forward.delivery_id, SendStatus(None, None, None))
        if forward.state is ForwardState.FAILED:
            last = SendStatus(None, SendMode.FORWARDED, forward.status)
        found[forward.delivery_id] = SendStatus(forward.state, last.mode, last.status)
    return found


def last_replay_urls(log: Log) -> dict[str, str]:
    """Return where each source's deliveries were last replayed to from here, the most recent first."""
    rows = log.rows("""
        SELECT source, url, max(recent.id) FROM (
            SELECT id, delivery_id, url FROM replies INDEXED BY replays
            WHERE manner != 'forwarded' AND NOT from_file ORDER BY id DESC LIMIT 1000
        ) AS recent JOIN deliveries ON deliveries.id = delivery_id GROUP BY source ORDER BY 3 DESC""")
    return {source: url for source, url, _newest_id in rows}
