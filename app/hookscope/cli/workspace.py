"""The `workspace` commands, which create and list data folders."""

from pathlib import Path

import click

from hookscope.cli.common import json_option, open_workspace, print_json, print_table, say
from hookscope.i18n import _
from hookscope.usecases.workspaces.manage import create_workspace, recent_workspaces
from hookscope.usecases.workspaces.ports import own_port, readable_port


@click.group("workspace")
def workspace_command() -> None:
    """Create and list workspaces. Use one with --data-dir."""


@workspace_command.command()
@click.argument("folder", type=click.Path(file_okay=False, path_type=Path))
def new(folder: Path) -> None:
    """Create a workspace, with a free port of its own."""
    folders = create_workspace(open_workspace().folders, folder).folders
    say(_("Created {path}. It receives on port {port}.").format(path=folders.data, port=own_port(folders)))


@workspace_command.command("list")
@json_option
def list_(as_json: bool) -> None:
    """List the recent workspaces."""
    records = [
        {"name": each.name, "port": readable_port(each), "folder": str(each.data)}
        for each in recent_workspaces(open_workspace().folders)
    ]
    if as_json:
        print_json(records)
    else:
        print_table(["NAME", "OWN PORT", "FOLDER"], (list(each.values()) for each in records))
