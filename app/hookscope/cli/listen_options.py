"""The --host and --port options of the commands that start a receiver."""

import click

from hookscope.receiver.messages import DEFAULT_HOST, DEFAULT_PORT

host_option = click.option("--host", default=DEFAULT_HOST, show_default=True, help="The address to bind.")
port_option = click.option(
    "--port",
    type=click.IntRange(0, 65535),
    help=f"0 picks a free one.  [default: the workspace's own, or {DEFAULT_PORT}]",
)
