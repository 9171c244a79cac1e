"""The `show` command, which prints one delivery and explains its verdict."""

import sys
from collections.abc import Iterator

import click

from hookscope.cli.common import delivery_id, json_option, open_workspace, print_json, say
from hookscope.content.preview import BodyPreview
from hookscope.i18n import LANGUAGES, _
from hookscope.model.cause import Explanation
from hookscope.model.send_attempt import SendAttempt
from hookscope.text import format_duration, local_time, visible
from hookscope.usecases.customer_reply.compose import customer_reply
from hookscope.usecases.deliveries.inspection import Inspection, arrival_time, inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.double_subscription import double_subscription_remark
from hookscope.usecases.diagnosis.signature_steps import SignatureStep, signature_steps
from hookscope.usecases.diagnosis.verdict_text import Remark, remarks, state_label
from hookscope.usecases.records import delivery_record
from hookscope.usecases.replay.response_text import status_line
from hookscope.usecases.replay.responses import SendHistory, attempt_label, send_history
from hookscope.usecases.timeline.batch_events import batch_record

_SHOWN_REPLIES = 10

customer_reply_option = click.option(
    "--customer-reply",
    "language",
    type=click.Choice(list(LANGUAGES)),
    help="Print just a reply for the customer, in this language.",
)


@click.command("show")
@click.argument("number", metavar="ID", type=delivery_id)
@json_option
@click.option(
    "--body", "only_body", is_flag=True, help="Write just the body's exact bytes, to a file or pipe."
)
@customer_reply_option
def show_command(number: int, as_json: bool, only_body: bool, language: str | None) -> None:
    """Show one delivery, and why it got its verdict."""
    if language and (as_json or only_body):
        raise click.UsageError("--customer-reply goes with neither --json nor --body.")
    workspace = open_workspace()
    inspection = inspect(workspace, number)
    if language:
        click.echo(customer_reply(inspection, explain(workspace, inspection), language))
        return
    if only_body:
        if sys.stdout.isatty():
            raise click.UsageError("--body writes raw bytes. Redirect it to a file or pipe.")
        click.echo(inspection.arrival.request.body, nl=False)
        return
    explanation, all_remarks = explain(workspace, inspection), remarks(inspection)
    all_remarks += filter(None, [double_subscription_remark(workspace, inspection.delivery, explanation)])
    if as_json:
        steps, history = signature_steps(inspection), send_history(workspace, number)
        record = delivery_record(inspection, all_remarks, steps, explanation, history)
        print_json([record | batch_record(workspace, inspection.delivery)])
    else:
        _print_delivery(inspection, all_remarks, explanation, send_history(workspace, number, _SHOWN_REPLIES))


def findings(all_remarks: list[Remark], explanation: Explanation) -> Iterator[str]:
    """Yields a line for the verdict, for each flag and cause, and for what was ruled out or not tried."""
    for remark in all_remarks:
        yield f"{state_label(remark.about)}: {remark.text}" if remark.about else remark.text
    for cause in explanation.causes:
        yield visible(_("Cause ({code}): {message}").format(code=cause.code, message=cause.message))
    for sentence in explanation.ruled_out:
        yield visible(_("Ruled out: {sentence}").format(sentence=sentence))
    for sentence in explanation.untried:
        yield visible(_("Not tried: {sentence}").format(sentence=sentence))


def reply_line(attempt: SendAttempt) -> str:
    response = attempt.response
    return visible(
        "  ".join([attempt_label(attempt), status_line(response), format_duration(response.seconds)])
    )


def _step_lines(step: SignatureStep, width: int) -> Iterator[str]:
    outcomes = {True: _("Pass"), False: _("Fail"), None: ""}
    indent = max(map(len, outcomes.values())) + 2
    first, *rest = step.text.split("\n")
    yield visible(f"  {outcomes[step.passed]:{indent}}{step.title:{width}}  {first}")
    for line in (*rest, *step.evidence.splitlines()):
        yield " " * (indent + width + 4) + visible(line)


def _print_delivery(
    inspection: Inspection, all_remarks: list[Remark], explanation: Explanation, history: SendHistory
) -> None:
    delivery, request = inspection.delivery, inspection.arrival.request
    heading = [f"#{delivery.id}", arrival_time(delivery), visible(delivery.source), delivery.status]
    say("  ".join(str(part) for part in heading if part))
    for line in findings(all_remarks, explanation):
        say(line)
    if history.forward_note:
        say(history.forward_note)
    for attempt in history.replies:
        parts = [local_time(attempt.sent_at), reply_line(attempt), attempt.url, attempt.response.error]
        say(visible("  ".join(filter(None, parts))))
    if delivery.note:
        say(_("Note: {note}").format(note=delivery.note))
    if steps := signature_steps(inspection):
        say("\n" + _("Signature"))
        width = max(len(step.title) for step in steps)
        say("\n".join(line for step in steps for line in _step_lines(step, width)))
    say(f"\n{visible(request.method)} {delivery.target}")
    for name, value in request.headers:
        say(f"{visible(name)}: {visible(value)}")
    preview = BodyPreview(request)
    say("\n" + preview.readable)
    if preview.tree or preview.partial:
        say("\n" + _("The body is laid out for reading. --body writes its exact bytes."))
