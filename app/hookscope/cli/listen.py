import signal

import click

from hookscope.cli.common import open_workspace, warn
from hookscope.cli.listen_options import host_option, port_option
from hookscope.language import _
from hookscope.receiver.messages import DEFAULT_PORT, Listening, Report
from hookscope.usecases.receiving import receiver_for


@click.command("listen")
@host_option
@port_option
def listen_command(host: str, port: int | None) -> None:
    """Receive and log deliveries, with no window."""
    workspace = open_workspace()
    for problem in workspace.vendors.problems.values():
        warn(problem)
    receiver = receiver_for(workspace, _report)
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: receiver.stop())
    receiver.run(host, DEFAULT_PORT if port is None else port)


def _report(report: Report) -> None:
    if isinstance(report, Listening):
        click.echo(f"listening on http://{report.address}")
    else:
        warn(report.message or _("The log can be written again."))
