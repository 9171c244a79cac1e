"""The `setup` commands, which write a workspace's settings to a file and apply one."""

from pathlib import Path

import click

from hookscope.cli.common import confirm, open_workspace, say, warn, yes_option
from hookscope.i18n import _
from hookscope.usecases.files import save_file
from hookscope.usecases.setup_file.apply import apply_setup, preview_setup
from hookscope.usecases.setup_file.export import export_setup
from hookscope.usecases.setup_file.schema import read_setup

_FILE = click.Path(dir_okay=False, path_type=Path)


@click.group("setup")
def setup_command() -> None:
    """Share sources and settings as a TOML file."""


@setup_command.command()
@click.option("-o", "--output", type=_FILE, metavar="FILE", help="Write here, not to standard output.")
def export(output: Path | None) -> None:
    """Write the sources, destinations, columns, filters, expectations, profiles and scenarios."""
    exported = export_setup(open_workspace())
    if output is None or output == Path("-"):
        click.echo(exported.text.encode(), nl=False)  # TOML is UTF-8, whatever the terminal's encoding.
    else:
        save_file(output, [exported.text.encode()])
        warn(_("Saved {path}.").format(path=output))
    for note in exported.notes:
        warn(note)


@setup_command.command()
@click.argument("path", metavar="FILE", type=_FILE)
@yes_option
def apply(path: Path, yes: bool) -> None:
    """Show what a set-up file changes, and apply it. Nothing is deleted."""
    workspace, setup = open_workspace(), read_setup(path)
    preview = preview_setup(workspace, setup)
    for heading, entries in preview.sections():
        say(f"{heading}:")
        for entry in entries:
            say("\n      ".join([f"  {entry.title}", *entry.details]))
        say("")
    if not preview.changes:
        say(_("Nothing to change: this workspace has all that the file sets up."))
        return
    confirm(_("Apply these changes?"), yes)
    apply_setup(workspace, setup, preview)
    say(_("Applied {path}.").format(path=path))
