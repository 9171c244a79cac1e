"""The `timeline` command, which lists documents with their state and problems."""

import sys

import click

from hookscope.cli.common import (
    TakesFilter,
    filter_argument,
    json_option,
    open_workspace,
    print_json,
    print_table,
    say,
    warn,
)
from hookscope.i18n import _, ngettext
from hookscope.model.clock import now_ms
from hookscope.model.document import DocumentSort
from hookscope.model.progress import Progress
from hookscope.text import format_count, format_duration
from hookscope.usecases.timeline.board import DocumentSet, Totals, documents_matching
from hookscope.usecases.timeline.documents import Document, read_documents
from hookscope.usecases.timeline.export import document_record, documents_csv
from hookscope.usecases.timeline.wording import (
    problem_spans,
    problem_title,
    sequence_text,
    state_span,
    state_title,
)

_TABLE_ROWS = 50
_LONG_BACKLOG = 50_000


@click.command("timeline", cls=TakesFilter)
@filter_argument
@click.option("--last", type=click.IntRange(1, 10**9), metavar="N", help="Only the last N documents.")
@click.option(
    "--sort",
    type=click.Choice([each.value for each in DocumentSort]),
    default=DocumentSort.NEWEST.value,
    show_default=True,
    help="What comes last.",
)
@click.option("--totals", is_flag=True, help="Count the documents by state, problem and sequence instead.")
@click.option("--csv", "as_csv", is_flag=True, help="Print CSV.")
@json_option
def timeline_command(
    terms: tuple[str, ...], last: int | None, sort: str, totals: bool, as_csv: bool, as_json: bool
) -> None:
    """List documents with their state and problems: the last 50 as a table, or all as JSON or CSV."""
    if as_csv and (as_json or totals):
        raise click.UsageError("--csv goes with neither --json nor --totals.")
    workspace = open_workspace()
    matching = documents_matching(workspace, " ".join(terms), note_long_wait())
    if totals:
        _print_totals(matching, as_json)
        return
    keys = matching.keys(DocumentSort(sort), limit=last or (None if as_json or as_csv else _TABLE_ROWS))
    found = read_documents(workspace, keys[::-1])
    if as_json:
        print_json(map(document_record, found))
    elif as_csv:
        sys.stdout.buffer.writelines(documents_csv(found))
    else:
        print_table(["SOURCE", "DOCUMENT", "NAME", "STATE", "EVENTS", "TOOK", "PROBLEMS"], map(_row, found))


def note_long_wait() -> Progress:
    """Returns a `Progress` that says once, on standard error, why a command is taking long."""
    said = False

    def progress(_done: int, total: int) -> None:
        nonlocal said
        if total > _LONG_BACKLOG and not said:
            said = True
            warn(_("Reading the log's documents. On a large log this can take a minute."))

    return progress


def _row(document: Document) -> list[object]:
    took, timeline = document.elapsed(now_ms()), document.timeline
    return [
        document.source,
        document.id,
        timeline.name,
        state_span(document).text,
        len(timeline.events),
        None if took is None else format_duration(took / 1000),
        ", ".join(span.text for span in problem_spans(document) if span.chip),
    ]


def _print_totals(matching: DocumentSet, as_json: bool) -> None:
    totals, groups = matching.totals(), matching.sequences()
    if as_json:
        sequences = [
            {"sequence": each.code, "count": each.count, "steps": each.example.steps} for each in groups
        ]
        counts = {"documents": totals.documents, "states": totals.states, "problems": totals.problems}
        print_json([{**counts, "sequences": sequences}])
        return
    say(
        ngettext("{count} document", "{count} documents", totals.documents).format(
            count=format_count(totals.documents)
        )
    )
    sequence_rows = [(each.count, f"sequence:{each.code}", sequence_text(each.example)) for each in groups]
    print_table(["COUNT", "FILTER", "WHAT"], [*_total_rows(totals), *sequence_rows])


def _total_rows(totals: Totals) -> list[tuple[int, str, str]]:
    return [
        *((count, f"state:{state}", state_title(state).text) for state, count in totals.states.items()),
        *((count, f"problem:{each}", problem_title(each).text) for each, count in totals.problems.items()),
    ]
