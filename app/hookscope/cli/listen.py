"""The `listen` command, which runs the receiver without a window."""

import signal
import sys

import click
import msgspec

from hookscope.cli.common import json_option, open_workspace, print_json, warn
from hookscope.cli.listen_options import host_option, port_option
from hookscope.cli.listen_output import json_line, print_in_background, text_line
from hookscope.i18n import _
from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import DEFAULT_PORT, Listening, Report, RuntimeConfig
from hookscope.text import visible
from hookscope.usecases.receiver.activity import ActivityFeed
from hookscope.usecases.receiver.reply_rules import checked_rule, describe_rule
from hookscope.usecases.receiver.run import receiver_for
from hookscope.usecases.receiver.warnings import WarningFeed
from hookscope.usecases.sources.manage import source_named

_LINES_A_SECOND = 100
_JSON_LINES_A_SECOND = 100_000
_FLUSH_TIMEOUT = 1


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
@json_option
@click.option("--quiet", is_flag=True, help="Print only the address, and warnings.")
def listen_command(
    host: str, port: int | None, rules: dict[str, ReplyRule], as_json: bool, quiet: bool
) -> None:
    """Receive and log deliveries, with no window, and print a line for each."""
    workspace = open_workspace()
    for problem in workspace.vendors.problems.values():
        warn(problem)
    for name, rule in rules.items():
        warn(
            describe_rule(
                name, checked_rule(rule), workspace.vendors.get(source_named(workspace, name).vendor)
            )
        )
    warnings = WarningFeed()
    activity = ActivityFeed(workspace, _JSON_LINES_A_SECOND if as_json else _LINES_A_SECOND)
    printers = [print_in_background(map(visible, warnings), sys.stderr)]

    def report(report: Report) -> None:
        if isinstance(report, Listening):  # Scripts read the first line, so no forward's may come before it.
            _announce(report, as_json)
            lines = map(json_line if as_json else text_line, activity)
            printers.append(print_in_background(lines, sys.stdout))
        else:
            warnings.say(report.message or _("The log can be written again."))

    receiver = receiver_for(
        workspace,
        report,
        observers=[warnings] if quiet else [warnings, activity],
        on_forward=None if quiet else activity.forwarded,
    )
    receiver.apply(RuntimeConfig(rules=rules))
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_details: receiver.stop())
    try:
        receiver.run(host, DEFAULT_PORT if port is None else port)
    finally:
        warnings.close()
        activity.close()
        for printer in printers:
            printer.join(_FLUSH_TIMEOUT)


def _announce(listening: Listening, as_json: bool) -> None:
    url = f"http://{listening.address}"
    click.echo(line := f"listening on {url}", err=as_json)
    if as_json:
        print_json([{"type": "listening", "url": url, "message": line}])
