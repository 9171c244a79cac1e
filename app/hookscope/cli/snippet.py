"""The `snippet` command, which prints a correct handler to start from."""

import click

from hookscope.cli.common import open_workspace, warn
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.usecases.snippets.handlers import FRAMEWORKS, HandlerPart, write_handler


@click.command("snippet")
@click.argument("vendor")
@click.option(
    "--for",
    "framework",
    type=click.Choice(list(FRAMEWORKS), case_sensitive=False),
    required=True,
    help="The language or framework.",
)
@click.option(
    "--lines",
    "part",
    type=click.Choice([each.value for each in HandlerPart]),
    help="Print only these lines, with their numbers.",
)
def snippet_command(vendor: str, framework: str, part: str | None) -> None:
    """Print a complete handler for a vendor's webhooks, to start from."""
    snippet = write_handler(open_workspace().vendors.require(vendor.lower()), framework)
    if part is None:
        click.echo(snippet.text, nl=False)
        for caveat in snippet.caveats:
            warn(caveat)
        return
    if part not in snippet.parts:
        raise HookscopeError(_("This vendor's handler needs no lines for {part}.").format(part=part))
    lines = snippet.text.splitlines()
    for index in snippet.parts[HandlerPart(part)]:
        click.echo(f"{index + 1:4}  {lines[index]}".rstrip())
