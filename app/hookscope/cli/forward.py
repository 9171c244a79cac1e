"""The `forward` commands, which manage a source's destinations and their queues."""

from collections.abc import Callable, Sequence
from typing import Any

import click
from msgspec.structs import replace

from hookscope.cli.common import (
    confirm,
    delivery_id,
    given,
    json_option,
    open_workspace,
    print_json,
    print_table,
    say,
    typed_secret,
    warn,
    yes_option,
)
from hookscope.errors import HookscopeError
from hookscope.i18n import _, ngettext
from hookscope.model.destination import Destination
from hookscope.model.source import Storage
from hookscope.usecases.forwarding import controls
from hookscope.usecases.forwarding.credentials import DestinationSecrets, header_lines, secret_of
from hookscope.usecases.forwarding.destinations import find_destinations, remove_destination, save_destination
from hookscope.usecases.forwarding.outgoing import timeout_of
from hookscope.usecases.forwarding.status import DestinationStatus, destination_statuses, status_of
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secret_input import trimmed_secret
from hookscope.usecases.workspace import Workspace


def _switch(name: str, text: str) -> click.Option:
    return click.Option([f"--{name}/--no-{name}"], default=None, help=text)


_SETTINGS: list[click.Parameter] = [
    click.Option(["--filter"], metavar="FILTER", help="Forward only what matches."),
    click.Option(
        ["--header", "headers"], multiple=True, metavar="'NAME: VALUE'", help="Set it; if empty, drop it."
    ),
    click.Option(["--sign-with-env"], metavar="VAR", help="Re-sign with the secret in this variable."),
    click.Option(
        ["--sign-with-stdin"], is_flag=True, help="Re-sign with a secret that the keyring will keep."
    ),
    click.Option(["--key-id"], metavar="ID", help="The key id to send with that signature."),
    click.Option(
        ["--timeout"], type=float, metavar="S", help="600 s on this machine and 30 s elsewhere, unless given."
    ),
    _switch("keep-path", "Add the path below the source to the URL."),
    _switch("proxy", "Give the sender the handler's own reply."),
    _switch("stop-on-failure", "Send nothing more after a failure."),
    _switch("repeats", "Forward repeats too."),
    _switch("unverified", "Forward what does not verify too, forgeries included."),
]


def _chooses_destination(command: Callable[..., None]) -> Callable[..., None]:
    return click.argument("source")(click.argument("name", required=False)(command))


@click.group("forward")
def forward_command() -> None:
    """Forward a source's deliveries to handlers, and control their queues."""


@forward_command.command(params=[*_SETTINGS])
@click.argument("source")
@click.argument("url")
@click.option("--name", default="", metavar="N", help="By default, the URL's host and port.")
def add(source: str, url: str, name: str, **settings: Any) -> None:
    """Add a destination, which gets what arrives from now on."""
    added = _save(open_workspace(), Destination(source, name, url), [], **settings)
    say(_("Added {name}, which forwards to {url}.").format(name=added.title, url=added.url))


@forward_command.command(params=[*_SETTINGS])
@_chooses_destination
@click.option("--url", metavar="URL")
@click.option("--name", "new_name", metavar="N", help="Rename it.")
@click.option(
    "--remove-header", "removed", multiple=True, metavar="NAME", help="Stop setting or dropping it."
)
def edit(
    source: str, name: str | None, new_name: str | None, removed: Sequence[str], **settings: Any
) -> None:
    """Change a destination. An empty value clears a setting."""
    workspace = open_workspace()
    destination = _one(workspace, source, name)
    replaced = set(map(_header_name, [*removed, *settings["headers"]]))
    kept = [line for line in header_lines(destination) if _header_name(line) not in replaced]
    changed = _save(workspace, destination, kept, name=new_name, **settings)
    say(_("Changed {name}.").format(name=changed.title))


@forward_command.command("list")
@click.argument("source", required=False)
@json_option
def list_(source: str | None, as_json: bool) -> None:
    """List the destinations, and how their queues stand."""
    workspace = open_workspace()
    found = destination_statuses(workspace, source and source_named(workspace, source).name)
    if as_json:
        print_json(_record(workspace, each) for each in found)
    elif not found:
        warn(_("There is no destination yet. Add one with: hookscope forward add SOURCE URL"))
    else:
        print_table(
            ["SOURCE", "NAME", "URL", "STATE", "WAITING", "FAILED", "HELD", "FILTER"], map(_row, found)
        )
        for each in found:
            if each.reason:
                say(f"{each.destination.title}: {each.reason}")


