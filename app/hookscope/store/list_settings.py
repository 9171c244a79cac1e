"""The list's columns and the saved filters."""

from collections.abc import Sequence

from msgspec.structs import asdict

from hookscope.model.list_settings import ColumnSetting, SavedFilter
from hookscope.store.database import Log


def columns(log: Log) -> list[ColumnSetting]:
    rows = log.rows("SELECT key, hidden, width FROM list_columns ORDER BY position")
    return [ColumnSetting(key, bool(hidden), width) for key, hidden, width in rows]


def replace_columns(log: Log, settings: Sequence[ColumnSetting]) -> None:
    with log.writing() as db:
        db.table("list_columns").delete_where()
        db.table("list_columns").insert_all(map(asdict, settings))


def saved_filters(log: Log) -> list[SavedFilter]:
    return [SavedFilter(*row) for row in log.rows("SELECT name, filter FROM saved_filters ORDER BY name")]


def add_filter(log: Log, saved: SavedFilter) -> None:
    with log.writing() as db:
        db.table("saved_filters").insert(asdict(saved))


def delete_filter(log: Log, name: str) -> None:
    with log.writing() as db:
        db.table("saved_filters").delete_where("name = ?", [name])
