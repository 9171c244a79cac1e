"""The `sandbox` commands, which run local stand-ins for the vendors and trigger their events."""

import signal
import threading

import click

from hookscope.cli.common import open_workspace, say
from hookscope.cli.source_argument import open_source, source_argument
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.source import source_url
from hookscope.usecases.subscriptions.api_access import api_of
from hookscope.usecases.subscriptions.sandbox import (
    DEFAULT_SPEED,
    issue_document,
    make_sandbox_key,
    sandbox_sources,
    start_sandbox,
    stop_sandbox,
    undelivered_reason,
)
from hookscope.usecases.subscriptions.send_test import running_receiver


@click.group("sandbox", invoke_without_command=True)
@click.option(
    "--port",
    type=click.IntRange(0, 65533),
    default=0,
    help="Notta's port. Apifact and Cufy take the next two. Free ones, unless given.",
)
@click.option(
    "--speed",
    type=click.IntRange(1, 100_000),
    default=round(DEFAULT_SPEED),
    show_default=True,
    help="How many times faster than the vendors' its clock runs.",
)
@click.pass_context
def sandbox_command(context: click.Context, port: int, speed: int) -> None:
    """Run local stand-ins for the vendors, with a source for each."""
    if context.invoked_subcommand:
        return
    workspace, stopping = open_workspace(), threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: stopping.set())
    sandbox = start_sandbox(workspace, port, speed)
    try:
        for vendor, url in sandbox.urls.items():
            source = sandbox_sources(workspace)[vendor]
            key = api_of(workspace, source).sandbox_key
            click.echo(f"{vendor} sandbox on {url} (source {source.name}, API key {key})")
        say(_("These are stand-ins on this machine, not the vendors. Ctrl+C ends them."))
        while not stopping.wait(0.5):  # On Windows, a wait without an end lets no signal in.
            pass
    finally:
        stop_sandbox(workspace, sandbox)


@sandbox_command.command()
@source_argument
@click.argument("scenario", default="accepted")
def issue(name: str, scenario: str) -> None:
    """Issue a document, and print its id. Exits with 1 if nothing is subscribed to its events."""
    workspace, source = open_source(name)
    document = issue_document(workspace, source, scenario)
    say(document.id)
    if problem := undelivered_reason(workspace, source, document):
        raise HookscopeError(problem)


@sandbox_command.command()
@source_argument
@click.option("--url", metavar="URL", help="Where to deliver. The running receiver, unless given.")
def key(name: str, url: str | None) -> None:
    """Make a Cufy key and add it to the source, as you would on Cufy's site."""
    workspace, source = open_source(name)
    receiver = running_receiver(workspace)
    if url is None:
        if receiver is None:
            raise HookscopeError(_("No receiver is running on this log. Start one, or give --url."))
        url = source_url(receiver, source.name)
    secret = make_sandbox_key(workspace, source, url)
    say(_("Added secret #{id} to {name}.").format(id=secret.id, name=name))
