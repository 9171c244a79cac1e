"""The `replay` command, which sends logged deliveries to a handler."""

from collections.abc import Iterable, Sequence
from typing import BinaryIO

import click
from msgspec.structs import replace

from hookscope.cli.common import (
    confirm_destination,
    delivery_id,
    json_option,
    open_workspace,
    print_json,
    say,
    typed_secret,
    yes_option,
)
from hookscope.cli.show import reply_line
from hookscope.content.editable_request import parse_header_line
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.message import MAX_BODY, without_headers
from hookscope.model.request import Request
from hookscope.text import format_size, visible
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.forwarding.on_request import forward_now, plan_forwards, planned_count, planned_urls
from hookscope.usecases.records import replay_record
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.replay.response_text import refusal_lines
from hookscope.usecases.replay.responses import SendResult, SendSummary
from hookscope.usecases.workspace import Workspace


@click.command("replay")
@click.argument("numbers", metavar="ID...", type=delivery_id, nargs=-1)
@click.option("--to", "url", metavar="URL", help="The whole URL. The captured query is added if it has none.")
@click.option("--resign", is_flag=True, help="Sign each delivery anew, as it leaves.")
@click.option("--source", metavar="NAME", help="Re-sign with this source's secret.")
@click.option("--secret-stdin", is_flag=True, help="Re-sign with a secret from standard input.")
@click.option("--body", type=click.File("rb"), metavar="FILE", help="Send this body instead.")
@click.option(
    "--header", "headers", multiple=True, metavar="'NAME: VALUE'", help="Set it; if empty, drop it."
)
@click.option("--timing", is_flag=True, help="Keep the gaps that there were between the deliveries.")
@click.option(
    "--filter", "text", metavar="FILTER", help="Send all that match, oldest first, in place of IDs."
)
@click.option("--forward", is_flag=True, help="Forward them to the source's destinations, not --to.")
@click.option("--destination", metavar="NAME", help="Forward them to just this destination.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, 3600, min_open=True),
    help="Seconds for each reply: 600 on this machine and 30 elsewhere, unless given.",
)
@yes_option
@json_option
def replay_command(
    numbers: tuple[int, ...],
    url: str | None,
    resign: bool,
    source: str | None,
    secret_stdin: bool,
    body: BinaryIO | None,
    headers: tuple[str, ...],
    timing: bool,
    text: str | None,
    forward: bool,
    destination: str | None,
    timeout: float | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Send logged deliveries to a handler, in the order given. Fails unless each gets a 2xx."""
    resign, edits = resign or secret_stdin or source is not None, bool(body or headers)
    forward = forward or destination is not None
    if bool(numbers) == (text is not None):
        raise click.UsageError("Give either the IDs of deliveries, or --filter.")
    if forward == (url is not None):
        raise click.UsageError("Give either --to URL, or --forward.")
    if forward and (resign or edits or timing):
        raise click.UsageError(
            "--forward sends deliveries as the queue does. Use --to to re-sign, edit or time them."
        )
    if edits and len(numbers) != 1:
        raise click.UsageError("--body and --header edit one delivery at a time.")
    workspace = open_workspace()
    ids: Sequence[int] = numbers or find_deliveries(workspace, Query(text or ""))
    if not ids:
        raise HookscopeError(_("No deliveries match."))
    if url is None:
        forwards = plan_forwards(workspace, ids, destination)
        for each in planned_urls(forwards):
            confirm_destination(each, yes)
        _report(forward_now(workspace, forwards, timeout=timeout), planned_count(forwards), as_json)
        return
    confirm_destination(url, yes)
    signer = Signer(source, typed=typed_secret() if secret_stdin else None) if resign else None
    edited = _edited_request(workspace, ids[0], body, headers) if edits else None
    sets_host = any(line.lower().startswith("host:") for line in headers)
    host = edited.header(b"host") if edited and sets_host else None
    plan = ReplayPlan(ids, url, signer, timing, edited, timeout, host)
    _report(replay(workspace, plan), len(ids), as_json)


def _edited_request(
    workspace: Workspace, number: int, body: BinaryIO | None, lines: Sequence[str]
) -> Request:
    request = inspect(workspace, number).arrival.request
    if body:
        request = replace(request, body=body.read(MAX_BODY + 1))
        if len(request.body) > MAX_BODY:
            raise HookscopeError(_("A body may hold at most {size}.").format(size=format_size(MAX_BODY)))
    for line in lines:
        name, value = parse_header_line(line.encode("utf-8", "surrogateescape"))
        dropped = replace(request, headers=without_headers(request.headers, [name.lower()]))
        request = request.with_header(name, value) if value else dropped
    return request


def _report(results: Iterable[SendResult], total: int, as_json: bool) -> None:
    summary = SendSummary(total)
    for sent in results:
        summary.add(sent)
        response = sent.reply.response
        if as_json:
            print_json([replay_record(sent)])
            continue
        signer = f"  ({visible(sent.signed_with)})" if sent.signed_with else ""
        say(f"#{sent.delivery.id}  {reply_line(sent.reply)}{signer}")
        for line in () if response.ok else refusal_lines(response):
            say(f"    {line}")
    if not summary.ok:
        raise HookscopeError(summary.sentence())
