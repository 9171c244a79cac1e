"""Finds where a request holds a secret while the secret is at hand, and reads those places back later."""

from collections.abc import Iterable, Sequence
from urllib.parse import unquote_to_bytes

from hookscope.masking.fields import unescaped
from hookscope.masking.secret_search import SecretSearch, Span
from hookscope.model.message import header_block
from hookscope.model.request import Request
from hookscope.model.source import Key
from hookscope.model.wire import wire_text

# The search for escaped secrets is slow enough to hold other deliveries up.
_MAX_ESCAPED_BYTES = 4 << 20


class RequestSearch:
    """Searches requests for those of the keys that can be read."""

    def __init__(self, keys: Iterable[Key]) -> None:
        readable = [key for key in keys if key.value]
        self.secret_ids = sorted(key.secret.id for key in readable)
        self._search = SecretSearch(key.value or "" for key in readable)

    def spans(self, request: Request) -> list[Span] | None:
        """Returns where the request holds a secret, or None if its body is too large to search fully."""
        if not self.secret_ids:
            return []
        data = _searched_bytes(request)
        if data is None:
            return None
        if len(data) * len(self.secret_ids) > _MAX_ESCAPED_BYTES and self._search.may_be_escaped_in(data):
            return self._search.spans(data, escaped=False) or None
        return self._search.spans(data)


def secrets_at(request: Request, spans: Sequence[Span]) -> list[str]:
    """Returns the secrets that `RequestSearch.spans` found, as the request writes them and unescaped."""
    data = (spans and _searched_bytes(request)) or b""
    written = {data[start:end] for start, end in spans}
    spellings = written | {unescaped(unquote_to_bytes(each)) for each in written}
    return [wire_text(each) for each in spellings]


def _searched_bytes(request: Request) -> bytes | None:
    """Returns the bytes that spans count in. Logs hold such spans, so this layout must not change."""
    headers = header_block(request.headers)
    body: bytes | None = request.body
    if b"content-encoding" in headers.lower():
        body = request.affordable_body()
    return None if body is None else b"\n".join((request.target, headers, body))
