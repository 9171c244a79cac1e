import base64
import sys
from collections.abc import Iterator

import click

from hookscope.cli.common import delivery_id, json_option, open_workspace, print_json, say
from hookscope.i18n import _
from hookscope.model.cause import Explanation
from hookscope.model.message import Headers
from hookscope.model.send_attempt import SendAttempt
from hookscope.text import format_duration, format_size, local_time, rfc3339, visible
from hookscope.usecases.deliveries.inspection import Inspection, inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.double_subscription import double_subscription_remark
from hookscope.usecases.diagnosis.verdict_text import Remark, remarks, state_label
from hookscope.usecases.replay.responses import SendHistory, mode_label, send_history, status_line

_SHOWN_BYTES = 64 << 10
_SHOWN_REPLIES = 10


@click.command("show")
@click.argument("number", metavar="ID", type=delivery_id)
@json_option
@click.option(
    "--body", "only_body", is_flag=True, help="Write just the body's exact bytes, to a file or pipe."
)
def show_command(number: int, as_json: bool, only_body: bool) -> None:
    """Show one delivery, and why it got its verdict."""
    workspace = open_workspace()
    inspection = inspect(workspace, number)
    if only_body:
        if sys.stdout.isatty():
            raise click.UsageError("--body writes raw bytes. Redirect it to a file or pipe.")
        click.echo(inspection.arrival.request.body, nl=False)
        return
    explanation, said = explain(workspace, inspection), remarks(inspection)
    said += filter(None, [double_subscription_remark(workspace, inspection.delivery, explanation)])
    if as_json:
        print_json([_record(inspection, said, explanation, send_history(workspace, number))])
    else:
        _tell(inspection, said, explanation, send_history(workspace, number, _SHOWN_REPLIES))


def findings(said: list[Remark], explanation: Explanation) -> Iterator[str]:
    """A line on the verdict, on each flag and cause, and on what was ruled out."""
    for remark in said:
        yield f"{state_label(remark.about)}: {remark.text}" if remark.about else remark.text
    for cause in explanation.causes:
        yield visible(_("Cause ({code}): {message}").format(code=cause.code, message=cause.message))
    for sentence in explanation.ruled_out:
        yield visible(_("Ruled out: {sentence}").format(sentence=sentence))
    for sentence in explanation.untried:
        yield visible(_("Not tried: {sentence}").format(sentence=sentence))


def reply_record(reply: SendAttempt) -> dict[str, object]:
    response = reply.response
    return {
        "manner": reply.mode,
        "sent_at": rfc3339(reply.sent_at),
        "url": reply.url,
        "status": response.status,
        "error": response.error,
        "seconds": round(response.seconds, 4),
        **_message(response.headers, response.body),
    }


def reply_line(reply: SendAttempt) -> str:
    response = reply.response
    return visible(
        "  ".join([mode_label(reply.mode), status_line(response), format_duration(response.seconds)])
    )


def _message(headers: Headers, body: bytes) -> dict[str, object]:
    return {
        "headers": [[part.decode("utf-8", "surrogateescape") for part in pair] for pair in headers],
        "body_base64": base64.b64encode(body).decode(),
    }


def _record(
    inspection: Inspection, said: list[Remark], explanation: Explanation, handled: SendHistory
) -> dict[str, object]:
    request = inspection.arrival.request
    return {
        **inspection.delivery.summary(),
        **_message(request.headers, request.body),
        "remarks": [remark.text for remark in said],
        "causes": [{"code": cause.code, "message": cause.message} for cause in explanation.causes],
        "ruled_out": explanation.ruled_out,
        "untried": explanation.untried,
        "forward": handled.forward,
        "replies": list(map(reply_record, handled.replies)),
    }


def _tell(inspection: Inspection, said: list[Remark], explanation: Explanation, handled: SendHistory) -> None:
    delivery, request = inspection.delivery, inspection.arrival.request
    heading = [f"#{delivery.id}", local_time(delivery.received_at), visible(delivery.source), delivery.status]
    say("  ".join(str(part) for part in heading if part))
    for line in findings(said, explanation):
        say(line)
    if handled.standing:
        say(handled.standing)
    for reply in handled.replies:
        parts = [local_time(reply.sent_at), reply_line(reply), reply.url, reply.response.error]
        say(visible("  ".join(filter(None, parts))))
    if delivery.note:
        say(_("Note: {note}").format(note=delivery.note))
    say(f"\n{visible(request.method)} {delivery.target}")
    for name, value in request.headers:
        say(f"{visible(name)}: {visible(value)}")
    body = request.decoded_body() or request.body
    say("\n" + visible(body[:_SHOWN_BYTES], keep_lines=True))
    if len(body) > _SHOWN_BYTES:
        say(_("… {size} in all. --body writes all of it.").format(size=format_size(len(body))))
