"""The destinations that sources forward to."""

import msgspec

from hookscope.model.destination import Destination, Stall
from hookscope.store.database import Log

_SETTINGS = [name for name in Destination.__struct_fields__ if name != "id"]


def all_destinations(log: Log, source: str | None = None) -> list[Destination]:
    """Return the destinations of one source or of all, oldest first."""
    sql = "SELECT * FROM destinations WHERE NOT removed AND source = coalesce(?, source) ORDER BY id"
    records = [
        {**each, "headers": msgspec.json.decode(each["headers"])} for each in log.records(sql, [source])
    ]
    return msgspec.convert(records, list[Destination], strict=False)


def by_id(log: Log, destination_id: int) -> Destination | None:
    return next((each for each in all_destinations(log) if each.id == destination_id), None)


def add(log: Log, destination: Destination) -> int:
    """Store a destination for what arrives from now on, and return its id.

    It takes over the history of a removed one of the same name.
    """
    columns, row = ", ".join([*_SETTINGS, "removed", "after_id"]), _row(destination)
    values = ", ".join(
        [*(f":{name}" for name in _SETTINGS), "0, (SELECT coalesce(max(id), 0) FROM deliveries)"]
    )
    with log.writing() as db:
        db.execute(
            f"INSERT INTO destinations ({columns}) VALUES ({values}) "
            f"ON CONFLICT (source, name) DO UPDATE SET ({columns}) = ({values})",
            row,
        )
        return int(log.value("SELECT id FROM destinations WHERE source = :source AND name = :name", row))


def update(log: Log, destination: Destination) -> None:
    with log.writing() as db:
        row = _row(destination)
        db.execute(  # No source's or destination's name holds a space.
            "UPDATE destinations SET name = name || ' ' || id "
            "WHERE removed AND source = :source AND name = :name",
            row,
        )
        db.table("destinations").update(destination.id, row)


def remove(log: Log, destination_id: int) -> None:
    """Mark a destination as removed. What waited for it is then held."""
    with log.writing() as db:
        db.table("destinations").update(destination_id, {"removed": 1, "headers": "[]", "secret_id": None})


def use_step(log: Log, destination_id: int) -> None:
    with log.writing() as db:
        db.execute("UPDATE destinations SET steps = steps - 1 WHERE id = ? AND steps", [destination_id])


def set_stall(log: Log, destination_id: int, stall: Stall | None) -> None:
    with log.writing() as db:
        db.execute(
            "UPDATE destination_activity SET (stalled_on, stalled_since, problem) = (?, ?, ?) "
            "WHERE destination_id = ?",
            [*(msgspec.structs.astuple(stall) if stall else [None] * 3), destination_id],
        )


def stall_of(log: Log, destination_id: int) -> Stall | None:
    """Return what holds a destination's queue up, if the delivery that it is about still waits."""
    rows = log.rows(
        "SELECT stalled_on, stalled_since, problem FROM destination_activity JOIN forwards "
        "USING (destination_id) WHERE destination_id = ? AND id = stalled_on AND +state = 'due'",
        [destination_id],
    )
    return Stall(*rows[0]) if rows else None


def _row(destination: Destination) -> dict[str, object]:
    settings = {name: getattr(destination, name) for name in _SETTINGS}
    return {**settings, "headers": msgspec.json.encode(destination.headers).decode()}
