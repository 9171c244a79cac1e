"""Causes that are kept because they could not be found again. A new verdict discards them."""

import msgspec

from hookscope.model.cause import Explanation
from hookscope.store.log import Log


def record(log: Log, delivery_id: int, explanation: Explanation) -> None:
    with log.writing() as db:
        db.conn.execute(
            "INSERT OR REPLACE INTO explanations SELECT id, ? FROM deliveries WHERE id = ?",
            (msgspec.json.encode(explanation), delivery_id),
        )


def of_delivery(log: Log, delivery_id: int) -> Explanation | None:
    stored = log.value("SELECT explanation FROM explanations WHERE id = ?", [delivery_id])
    return None if stored is None else msgspec.json.decode(stored, type=Explanation)
