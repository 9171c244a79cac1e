"""The --junit option of the commands that pass or fail."""

from pathlib import Path

import click

from hookscope.usecases.files import save_file

junit_option = click.option(
    "--junit", type=click.Path(dir_okay=False, allow_dash=True), help="Write JUnit XML; - for stdout."
)


def prints_text(junit: str | None, as_json: bool) -> bool:
    """Says whether standard output is left for text. Raises if both options want it."""
    if as_json and junit == "-":
        raise click.UsageError("--json and --junit cannot both write to stdout.")
    return not as_json and junit != "-"


def write_junit(junit: str, xml: bytes) -> None:
    if junit == "-":
        click.echo(xml, nl=False)
    else:
        save_file(Path(junit), [xml])
