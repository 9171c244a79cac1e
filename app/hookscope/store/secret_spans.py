"""Where each request holds a secret, and which secrets it was searched for. No secret is stored."""

import json
import sqlite3
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from hookscope.masking.request_search import RequestSearch
from hookscope.masking.secret_search import Span
from hookscope.model.request import Request
from hookscope.store.database import Log

_SEARCH_AT = "SELECT secret_ids FROM secret_searches WHERE first_id <= ?1 ORDER BY first_id DESC LIMIT 1"
_OF_DELIVERY = f"SELECT (SELECT spans FROM secret_spans WHERE id = ?1), ({_SEARCH_AT})"
_decode_spans = msgspec.json.Decoder(list[Span] | None).decode
_decode_ids = msgspec.json.Decoder(set[int]).decode


class SecretSpans(NamedTuple):
    """What was found in a request as it arrived."""

    spans: list[Span]
    searched_for: set[int]
    """The ids of the secrets that could be read then."""


def record(
    connection: sqlite3.Connection, search: RequestSearch, added: Iterable[tuple[int, Request]]
) -> None:
    """Searches the requests that the caller's transaction has just added, and notes what they hold."""
    added = list(added)
    if not added:
        return
    note_search(connection, added[0][0], search.secret_ids)
    for delivery_id, request in added:
        if (spans := search.spans(request)) != []:
            connection.execute("INSERT INTO secret_spans VALUES (?, ?)", [delivery_id, json.dumps(spans)])


def note_search(connection: sqlite3.Connection, first_id: int, secret_ids: Sequence[int]) -> None:
    """Notes which secrets the requests from this id on were searched for."""
    listed = json.dumps(secret_ids)
    if connection.execute(_SEARCH_AT, [first_id]).fetchone() != (listed,):
        connection.execute("INSERT INTO secret_searches VALUES (?, ?)", [first_id, listed])


def of_delivery(log: Log, delivery_id: int) -> SecretSpans:
    [(spans, secret_ids)] = log.rows(_OF_DELIVERY, [delivery_id])
    found = _decode_spans(spans or "[]")
    return SecretSpans([], set()) if found is None else SecretSpans(found, _decode_ids(secret_ids or "[]"))
