"""What the log keeps of imports, beside their rows. Each change joins the caller's transaction."""

from collections.abc import Sequence
from itertools import count

import msgspec

from hookscope.model.provenance import Provenance
from hookscope.model.source import IMPORT_PREFIX
from hookscope.store.database import Log, sql_in
from hookscope.store.flag_rules import FlagColumns

_decode = msgspec.json.Decoder(Provenance).decode


def free_group(log: Log, name: str) -> str:
    """Return an unused import name, numbered if need be. Add its first row in the same transaction."""
    groups = (IMPORT_PREFIX + name + (f"-{number}" if number > 1 else "") for number in count(1))
    return next(
        each for each in groups if not log.value("SELECT 1 FROM deliveries WHERE source = ? LIMIT 1", [each])
    )


def save_provenance(log: Log, delivery_id: int, provenance: Provenance) -> None:
    log.connection.execute(
        "INSERT OR REPLACE INTO imported SELECT id, ? FROM deliveries WHERE id = ?",
        (msgspec.json.encode(provenance), delivery_id),
    )


def with_another_body(log: Log, group: str) -> list[int]:
    """Returns the deliveries of an import whose text held a second body that the signature does not fit."""
    query = """SELECT id FROM deliveries JOIN imported USING (id)
        WHERE source = ? AND json_extract(CAST(provenance AS TEXT), '$.other_body') IS NOT NULL
        ORDER BY id"""
    return [row[0] for row in log.rows(query, [group])]


def provenance_of(log: Log, delivery_id: int) -> Provenance:
    stored = log.value("SELECT provenance FROM imported WHERE id = ?", [delivery_id])
    return _decode(stored) if stored else Provenance()


def impose_flags(log: Log, delivery_id: int, marks: FlagColumns) -> None:
    """Store a case file's flags, which stand even where the deliveries that caused them are not in it."""
    columns, values = "(flags, first_id, repeat_of, late_after)", "(?2, ?3, ?4, ?5)"
    log.connection.execute(
        f"UPDATE deliveries SET {columns} = {values} WHERE id = ?1 AND {columns} IS NOT {values}",
        (delivery_id, *marks[:4]),
    )


def rename(log: Log, ids: Sequence[int], group: str) -> None:
    log.connection.execute(f"UPDATE deliveries SET source = ? WHERE id IN {sql_in(ids)}", [group])
