"""The text that imports were read from. Each change joins the caller's transaction."""

import json
from collections.abc import Sequence

import msgspec

from hookscope.masking.secret_search import Span
from hookscope.model.message import header_block
from hookscope.model.request import Arrival
from hookscope.model.restoration import Paste
from hookscope.store.database import Log, sql_in

_decode = msgspec.msgpack.Decoder(Paste).decode


def save(log: Log, delivery_id: int, paste: Paste) -> None:
    log.connection.execute(
        "INSERT OR REPLACE INTO pastes SELECT id, ? FROM deliveries WHERE id = ?",
        (msgspec.msgpack.encode(paste), delivery_id),
    )


def forget(log: Log, ids: Sequence[int]) -> None:
    log.connection.execute(f"DELETE FROM pastes WHERE id IN {sql_in(ids)}")


def of_delivery(log: Log, delivery_id: int) -> Paste | None:
    stored = log.value("SELECT paste FROM pastes WHERE id = ?", [delivery_id])
    return _decode(stored) if stored else None


def replace_request(log: Log, delivery_id: int, arrival: Arrival, secret_spans: list[Span] | None) -> None:
    """Store a request as a later secret has changed it. `secret_spans` are where it holds that secret."""
    request, execute = arrival.request, log.connection.execute
    headers = header_block(request.headers)
    size = request.size(headers)
    execute("UPDATE deliveries SET size = ? WHERE id = ?", (size, delivery_id))
    execute(
        "UPDATE requests SET target = ?, headers = ?, body = ?, lossy = ?, withheld = ? WHERE id = ?",
        (request.target, headers, request.body, arrival.lossy, arrival.withheld, delivery_id),
    )
    # The old offsets no longer hold, and null says that the other secrets were not looked for.
    execute(
        "INSERT OR REPLACE INTO secret_spans SELECT id, ? FROM deliveries WHERE id = ?",
        (json.dumps(secret_spans or None), delivery_id),
    )
