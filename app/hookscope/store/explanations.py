"""What diagnosis needs of the log: causes that cannot be found again, and an event's other deliveries."""

from collections.abc import Sequence

import msgspec

from hookscope.model.cause import Explanation
from hookscope.model.delivery import Delivery
from hookscope.model.sentence import Wording
from hookscope.store import deliveries
from hookscope.store.database import Log, sql_in


class _StoredExplanation(Explanation, frozen=True):
    templates: dict[str, Wording] = {}


def record(log: Log, delivery_id: int, explanation: Explanation) -> None:
    """Store causes that were found with a typed secret, or a colleague's. A new verdict discards them."""
    if explanation == Explanation():
        return
    stored = _StoredExplanation(**msgspec.structs.asdict(explanation), templates=explanation.wordings())
    with log.writing() as db:
        db.conn.execute(
            "INSERT OR REPLACE INTO explanations SELECT id, ? FROM deliveries WHERE id = ?",
            (msgspec.json.encode(stored, enc_hook=str), delivery_id),
        )


def forget(log: Log, ids: Sequence[int]) -> None:
    with log.writing() as db:
        db.execute(f"DELETE FROM explanations WHERE id IN {sql_in(ids)}")


def of_delivery(log: Log, delivery_id: int) -> Explanation | None:
    stored = log.value("SELECT explanation FROM explanations WHERE id = ?", [delivery_id])
    if stored is None:
        return None
    explanation = msgspec.json.decode(stored, type=_StoredExplanation)
    return explanation.translated(explanation.templates)


def verified_under_others(log: Log, delivery: Delivery, secret_id: int | None) -> list[Delivery]:
    """Return the nearest few deliveries of the same event that a different secret verified."""
    rows = log.rows(
        "SELECT id FROM deliveries INDEXED BY deliveries_by_event WHERE event_id = ? AND vendor = ? "
        "AND verdict = 'verified' AND secret_id != ? ORDER BY abs(id - ?) LIMIT 20",
        [delivery.event_id, delivery.vendor, secret_id or 0, delivery.id],
    )
    return deliveries.read(log, [delivery_id for (delivery_id,) in rows])
