"""Reading rows of the log as `Delivery` objects: whole deliveries, or the events of their batches."""

import json
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from hookscope.model.delivery import PLACE_BITS, BatchSummary, Delivery
from hookscope.model.verdict import Verdict
from hookscope.store.batches import events_of
from hookscope.store.database import IN_ARRAY, Log, json_array
from hookscope.text import visible

_COLUMNS = ", ".join(Delivery.__struct_fields__[:-3]).replace("flag_bits", "flags")
_BATCH_COLUMNS = "path, listed, read, types, documents, repeats, late"
_BATCH = f"(SELECT json_array({_BATCH_COLUMNS}) FROM batches WHERE id = requests.id)"
_VERDICTS = {verdict.value: verdict for verdict in Verdict}


def with_ids(log: Log, ids: Sequence[int]) -> list[Delivery]:
    """Return the deliveries with these ids that still exist, in no certain order."""
    return _select(log, "deliveries", "NULL", f"id {IN_ARRAY}", json_array(ids))


def read_events(log: Log, keys: Sequence[int]) -> dict[int, Delivery]:
    """Return the events with these keys, each as the delivery that it would be if it had come alone."""
    found = with_ids(log, [key >> PLACE_BITS for key in keys])
    if any(each.batch for each in found):
        singles = [each for each in found if not each.batch]
        found = singles + _select(
            log, "batched_deliveries", "place", f"event_key {IN_ARRAY}", json_array(keys)
        )
    return {each.event_key: each for each in found}


def events_in(log: Log, delivery_id: int) -> list[Delivery]:
    """Return the events of one batch in their order, as `read_events` does."""
    where = f"{events_of(f'{delivery_id:d}', 'event_key')} ORDER BY event_key"
    return _select(log, "batched_deliveries", "place", where)


def _select(log: Log, table: str, place: str, where: str, *parameters: object) -> list[Delivery]:
    sql = f"SELECT {_COLUMNS}, {_BATCH}, {place} FROM {table} CROSS JOIN requests USING (id) WHERE {where}"
    return list(map(_delivery, log.rows(sql, parameters)))


def _delivery(row: Sequence[Any]) -> Delivery:
    """Build a `Delivery` from a row, which has no booleans or enums, and holds the target as bytes."""
    raw, batch, place = Delivery(*row), row[-2], row[-1]
    return replace(
        raw,
        target=visible(raw.target),
        verdict=_VERDICTS[raw.verdict],
        answered=bool(raw.answered),
        ruled=bool(raw.ruled),
        starred=bool(raw.starred),
        timed=bool(raw.timed),
        batch=batch and BatchSummary(*json.loads(batch)),
        place=place or 0,
        whole=place is None,
    )
