"""Handlers' replies to replays and forwards. They are deleted with their delivery."""

from collections.abc import Iterable, Sequence

from hookscope.model.message import header_block, parse_header_block
from hookscope.model.response import Response
from hookscope.model.send_attempt import ForwardState, SendAttempt, SendMode, SendStatus
from hookscope.store.database import Log, sql_in

_COLUMNS = "manner, sent_at, url, seconds, status, error, headers, body"


def record(log: Log, delivery_id: int, replies: Iterable[SendAttempt]) -> None:
    """Joins the caller's transaction, if one is open. A delivery that has been deleted gets none."""
    with log.writing() as db:
        for reply in replies:
            response = reply.response
            sent = (reply.mode.value, reply.sent_at, reply.url, response.seconds)
            answer = (response.status, response.error, header_block(response.headers), response.body)
            db.conn.execute(
                f"INSERT INTO replies (delivery_id, {_COLUMNS}) "
                "SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM deliveries WHERE id = ?",
                (*sent, *answer, delivery_id),
            )


def of_delivery(log: Log, delivery_id: int, last: int | None = None) -> list[SendAttempt]:
    """Oldest first: all, or only the `last` few."""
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
    """For those deliveries that were sent on, or considered for it."""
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
    """Where each source's deliveries were last replayed to, the most recent first."""
    rows = log.rows("""
        SELECT source, url, max(recent.id) FROM (
            SELECT id, delivery_id, url FROM replies INDEXED BY replays WHERE manner != 'forwarded'
            ORDER BY id DESC LIMIT 1000
        ) AS recent JOIN deliveries ON deliveries.id = delivery_id GROUP BY source ORDER BY 3 DESC""")
    return {source: url for source, url, _place in rows}
