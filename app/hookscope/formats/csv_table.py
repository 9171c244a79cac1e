"""CSV: one row for each delivery, or each event of a batch, without its headers or body."""

import csv
import io
from collections.abc import Iterable, Iterator

from hookscope.formats.export_item import ExportItem
from hookscope.text import spreadsheet_text, visible

_OF_AN_EVENT = ("event_id", "event_type", "document_id")
_COLUMNS = (
    *("id", "received_at", "source", "vendor", "method", "target", "status", "verdict", "flags"),
    *(*_OF_AN_EVENT, "starred", "note"),
)


def write(items: Iterable[ExportItem]) -> Iterator[bytes]:
    yield table_row(_COLUMNS)
    for item in items:
        shared = item.delivery.summary() | {"starred": int(item.delivery.starred)}
        for event in item.events or [item.delivery]:
            cells = shared | {name: getattr(event, name) for name in _OF_AN_EVENT}
            cells["flags"] = " ".join(event.flags.codes)
            yield table_row(cells[name] for name in _COLUMNS)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    # Where the comma is the decimal sign, a spreadsheet starts a new cell at each semicolon.
    return ";".join(map(spreadsheet_text, visible(value).split(";")))


def table_row(cells: Iterable[object]) -> bytes:
    """Writes one line of CSV, in which no cell can act as a formula."""
    line = io.StringIO()
    csv.writer(line).writerow(map(_cell, cells))
    return line.getvalue().encode()
