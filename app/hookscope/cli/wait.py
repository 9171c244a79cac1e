"""The `wait` command, which blocks until matching deliveries are in the log."""

import click

from hookscope.cli.common import TakesFilter, json_option, open_workspace, required_filter_argument
from hookscope.cli.log import print_deliveries
from hookscope.usecases.deliveries.wait import wait_for


@click.command("wait", cls=TakesFilter)
@required_filter_argument
@click.option("--count", type=click.IntRange(1, 10**9), default=1, show_default=True, metavar="N")
@click.option("--timeout", type=click.FloatRange(0), default=60.0, show_default=True, metavar="S")
@click.option("--new", "only_new", is_flag=True, help="Ignore deliveries that are in the log already.")
@json_option
def wait_command(terms: tuple[str, ...], count: int, timeout: float, only_new: bool, as_json: bool) -> None:
    """Wait until matching deliveries are in the log, and print them. Exits with 1 on timeout."""
    workspace = open_workspace()
    print_deliveries(
        workspace, wait_for(workspace, " ".join(terms), count, timeout, only_new=only_new), as_json
    )
