"""The `delete` command, which deletes the deliveries that match a filter."""

import click

from hookscope.cli.common import (
    TakesFilter,
    confirm,
    open_workspace,
    required_filter_argument,
    say,
    warn,
    yes_option,
)
from hookscope.i18n import _, ngettext
from hookscope.text import format_count
from hookscope.usecases.deliveries.delete import delete_deliveries, deletion_warning
from hookscope.usecases.deliveries.query import Query, find_deliveries


@click.command("delete", cls=TakesFilter)
@required_filter_argument
@yes_option
def delete_command(terms: tuple[str, ...], yes: bool) -> None:
    """Delete the deliveries that match FILTER, leaving no copy in the data folder."""
    if not all(term.strip() for term in terms):  # An unset shell variable must not widen what is deleted.
        raise click.UsageError("The filter is empty. To delete every delivery, write 'source:*'.")
    workspace = open_workspace()
    ids = find_deliveries(workspace, Query(" ".join(terms)))
    if not ids:
        warn(_("No deliveries match."))
        return
    count = format_count(len(ids))
    question = ngettext("Delete {count} delivery?", "Delete {count} deliveries?", len(ids))
    confirm(" ".join([question.format(count=count), deletion_warning(workspace, ids)]), yes)
    delete_deliveries(workspace, ids)
    say(ngettext("Deleted {count} delivery.", "Deleted {count} deliveries.", len(ids)).format(count=count))
