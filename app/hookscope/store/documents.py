"""Finding documents. Each is known by the id of its first passing delivery."""

from array import array

from hookscope.model.ordering import Bounds
from hookscope.model.progress import Progress
from hookscope.store.database import PASSING_VERDICTS, Log, select_ids, sql_in
from hookscope.store.filters import Filter
from hookscope.store.search import matching

_FEW_MATCHES = 2000

_PASSING_NOT_TEST = f"+verdict IN {PASSING_VERDICTS} AND NOT test"
_SAME_DOCUMENT = "document_id = opening.document_id AND source = opening.source"
_BY_DOCUMENT = "deliveries INDEXED BY deliveries_by_document"
_IS_FIRST_OF_DOCUMENT = f"""
    +document_id IS NOT NULL AND {_PASSING_NOT_TEST}
    AND NOT EXISTS (
        SELECT 1 FROM {_BY_DOCUMENT} WHERE {_SAME_DOCUMENT} AND +id < opening.id AND {_PASSING_NOT_TEST})"""


def newest_first(log: Log, wanted: Filter, bounds: Bounds, progress: Progress) -> "array[int]":
    """Return the documents of which any delivery matches the filter, newest first."""
    where = f"id > {bounds.after:d} AND {_IS_FIRST_OF_DOCUMENT}"
    parameters: list[object] = []
    if bounds.up_to is not None:
        where += f" AND id <= {bounds.up_to:d}"
    if wanted != Filter():
        condition, parameters = _filter_condition(log, wanted, progress)
        where += f" AND {condition}"
    limit = -1 if bounds.first is None else bounds.first
    sql = f"SELECT id FROM deliveries AS opening WHERE {where} ORDER BY id DESC LIMIT {limit:d}"
    return select_ids(log, sql, parameters)


def _filter_condition(log: Log, wanted: Filter, progress: Progress) -> tuple[str, list[object]]:
    """Return SQL and parameters that keep only the documents with a matching delivery.

    From few matches, it is quicker to go to their documents than to try every document.
    """
    matches = matching(log, wanted, limit=_FEW_MATCHES, progress=progress)
    if len(matches) < _FEW_MATCHES:
        documents = f"SELECT document_id, source FROM deliveries WHERE id IN {sql_in(matches)}"
        return (
            f"id IN (SELECT id FROM ({documents}) CROSS JOIN {_BY_DOCUMENT} USING (document_id, source))",
            [],
        )
    any_matches = f"SELECT 1 FROM {_BY_DOCUMENT} {wanted.joins} WHERE {_SAME_DOCUMENT} AND {wanted.sql()}"
    return f"EXISTS ({any_matches})", wanted.parameters


def deliveries_of(log: Log, source: str, document_id: str) -> "array[int]":
    """Return the ids of a document's deliveries, oldest first, with rejected ones but without tests."""
    sql = f"SELECT id FROM {_BY_DOCUMENT} WHERE document_id = ? AND source = ? AND NOT test ORDER BY id"
    return select_ids(log, sql, [document_id, source])
