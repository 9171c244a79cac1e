"""Orders sources and imports by their latest delivery."""

from collections.abc import Iterable

from hookscope.store.database import Log


def newest_first(log: Log, sources: Iterable[str]) -> list[str]:
    sql = "SELECT coalesce(max(id), 0) FROM deliveries WHERE source = ?"
    return sorted(sources, key=lambda source: -log.value(sql, [source]))
