"""The `state` commands, which ask the vendor's API about documents."""

import click
import msgspec

from hookscope.cli.common import delivery_id, json_option, open_workspace, print_json, print_table, say, warn
from hookscope.cli.source_argument import open_source, source_argument
from hookscope.content import json_tokens
from hookscope.errors import HookscopeError
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.subscriptions import vendor_state
from hookscope.usecases.subscriptions.catch_up import catch_up

_delivery = click.argument("number", metavar="ID", type=delivery_id)


@click.group("state")
def state_command() -> None:
    """Ask the vendor about documents."""


@state_command.command()
@_delivery
def show(number: int) -> None:
    """Print the current state of a delivery's document, as the vendor's JSON."""
    workspace = open_workspace()
    _print(vendor_state.current_state(workspace, inspect(workspace, number)))


@state_command.command()
@_delivery
def history(number: int) -> None:
    """Print every transition of a delivery's document, as the vendor's JSON."""
    workspace = open_workspace()
    _print(vendor_state.document_history(workspace, inspect(workspace, number)))


@state_command.command("catch-up")
@source_argument
@click.option("--since", metavar="TIME", help="The vendor's last event before an outage, unless given.")
@json_option
def catch_up_command(name: str, since: str | None, as_json: bool) -> None:
    """List the documents that moved without a delivery."""
    workspace, source = open_source(name)
    found = catch_up(workspace, source, since)
    if as_json:
        print_json(map(msgspec.to_builtins, found.missed))
    elif found.missed:
        rows = ([each.document_id, each.delivery_id, each.reason] for each in found.missed)
        print_table(["DOCUMENT", "LAST DELIVERY", "WHAT WAS MISSED"], rows)
    if found.incomplete and not found.missed:  # A script must not read this as "nothing was missed".
        raise HookscopeError(found.summary)
    warn(found.summary)


def _print(fetched: vendor_state.VendorState) -> None:
    say(json_tokens.indented(fetched.body.decode("utf-8-sig", "replace")))
    warn(fetched.summary)
