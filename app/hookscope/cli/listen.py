"""The `listen` command, which runs the receiver without a window."""

import signal
import sys
import threading

import click
import msgspec

from hookscope.cli.common import json_option, open_workspace, print_json, warn
from hookscope.cli.listen_options import host_option, port_option
from hookscope.cli.listen_output import Activity, json_line, print_in_background, text_line
from hookscope.cli.listen_public import ListenPublicUrl
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.reply_rule import ReplyRule
from hookscope.receiver.messages import DEFAULT_PORT, Listening, Report, RuntimeConfig
from hookscope.text import visible
from hookscope.tunnel.agents import AGENTS, how_to_get_one, installed
from hookscope.usecases.receiver.activity import ActivityFeed
from hookscope.usecases.receiver.public_url import is_own_probe, starting_state
from hookscope.usecases.receiver.reply_rules import checked_rule, describe_rule
from hookscope.usecases.receiver.run import receiver_for
from hookscope.usecases.receiver.warnings import WarningFeed
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.workspaces.ports import own_port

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
@click.option("--tunnel", type=click.Choice(list(AGENTS)), help="Get a public URL with this program.")
@click.option("--public-url", metavar="URL", help="A URL of your own that leads to this port.")
@json_option
@click.option("--quiet", is_flag=True, help="Print only the address, and warnings.")
def listen_command(
    host: str,
    port: int | None,
    rules: dict[str, ReplyRule],
    tunnel: str | None,
    public_url: str | None,
    as_json: bool,
    quiet: bool,
) -> None:
    """Receive and log deliveries, with no window, and print a line for each."""
    if tunnel and public_url is not None:
        raise click.UsageError("Give either --tunnel or --public-url.")
    workspace = open_workspace()
    if tunnel and tunnel not in installed():
        raise HookscopeError(how_to_get_one())
    first = starting_state(tunnel, public_url) if tunnel or public_url is not None else None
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
    public = first and ListenPublicUrl(workspace, first, as_json, warnings.say)

    def report(report: Report) -> None:
        if isinstance(report, Listening):  # Scripts read the first line, so no forward's may come before it.
            _announce(report, as_json)
            lines = map(json_line if as_json else text_line, filter(_is_news, activity))
            printers.append(print_in_background(lines, sys.stdout))
            if public:
                public.start(report.url, on_dead=receiver.stop)
        else:
            warnings.say(report.message or _("The log can be written again."))

    receiver = receiver_for(
        workspace,
        report,
        observers=[warnings] if quiet else [warnings, activity],
        on_forward=None if quiet else activity.forwarded,
    )
    receiver.apply(RuntimeConfig(rules=rules))
    signalled = threading.Event()

    def stop(*_details: object) -> None:
        signalled.set()
        receiver.stop()

    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, stop)
    try:
        receiver.run(host, (own_port(workspace.folders) or DEFAULT_PORT) if port is None else port)
    finally:
        if public:
            public.stop()
        warnings.close()
        activity.close()
        for printer in printers:
            printer.join(_FLUSH_TIMEOUT)
    if public and public.failure and not signalled.is_set():  # Ctrl+C reaches the tunnel too.
        raise HookscopeError(public.failure)


def _is_news(activity: Activity) -> bool:
    """Leaves out Hookscope's own checks of the public URL, which are deleted as soon as they arrive."""
    return not (isinstance(activity, Delivery) and is_own_probe(activity))


def _announce(listening: Listening, as_json: bool) -> None:
    url = f"http://{listening.address}"
    click.echo(line := f"listening on {url}", err=as_json)
    if as_json:
        print_json([{"type": "listening", "url": url, "message": line}])
