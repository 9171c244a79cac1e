"""CSV: one row for each delivery, without its headers or body."""

import csv
import io
from collections.abc import Iterable, Iterator

from hookscope.formats.export_item import ExportItem
from hookscope.text import spreadsheet_text, visible

_COLUMNS = (
    *("id", "received_at", "source", "vendor", "method", "target", "status", "verdict", "flags"),
    *("event_id", "event_type", "document_id", "starred", "note"),
)


def write(items: Iterable[ExportItem]) -> Iterator[bytes]:
    yield table_row(_COLUMNS)
    for item in items:
        delivery = item.delivery
        cells = delivery.summary() | {
            "flags": " ".join(delivery.flags.codes),
            "starred": int(delivery.starred),
        }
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
