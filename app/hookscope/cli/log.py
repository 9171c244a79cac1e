"""The `log` command, which lists deliveries."""

from collections.abc import Sequence

import click

from hookscope.cli.common import (
    TakesFilter,
    filter_argument,
    json_option,
    open_workspace,
    print_json,
    print_table,
    warn,
)
from hookscope.i18n import _
from hookscope.model.verdict import REPEAT
from hookscope.text import local_time, shortened
from hookscope.usecases.deliveries.query import ListRow, list_rows
from hookscope.usecases.deliveries.saved_filters import saved_filter
from hookscope.usecases.deliveries.suggestions import find_or_suggest
from hookscope.usecases.forwarding.labels import handler_word
from hookscope.usecases.list_record import list_record
from hookscope.usecases.timeline.batch_events import batch_record, documents_text, size_text
from hookscope.usecases.workspace import Workspace

_TABLE_ROWS = 200
_HEADINGS = ["ID", "RECEIVED", "SOURCE", "EVENT", "DOCUMENT", "STATUS", "VERDICT", "HANDLER", "FLAGS"]
_PAGE = 500


@click.command("log", cls=TakesFilter)
@filter_argument
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N matches.")
@click.option("--saved", metavar="NAME", help="Apply a saved filter too.")
@json_option
def log_command(terms: tuple[str, ...], last: int | None, saved: str | None, as_json: bool) -> None:
    """List deliveries, oldest first: the newest 200 as a table, or every match with --json."""
    workspace = open_workspace()
    text = " ".join([saved_filter(workspace, saved).filter, *terms] if saved is not None else terms)
    ids = find_or_suggest(workspace, text, warn, last=last if last or as_json else _TABLE_ROWS + 1)
    if not (last or as_json) and len(ids) > _TABLE_ROWS:
        del ids[0]
        warn(_("These are the newest {count}. Use --last or --json for more.").format(count=_TABLE_ROWS))
    print_deliveries(workspace, ids, as_json)


def print_deliveries(workspace: Workspace, ids: Sequence[int], as_json: bool) -> None:
    pages = (ids[start : start + _PAGE] for start in range(0, len(ids), _PAGE))
    found = (row for page in pages for row in list_rows(workspace, page))
    if as_json:
        print_json(list_record(row) | batch_record(workspace, row.delivery) for row in found)
    elif ids:
        print_table(_HEADINGS, map(_row, found))
    else:
        warn(_("No deliveries match."))


def _row(row: ListRow) -> list[object]:
    delivery, batch = row.delivery, row.delivery.several_events
    title, document = shortened(delivery.title, 40), shortened(delivery.document_id or "", 40)
    flags = delivery.flags.codes
    if batch:
        title = f"{size_text(batch)}: {title}"
        document = documents_text(batch) if batch.documents > 1 else document
        counts = {"repeat": batch.repeats * (not delivery.flags & REPEAT), "out_of_order": batch.late}
        flags = [code for code in flags if code not in counts]
        flags += [f"{code}:{count}" for code, count in counts.items() if count]
    return [
        delivery.id,
        local_time(delivery.received_at) if delivery.timed else None,
        delivery.source,
        title,
        document,
        delivery.status,
        delivery.verdict,
        handler_word(row.send_status),
        ",".join(flags),
    ]
