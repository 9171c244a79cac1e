"""The `backup` command, which copies the log to one file."""

from pathlib import Path

import click

from hookscope.cli.common import open_workspace, say
from hookscope.usecases.backup import back_up


@click.command("backup")
@click.argument("file", type=click.Path(path_type=Path))
def backup_command(file: Path) -> None:
    """Copy the log to FILE. It is safe while a receiver runs."""
    say(back_up(open_workspace(), file))
