"""The `report` command, which saves the sign-off report."""

from pathlib import Path

import click

from hookscope.cli.common import TakesFilter, filter_argument, open_workspace, say
from hookscope.cli.timeline import note_long_wait
from hookscope.usecases.report.page import save_report


@click.command("report", cls=TakesFilter)
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@filter_argument
def report_command(file: Path, terms: tuple[str, ...]) -> None:
    """Save the sign-off report as HTML, by the expectations that the window keeps."""
    if file.suffix.lower() not in (".html", ".htm"):  # A filter, or a file of expectations, given by mistake.
        raise click.BadParameter("The report's name must end in .html.", param_hint="FILE")
    say(save_report(open_workspace(), file, " ".join(terms), progress=note_long_wait()))
