"""The forwarding queue. It is on disk, so that what is due survives a restart."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from hookscope.model.send_attempt import ForwardState, SendAttempt
from hookscope.model.verdict import Flag, Verdict
from hookscope.store import send_attempts
from hookscope.store.database import Log, select_ids

_BATCH_SIZE = 200
_FORWARDED_STATES = ", ".join(
    f"'{state}'" for state in (ForwardState.DUE, ForwardState.ACCEPTED, ForwardState.FAILED)
)
_UNCONSIDERED = "source = ?1 AND id <= ?2 AND id > (SELECT after_id FROM forward_cursors WHERE source = ?1)"


class Candidate(NamedTuple):
    id: int
    verdict: Verdict
    flags: Flag
    event_id: str | None
    marked: bool
    """It carries this log's mark, so it is one of our own forwards."""


def mark(log: Log) -> str:
    """Return the random value that this log's forwards carry, so that one which comes back is known."""
    return str(log.value("SELECT mark FROM forward_mark"))


def consider_new(
    log: Log, source: str, up_to: int, decide: Callable[[Candidate], ForwardState | None]
) -> bool:
    """Pass a source's next few deliveries to `decide`, each once, and return whether there were any."""
    if not log.value(f"SELECT 1 FROM deliveries WHERE {_UNCONSIDERED} LIMIT 1", [source, up_to]):
        return False
    with log.writing() as db:
        rows = log.rows(
            "SELECT id, verdict, flags, event_id, instr(headers, ?3) FROM deliveries "
            f"JOIN requests USING (id) WHERE {_UNCONSIDERED} ORDER BY id LIMIT {_BATCH_SIZE}",
            [source, up_to, mark(log).encode()],
        )
        for delivery_id, verdict, flags, event_id, marked in rows:
            if state := decide(Candidate(delivery_id, Verdict(verdict), Flag(flags), event_id, bool(marked))):
                db.conn.execute(
                    "INSERT OR IGNORE INTO forwards VALUES (?, ?, ?)", (delivery_id, source, state)
                )
        if rows:
            db.execute("UPDATE forward_cursors SET after_id = ? WHERE source = ?", [rows[-1][0], source])
    return bool(rows)


def event_was_forwarded(log: Log, source: str, candidate: Candidate) -> bool:
    """Return whether a delivery of this event has been queued or forwarded already.

    As with flags, an unverified delivery cannot hold a verified one back.
    """
    return bool(
        log.value(
            "SELECT 1 FROM deliveries INDEXED BY deliveries_by_event CROSS JOIN forwards USING (id) "
            "WHERE event_id = ? AND deliveries.source = ? AND verdict IN ('verified', ?) "
            f"AND state IN ({_FORWARDED_STATES}) LIMIT 1",
            [candidate.event_id, source, candidate.verdict],
        )
    )


def due(log: Log, source: str) -> dict[int, str]:
    """Return the ids of the longest-waiting forwards, each with the URL that its source forwards to now."""
    return dict(
        log.rows(
            "SELECT id, forward_url FROM forwards JOIN sources ON name = source "
            "WHERE state = 'due' AND source = ? AND forward_url IS NOT NULL ORDER BY id LIMIT ?",
            [source, _BATCH_SIZE],
        )
    )


def record(log: Log, answered: Mapping[int, SendAttempt]) -> None:
    with log.writing() as db:
        for delivery_id, attempt in answered.items():
            send_attempts.record(log, delivery_id, [attempt])
            db.conn.execute(
                "INSERT OR REPLACE INTO forwards SELECT id, source, ? FROM deliveries WHERE id = ?",
                [ForwardState.ACCEPTED if attempt.response.ok else ForwardState.FAILED, delivery_id],
            )


def first_with_header(log: Log, value: bytes, after_id: int) -> int | None:
    found: int | None = log.value(
        "SELECT id FROM requests WHERE id > ? AND instr(headers, ?) ORDER BY id LIMIT 1", [after_id, value]
    )
    return found


def failed(log: Log) -> Sequence[int]:
    """Return the ids of the failed forwards whose source still forwards, oldest first."""
    forwarding = "SELECT source FROM forward_cursors"
    return select_ids(
        log, f"SELECT id FROM forwards WHERE state = 'failed' AND source IN ({forwarding}) ORDER BY id"
    )
