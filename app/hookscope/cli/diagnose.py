"""The `diagnose` command, which finds out why a handler refuses a delivery."""

import click

from hookscope.cli.common import (
    confirm,
    confirm_destination,
    delivery_id,
    json_option,
    open_workspace,
    print_json,
    say,
    typed_secret,
    warn,
    yes_option,
)
from hookscope.cli.show import customer_reply_option, findings
from hookscope.i18n import _
from hookscope.model.cause import Explanation
from hookscope.usecases.customer_reply.handler import diagnosis_reply
from hookscope.usecases.diagnosis.diagnose import diagnose, plan_diagnosis
from hookscope.usecases.diagnosis.handler_search import DiagnosisOutcome
from hookscope.usecases.records import diagnosis_record
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.replay.response_text import refusal_lines, status_line
from hookscope.usecases.snippets.handlers import parts_that_fix


@click.command("diagnose")
@click.argument("number", metavar="ID", type=delivery_id)
@click.option("--to", "url", required=True, metavar="URL", help="The handler's whole URL.")
@click.option("--source", metavar="NAME", help="The handler should hold this source's secret.")
@click.option("--secret-stdin", is_flag=True, help="The handler should hold the secret on standard input.")
@yes_option
@json_option
@customer_reply_option
def diagnose_command(
    number: int,
    url: str,
    source: str | None,
    secret_stdin: bool,
    yes: bool,
    as_json: bool,
    language: str | None,
) -> None:
    """Find out why a handler refuses a delivery. The handler may apply the event."""
    if language and as_json:
        raise click.UsageError("--customer-reply does not go with --json.")
    workspace = open_workspace()
    signer = (
        Signer(source, typed=typed_secret() if secret_stdin else None) if source or secret_stdin else None
    )
    plan = plan_diagnosis(workspace, number, signer)
    warn(plan.warning)
    confirm_destination(url, yes)
    if plan.doubt:
        confirm(_("{doubt} Sign it?").format(doubt=plan.doubt), yes)
    diagnosis = diagnose(workspace, plan, url)
    if language:
        click.echo(diagnosis_reply(diagnosis, plan.profile, language))
        return
    if as_json:
        print_json([diagnosis_record(number, diagnosis)])
        return
    say(diagnosis.summary)
    for line in findings([], Explanation(diagnosis.causes, untried=diagnosis.untried)):
        say(line)
    for part in parts_that_fix(diagnosis, plan.profile):
        command = f"hookscope snippet {plan.profile and plan.profile.name} --lines {part} --for express"
        say(_("The lines that fix it: {command} (or fastapi, php, java)").format(command=command))
    if diagnosis.outcome is DiagnosisOutcome.NOTHING_PROVED:
        response = diagnosis.decisive.response
        say(status_line(response))
        for line in refusal_lines(response):
            say(f"    {line}")
