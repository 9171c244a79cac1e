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
    yield _row(_COLUMNS)
    for item in items:
        delivery = item.delivery
        cells = delivery.summary() | {
            "flags": " ".join(delivery.flags.codes),
            "starred": int(delivery.starred),
        }
        yield _row(_cell(cells[name]) for name in _COLUMNS)


def _cell(value: object) -> object:
    if not isinstance(value, str):
        return value
    # Where the comma is the decimal sign, a spreadsheet starts a new cell at each semicolon.
    return ";".join(map(spreadsheet_text, visible(value).split(";")))


def _row(cells: Iterable[object]) -> bytes:
    line = io.StringIO()
    csv.writer(line).writerow(cells)
    return line.getvalue().encode()
