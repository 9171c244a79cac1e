"""The lines that `listen` prints, and the threads that print them."""

import json
import os
import threading
from collections.abc import Iterable
from contextlib import suppress
from typing import TextIO

import click

from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Delivery
from hookscope.model.forward_report import ForwardReport
from hookscope.model.verdict import REJECTED, Verdict
from hookscope.text import format_count, format_duration, local_time, shortened, visible
from hookscope.usecases.receiver.activity import FloodSummary
from hookscope.usecases.timeline.batch_events import size_text

Activity = Delivery | ForwardReport | FloodSummary

_LONGEST_FIELD = 100


def print_in_background(lines: Iterable[str], stream: TextIO) -> threading.Thread:
    """Prints on a thread, since a script may read the first line and then leave the pipe to fill up.

    The thread has a file object of its own: Python could not exit while it was stuck holding the usual one.
    """

    def print_all() -> None:
        with (
            suppress(OSError),
            open(stream.fileno(), "w", 1, stream.encoding, "backslashreplace", closefd=False) as own,
        ):
            for line in lines:
                click.echo(line, own, color=False if os.environ.get("NO_COLOR") else None)

    thread = threading.Thread(target=print_all, name="print", daemon=True)
    thread.start()
    return thread


def text_line(activity: Activity) -> str:
    """Returns a line for a person. Its colours are left out where the output is no terminal."""
    match activity:
        case Delivery():
            moment, fields = activity.received_at, _delivery_fields(activity)
        case ForwardReport():
            moment, fields = activity.ended_at, _forward_fields(activity)
        case FloodSummary():
            moment, fields = now_ms(), _summary_fields(activity)
    return "  ".join(filter(None, [click.style(local_time(moment, dated=False), dim=True), *fields]))


def json_line(activity: Activity) -> str:
    """Returns a line for a script. Scripts rely on these keys."""
    match activity:
        case Delivery():
            record = {"type": "delivery", **activity.summary()}
        case ForwardReport():
            record = {
                "type": "forward",
                "id": activity.delivery_id,
                "destination": activity.destination,
                "url": activity.url,
                "status": activity.response.status,
                "error": activity.response.error,
                "seconds": round(activity.response.seconds, 4),
                "waiting": activity.waiting,
                "resigned": activity.resigned,
            }
        case FloodSummary():
            record = {
                "type": "summary",
                "verdicts": activity.verdicts,
                "forwards": activity.forwards,
                "forwards_not_accepted": activity.forwards_not_accepted,
            }
    return json.dumps(record)


def _delivery_fields(delivery: Delivery) -> list[str]:
    flags = ",".join(delivery.flags.codes)
    return [
        f"#{delivery.id}",
        f"<- {delivery.source}",
        str(delivery.status or "..."),
        _coloured(delivery.verdict.value, delivery.verdict),
        size_text(delivery.several_events) if delivery.several_events else "",
        _captured(delivery.title.partition("?")[0]),  # A query may hold a token, and this may be a CI log.
        _captured(delivery.document_id or ""),
        flags and click.style(flags, fg="magenta"),
    ]


def _forward_fields(report: ForwardReport) -> list[str]:
    response = report.response
    if response.ok:
        outcome = click.style(_("accepted"), fg="green")
    else:
        outcome = (
            click.style(_("waiting"), fg="yellow") if report.waiting else click.style(_("failed"), fg="red")
        )
    return [
        f"#{report.delivery_id}",
        f"-> {_captured(report.destination)}",
        str(response.status or "---"),
        outcome,
        _captured(report.url),
        visible(response.error) if response.error else format_duration(response.seconds),
        _("signed afresh") if report.resigned else "",
    ]


def _summary_fields(summary: FloodSummary) -> list[str]:
    counts = [
        _coloured(f"{format_count(count)} {name}", name) for name, count in summary.verdicts.most_common()
    ]
    if summary.forwards:
        text = _("forwards: {count}, not accepted: {refused}")
        counts.append(
            text.format(
                count=format_count(summary.forwards), refused=format_count(summary.forwards_not_accepted)
            )
        )
    return [_("Too many to list:"), *counts]


def _coloured(text: str, verdict: Verdict) -> str:
    return click.style(
        text, fg="green" if verdict is Verdict.VERIFIED else "red" if verdict in REJECTED else "yellow"
    )


def _captured(text: str) -> str:
    return shortened(visible(text), _LONGEST_FIELD)
