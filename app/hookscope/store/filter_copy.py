"""Tests a filter's terms for content on a request that is not in the log, such as a masked copy."""

from hookscope.model.message import header_block
from hookscope.model.request import Request
from hookscope.store.database import Log
from hookscope.store.filters import Filter


def copy_matches(log: Log, wanted: Filter, request: Request, note: str) -> bool:
    """Returns whether the request matches. The copy has no id, so the search index has no say."""
    copy = "SELECT NULL AS id, ? AS target, ? AS headers, ? AS body, ? AS note"
    values = [request.target, header_block(request.headers), request.body, note]
    return bool(log.rows(f"SELECT 1 FROM ({copy}) WHERE {wanted.sql()}", [*values, *wanted.parameters]))
