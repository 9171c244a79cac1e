"""How a list of deliveries is sorted, and which part of it is wanted."""

from enum import StrEnum
from typing import NamedTuple


class Sort(StrEnum):
    """What a list can be sorted by. The values are the log's columns, but for the last two."""

    ID = "id"
    TIME = "received_at"
    SOURCE = "source"
    EVENT_TYPE = "event_type"
    DOCUMENT = "document_id"
    STATUS = "status"
    VERDICT = "verdict"
    FLAGS = "flags"
    HANDLER = "handler"
    """Where a delivery stands with its handlers, the most pressing first."""
    FIELD = "field"
    """A body field or a header, which the query names."""


class Bounds(NamedTuple):
    """A part of the matches: the `first` or `last` few, among ids `after` one and `up_to` another."""

    first: int | None = None
    last: int | None = None
    after: int = 0
    up_to: int | None = None
