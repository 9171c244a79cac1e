"""Handlers' replies to replays and forwards. They are deleted with their delivery."""

from collections.abc import Iterable, Sequence

from hookscope.model.reply import Forward, Handling, Manner, Outcome, Reply
from hookscope.model.request import header_block, headers_of_block
from hookscope.store.log import Log, among

_COLUMNS = "manner, sent_at, url, seconds, status, error, headers, body"


def record(log: Log, delivery_id: int, replies: Iterable[Reply]) -> None:
    """Joins the caller's transaction, if one is open. A delivery that has been deleted gets none."""
    with log.writing() as db:
        for reply in replies:
            outcome = reply.outcome
            sent = (reply.manner.value, reply.sent_at, reply.url, outcome.seconds)
            answer = (outcome.status, outcome.error, header_block(outcome.headers), outcome.body)
            db.conn.execute(
                f"INSERT INTO replies (delivery_id, {_COLUMNS}) "
                "SELECT id, ?, ?, ?, ?, ?, ?, ?, ? FROM deliveries WHERE id = ?",
                (*sent, *answer, delivery_id),
            )


def of_delivery(log: Log, delivery_id: int, last: int | None = None) -> list[Reply]:
    """Oldest first: all, or only the `last` few."""
    rows = log.rows(
        f"SELECT {_COLUMNS} FROM replies WHERE delivery_id = ? ORDER BY id DESC LIMIT ?",
        [delivery_id, last or -1],
    )
    return [
        Reply(Manner(manner), sent_at, url, Outcome(seconds, status, headers_of_block(headers), body, error))
        for manner, sent_at, url, seconds, status, error, headers, body in reversed(rows)
    ]


def handlings(log: Log, ids: Sequence[int]) -> dict[int, Handling]:
    """For those deliveries that were sent on, or considered for it."""
    rows = log.rows(f"""
        SELECT deliveries.id, state, manner, replies.status FROM deliveries
        LEFT JOIN forwards USING (id)
        LEFT JOIN replies ON replies.id = (SELECT max(id) FROM replies WHERE delivery_id = deliveries.id)
        WHERE deliveries.id IN {among(ids)} AND coalesce(state, manner) IS NOT NULL""")
    return {
        delivery_id: Handling(state and Forward(state), manner and Manner(manner), status)
        for delivery_id, state, manner, status in rows
    }


def last_replay_urls(log: Log) -> dict[str, str]:
    """Where each source's deliveries were last replayed to, the most recent first."""
    rows = log.rows("""
        SELECT source, url, max(recent.id) FROM (
            SELECT id, delivery_id, url FROM replies INDEXED BY replays WHERE manner != 'forwarded'
            ORDER BY id DESC LIMIT 1000
        ) AS recent JOIN deliveries ON deliveries.id = delivery_id GROUP BY source ORDER BY 3 DESC""")
    return {source: url for source, url, _place in rows}
