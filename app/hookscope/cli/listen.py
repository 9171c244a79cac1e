"""The `listen` command, which runs the receiver without a window."""

import signal

import click
import msgspec

from hookscope.cli.common import open_workspace, warn
from hookscope.cli.listen_options import host_option, port_option
from hookscope.i18n import _
from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import DEFAULT_PORT, Listening, Report, RuntimeConfig
from hookscope.usecases.receiver.reply_rules import checked_rule, describe_rule
from hookscope.usecases.receiver.run import receiver_for
from hookscope.usecases.sources.manage import source_named


def _parse_rules(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, ReplyRule]:
    rules = {}
    for text in texts:
        name, _colon, settings = text.partition(":")
        table = dict(setting.strip().partition("=")[::2] for setting in settings.split(","))
        try:
            rules[name] = msgspec.convert(table, ReplyRule, strict=False)
        except msgspec.ValidationError:
            raise click.BadParameter(
                "Write it as SOURCE:status=503,delay=12,first=2, with any of the three."
            ) from None
    return rules


@click.command("listen")
@host_option
@port_option
@click.option(
    "--rule",
    "rules",
    multiple=True,
    metavar="SOURCE:SETTINGS",
    callback=_parse_rules,
    help="Provoke retries, as in notta:status=503,first=2 or cufy:delay=12.",
)
def listen_command(host: str, port: int | None, rules: dict[str, ReplyRule]) -> None:
    """Receive and log deliveries, with no window."""
    workspace = open_workspace()
    for problem in workspace.vendors.problems.values():
        warn(problem)
    for name, rule in rules.items():
        warn(
            describe_rule(
                name, checked_rule(rule), workspace.vendors.get(source_named(workspace, name).vendor)
            )
        )
    receiver = receiver_for(workspace, _report)
    receiver.apply(RuntimeConfig(rules=rules))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: receiver.stop())
    receiver.run(host, DEFAULT_PORT if port is None else port)


def _report(report: Report) -> None:
    if isinstance(report, Listening):
        click.echo(f"listening on http://{report.address}")
    else:
        warn(report.message or _("The log can be written again."))
