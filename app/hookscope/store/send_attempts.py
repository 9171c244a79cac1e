"""Replays and forwards, each with the handler's response. They are deleted with their delivery."""

from collections.abc import Iterable, Sequence

from hookscope.model.message import header_block, parse_header_block
from hookscope.model.response import Response
from hookscope.model.send_attempt import ForwardState, SendAttempt, SendMode, SendStatus
from hookscope.store.database import Log, sql_in

_COLUMNS = "manner, sent_at, url, seconds, status, error, headers, body"


def record(log: Log, delivery_id: int, attempts: Iterable[SendAttempt]) -> None:
    """Store a delivery's send attempts, unless it has been deleted. Joins any open transaction."""
    with log.writing() as db:
        for attempt in attempts:
            response = attempt.response
            sent = (attempt.mode.value, attempt.sent_at, attempt.url, response.seconds)
            received = (response.status, response.error, header_block(response.headers), response.body)
            db.conn.execute(
                f"INSERT INTO replies (delivery_id, {_COLUMNS}) "
                "SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM deliveries WHERE id = ?",
                (*sent, *received, delivery_id),
            )


def of_delivery(log: Log, delivery_id: int, last: int | None = None) -> list[SendAttempt]:
    """Return a delivery's send attempts, oldest first: all, or only the `last` few."""
    rows = log.rows(
        f"SELECT {_COLUMNS} FROM replies WHERE delivery_id = ? ORDER BY id DESC LIMIT ?",
        [delivery_id, last or -1],
    )
    return [
        SendAttempt(
            SendMode(mode), sent_at, url, Response(status, parse_header_block(headers), body, seconds, error)
        )
        for mode, sent_at, url, seconds, status, error, headers, body in reversed(rows)
    ]


def statuses(log: Log, ids: Sequence[int]) -> dict[int, SendStatus]:
    """Return the send status of each delivery that was replayed, forwarded or considered for forwarding."""
    rows = log.rows(f"""
        SELECT deliveries.id, state, manner, replies.status FROM deliveries
        LEFT JOIN forwards USING (id)
        LEFT JOIN replies ON replies.id = (SELECT max(id) FROM replies WHERE delivery_id = deliveries.id)
        WHERE deliveries.id IN {sql_in(ids)} AND coalesce(state, manner) IS NOT NULL""")
    return {
        delivery_id: SendStatus(state and ForwardState(state), mode and SendMode(mode), status)
        for delivery_id, state, mode, status in rows
    }


def last_replay_urls(log: Log) -> dict[str, str]:
    """Return where each source's deliveries were last replayed to, the most recent first."""
    rows = log.rows("""
        SELECT source, url, max(recent.id) FROM (
            SELECT id, delivery_id, url FROM replies INDEXED BY replays WHERE manner != 'forwarded'
            ORDER BY id DESC LIMIT 1000
        ) AS recent JOIN deliveries ON deliveries.id = delivery_id GROUP BY source ORDER BY 3 DESC""")
    return {source: url for source, url, _newest_id in rows}