@forward_command.command()
@_chooses_destination
@yes_option
def remove(source: str, name: str | None, yes: bool) -> None:
    """Remove a destination and its secrets. What had not reached it is marked as held."""
    workspace = open_workspace()
    status = status_of(workspace, _one(workspace, source, name))
    if status.destination.secret_ids:
        confirm(_("Remove {name} and its secrets for good?").format(name=status.destination.title), yes)
    remove_destination(workspace, status.destination)
    say(_("Removed {name}.").format(name=status.destination.title))
    if left := status.waiting + status.failed:
        text = ngettext(
            "It had not accepted {count} delivery. The filter is:forward_held finds it.",
            "It had not accepted {count} deliveries. The filter is:forward_held finds them.",
            left,
        )
        say(text.format(count=left))


@forward_command.command()
@_chooses_destination
def pause(source: str, name: str | None) -> None:
    """Make deliveries wait, at one destination or at all of a source's."""
    workspace = open_workspace()
    for destination in find_destinations(workspace, source, name):
        controls.pause(workspace, destination)
        say(_("Paused {name}.").format(name=destination.title))


@forward_command.command()
@_chooses_destination
def resume(source: str, name: str | None) -> None:
    """Send what waits. A queue that stopped at a failure tries that again first."""
    workspace = open_workspace()
    for destination in find_destinations(workspace, source, name):
        controls.resume(workspace, destination)
        say(_("Resumed {name}.").format(name=destination.title))


@forward_command.command()
@_chooses_destination
def step(source: str, name: str | None) -> None:
    """Send just the next delivery, and keep the rest paused."""
    workspace = open_workspace()
    destination = _one(workspace, source, name)
    controls.step(workspace, destination)
    say(_("One more delivery may leave for {name}, which stays paused.").format(name=destination.title))


@forward_command.command()
@_chooses_destination
@click.option("--id", "ids", type=delivery_id, multiple=True, help="Skip this waiting or failed one instead.")
def skip(source: str, name: str | None, ids: Sequence[int]) -> None:
    """Set aside the delivery that heads the queue."""
    workspace = open_workspace()
    for skipped in controls.skip(workspace, _one(workspace, source, name), ids):
        say(_("Skipped #{id}.").format(id=skipped))


@forward_command.command()
@_chooses_destination
def retry(source: str, name: str | None) -> None:
    """Put the failed deliveries back in the queue, oldest first."""
    workspace = open_workspace()
    for destination in find_destinations(workspace, source, name):
        count = controls.send_again(workspace, destination)
        text = ngettext("Queued {count} delivery for {name}.", "Queued {count} deliveries for {name}.", count)
        say(text.format(count=count, name=destination.title))


def _one(workspace: Workspace, source: str, name: str | None) -> Destination:
    first, *others = found = find_destinations(workspace, source, name)
    if others:
        problem = _("{source} has several destinations. Name one of: {known}.")
        raise HookscopeError(problem.format(source=source, known=", ".join(each.name for each in found)))
    return first


def _header_name(line: str) -> str:
    return line.partition(":")[0].strip().lower()


def _save(
    workspace: Workspace,
    destination: Destination,
    kept_headers: list[str],
    headers: Sequence[str],
    sign_with_env: str | None,
    sign_with_stdin: bool,
    **settings: Any,
) -> Destination:
    if sign_with_env and sign_with_stdin:
        raise click.UsageError("Give either --sign-with-env or --sign-with-stdin.")
    secret = trimmed_secret(typed_secret()) if sign_with_stdin else None
    typed = DestinationSecrets([*kept_headers, *headers], secret, sign_with_env)
    return save_destination(workspace, replace(destination, **given(settings)), typed)


def _row(status: DestinationStatus) -> list[object]:
    each = status.destination
    state = f"{status.state} (proxy)" if each.proxy else status.state
    return [each.source, each.name, each.url, state, status.waiting, status.failed, status.held, each.filter]


def _record(workspace: Workspace, status: DestinationStatus) -> dict[str, object]:
    destination, secret = status.destination, secret_of(workspace, status.destination)
    settings = (
        "source",
        "name",
        "url",
        "keep_path",
        "proxy",
        "stop_on_failure",
        "repeats",
        "unverified",
        "paused",
    )
    return {
        **{name: getattr(destination, name) for name in settings},
        "filter": destination.filter or None,
        "headers": header_lines(destination),
        "timeout": timeout_of(destination),
        "secret": secret and secret.storage,
        "sign_with_env": secret.entry if secret and secret.storage is Storage.ENVIRONMENT else None,
        **{
            name: getattr(status, name)
            for name in ("state", "reason", "waiting", "failed", "held", "accepted")
        },
    }
