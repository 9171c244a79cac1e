"""The `filters` commands, which save, list and remove named filters."""

import click
from msgspec.structs import asdict

from hookscope.cli.common import (
    TakesFilter,
    json_option,
    open_workspace,
    print_json,
    print_table,
    required_filter_argument,
    say,
    warn,
)
from hookscope.i18n import _
from hookscope.usecases.deliveries.saved_filters import (
    remove_filter,
    save_filter,
    saved_filter,
    saved_filters,
)


@click.group("filters")
def filters_command() -> None:
    """Save, list and remove the filters in the window's sidebar."""


@filters_command.command(cls=TakesFilter)
@click.argument("name")
@required_filter_argument
@click.option("--replace", is_flag=True, help="Replace a filter that has this name.")
def save(name: str, terms: tuple[str, ...], replace: bool) -> None:
    """Save a filter under a name."""
    text = " ".join(term.strip() for term in terms)
    saved = save_filter(open_workspace(), name, text, replacing=name if replace else None)
    say(_("Saved the filter {name}.").format(name=saved.name))


@filters_command.command("list")
@json_option
def list_filters(as_json: bool) -> None:
    """List the saved filters."""
    found = saved_filters(open_workspace())
    if as_json:
        print_json(map(asdict, found))
    elif found:
        print_table(["NAME", "FILTER"], ([each.name, each.filter] for each in found))
    else:
        warn(_("No filter is saved. Save one with `hookscope filters save NAME FILTER`."))


@filters_command.command()
@click.argument("name")
def show(name: str) -> None:
    """Print a saved filter, to give to another command."""
    say(saved_filter(open_workspace(), name).filter)


@filters_command.command()
@click.argument("name")
def remove(name: str) -> None:
    """Remove a saved filter."""
    remove_filter(open_workspace(), name)
    say(_("Removed the filter {name}.").format(name=name))
