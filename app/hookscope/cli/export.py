"""The `export` command, which writes deliveries in another format."""

import sys
from pathlib import Path

import click

from hookscope.cli.common import TakesFilter, filter_argument, open_workspace, warn
from hookscope.formats.names import Format
from hookscope.formats.registry import WRITERS
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.fixtures.export import FixtureExport, FixtureFormat
from hookscope.usecases.import_export.export import Export


@click.command("export", cls=TakesFilter)
@filter_argument
@click.option(
    "--format", "kind", type=click.Choice([each.value for each in (*WRITERS, *FixtureFormat)]), required=True
)
@click.option(
    "-o",
    "--output",
    type=click.Path(path_type=Path, allow_dash=True, readable=False),
    metavar="FILE",
    help="Write to this file, or for tests and schemas this folder.",
)
@click.option("--no-mask", is_flag=True, help="Keep Authorization, cookies and similar credentials.")
def export_command(terms: tuple[str, ...], kind: str, output: Path | None, no_mask: bool) -> None:
    """Export the deliveries that match, oldest first. No export holds a secret."""
    workspace = open_workspace()
    ids = find_deliveries(workspace, Query(" ".join(terms)))
    if not ids:
        warn(_("No deliveries match."))
    export = (
        FixtureExport(workspace, ids, FixtureFormat(kind), mask=not no_mask)
        if kind in list(FixtureFormat)
        else Export(workspace, ids, Format(kind), mask=not no_mask)
    )
    if output and output != Path("-"):
        export.save(output)
    elif isinstance(export, FixtureExport):
        raise click.UsageError(f"--format {kind} writes several files. Give -o FOLDER.")
    elif sys.stdout.isatty():
        for piece in export.pieces():
            click.echo(visible(piece.replace(b"\r\n", b"\n"), keep_lines=True), nl=False)
    else:
        sys.stdout.buffer.writelines(export.pieces())
        sys.stdout.buffer.flush()
    for caveat in export.caveats():
        warn(caveat)
