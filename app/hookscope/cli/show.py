import base64
import sys

import click

from hookscope.cli.common import delivery_id, json_option, open_workspace, print_json, say
from hookscope.language import _
from hookscope.text import byte_size, local_time, visible
from hookscope.usecases.inspecting import Inspection, inspect
from hookscope.usecases.remarks import name_of, remarks

_SHOWN_BYTES = 64 << 10


@click.command("show")
@click.argument("number", metavar="ID", type=delivery_id)
@json_option
@click.option(
    "--body", "only_body", is_flag=True, help="Write just the body's exact bytes, to a file or pipe."
)
def show_command(number: int, as_json: bool, only_body: bool) -> None:
    """Show one delivery, and why it got its verdict."""
    inspection = inspect(open_workspace(), number)
    if only_body:
        if sys.stdout.isatty():
            raise click.UsageError("--body writes raw bytes. Redirect it to a file or pipe.")
        click.echo(inspection.arrival.request.body, nl=False)
    elif as_json:
        print_json([_record(inspection)])
    else:
        _tell(inspection)


def _record(inspection: Inspection) -> dict[str, object]:
    request = inspection.arrival.request
    return {
        **inspection.delivery.summary(),
        "headers": [[part.decode("utf-8", "surrogateescape") for part in pair] for pair in request.headers],
        "body_base64": base64.b64encode(request.body).decode(),
        "remarks": [remark.text for remark in remarks(inspection)],
    }


def _tell(inspection: Inspection) -> None:
    delivery, request = inspection.delivery, inspection.arrival.request
    heading = [f"#{delivery.id}", local_time(delivery.received_at), visible(delivery.source), delivery.status]
    say("  ".join(str(part) for part in heading if part))
    for remark in remarks(inspection):
        say(f"{name_of(remark.about)}: {remark.text}" if remark.about else remark.text)
    if delivery.note:
        say(_("Note: {note}").format(note=delivery.note))
    say(f"\n{visible(request.method)} {delivery.target}")
    for name, value in request.headers:
        say(f"{visible(name)}: {visible(value)}")
    body = request.decoded_body() or request.body
    say("\n" + visible(body[:_SHOWN_BYTES], keep_lines=True))
    if len(body) > _SHOWN_BYTES:
        say(_("… {size} in all. --body writes all of it.").format(size=byte_size(len(body))))
