"""The `check` command, which tests a handler against its vendor's rules."""

import click

from hookscope.cli.common import confirm_destination, json_option, print_json, say, yes_option
from hookscope.cli.junit import junit_option, prints_text, write_junit
from hookscope.cli.source_argument import open_source, source_argument
from hookscope.errors import HookscopeError
from hookscope.usecases.handler_check.results import Grade, check_summary, check_text, junit_xml
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.handler_check.state import StateAddress


@click.command("check")
@source_argument
@click.option("--to", "url", required=True, metavar="URL", help="The handler's whole URL.")
@click.option(
    "--state-url", metavar="URL", help="Where a GET gives a document's state. Put {document} for its id."
)
@click.option(
    "--state-field", metavar="FIELD", help="Compare only this field of the state, such as data.status."
)
@json_option
@junit_option
@yes_option
def check_command(
    name: str,
    url: str,
    state_url: str | None,
    state_field: str | None,
    as_json: bool,
    junit: str | None,
    yes: bool,
) -> None:
    """Try a handler against the vendor's rules for receivers. Exits with 1 if it fails one."""
    if state_field and not state_url:
        raise click.UsageError("--state-field needs --state-url.")
    as_text = prints_text(junit, as_json)
    workspace, source = open_source(name)
    state = None if state_url is None else StateAddress(state_url, state_field)
    confirm_destination(url, yes)
    checks = []
    for check in check_handler(workspace, source, url, state=state):
        checks.append(check)
        if as_json:
            print_json([check.summary()])
        elif as_text:
            say(check_text(check))
    if junit:
        write_junit(junit, junit_xml(source, checks))
    if any(check.result is Grade.FAIL for check in checks):
        raise HookscopeError(check_summary(checks))
    if as_text:
        say(check_summary(checks))
