"""The `timeline` command, which lists documents with their state and problems."""

import click

from hookscope.cli.common import (
    TakesFilter,
    filter_argument,
    json_option,
    open_workspace,
    print_json,
    print_table,
)
from hookscope.model.ordering import Bounds
from hookscope.usecases.timeline.documents import Document, find_documents, read_documents

_TABLE_ROWS = 50


@click.command("timeline", cls=TakesFilter)
@filter_argument
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the newest N documents.")
@json_option
def timeline_command(terms: tuple[str, ...], last: int | None, as_json: bool) -> None:
    """List documents with their state and problems: the newest 50 as a table, or all with --json."""
    workspace = open_workspace()
    keys = find_documents(
        workspace, " ".join(terms), bounds=Bounds(first=last or (None if as_json else _TABLE_ROWS))
    )
    found = read_documents(workspace, keys[::-1])
    if as_json:
        print_json(map(_json_record, found))
    else:
        print_table(["SOURCE", "DOCUMENT", "STATE", "EVENTS", "PROBLEMS"], map(_row, found))


def _row(document: Document) -> list[object]:
    problems = ", ".join(finding.brief for finding in document.findings)
    return [document.source, document.id, document.state_name, len(document.timeline.events), problems]


def _json_record(document: Document) -> dict[str, object]:
    timeline = document.timeline
    return {
        "source": document.source,
        "document_id": document.id,
        "outcome": document.outcome,
        "problems": [finding.code for finding in document.findings],
        "events": [
            {
                "event_id": each.delivery.event_id,
                "event_type": each.delivery.event_type,
                "order": each.delivery.order_text,
                "deliveries": [attempt.delivery.id for attempt in each.attempts],
            }
            for each in timeline.events
        ],
        "absent": [
            {"event_type": each.event_type, "certainty": each.certainty} for each in timeline.absences
        ],
    }
