"""Finding documents. Each is known by the id of its first accepted delivery."""

from array import array

from hookscope.model.ordering import Bounds
from hookscope.model.progress import Progress
from hookscope.store.database import Log, select_ids, sql_in
from hookscope.store.filters import Filter
from hookscope.store.search import matching

_FEW_MATCHES = 2000

_COUNTS = "+verdict IN ('verified', 'unverified') AND NOT test"
_OF_THE_DOCUMENT = "document_id = opening.document_id AND source = opening.source"
_BY_DOCUMENT = "deliveries INDEXED BY deliveries_by_document"
_OPENS_IT = f"""
    +document_id IS NOT NULL AND {_COUNTS}
    AND NOT EXISTS (
        SELECT 1 FROM {_BY_DOCUMENT} WHERE {_OF_THE_DOCUMENT} AND +id < opening.id AND {_COUNTS})"""


def newest_first(log: Log, wanted: Filter, bounds: Bounds, progress: Progress) -> "array[int]":
    """The documents of which any delivery matches."""
    where = f"id > {bounds.after:d} AND {_OPENS_IT}"
    parameters: list[object] = []
    if bounds.up_to is not None:
        where += f" AND id <= {bounds.up_to:d}"
    if wanted != Filter():
        narrowed, parameters = _narrowed(log, wanted, progress)
        where += f" AND {narrowed}"
    limit = -1 if bounds.first is None else bounds.first
    sql = f"SELECT id FROM deliveries AS opening WHERE {where} ORDER BY id DESC LIMIT {limit:d}"
    return select_ids(log, sql, parameters)


def _narrowed(log: Log, wanted: Filter, progress: Progress) -> tuple[str, list[object]]:
    """From few matches, it is quicker to go to their documents than to try every document."""
    matches = matching(log, wanted, limit=_FEW_MATCHES, progress=progress)
    if len(matches) < _FEW_MATCHES:
        theirs = f"SELECT document_id, source FROM deliveries WHERE id IN {sql_in(matches)}"
        return f"id IN (SELECT id FROM ({theirs}) CROSS JOIN {_BY_DOCUMENT} USING (document_id, source))", []
    any_matches = f"SELECT 1 FROM {_BY_DOCUMENT} {wanted.joins} WHERE {_OF_THE_DOCUMENT} AND {wanted.sql()}"
    return f"EXISTS ({any_matches})", wanted.parameters


def deliveries_of(log: Log, source: str, document_id: str) -> "array[int]":
    """Rejected ones too, oldest first."""
    sql = f"SELECT id FROM {_BY_DOCUMENT} WHERE document_id = ? AND source = ? AND NOT test ORDER BY id"
    return select_ids(log, sql, [document_id, source])
