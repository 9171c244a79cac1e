"""Markdown for a ticket. What was captured stays text: it makes no link, image, mention or heading."""

import re
from collections.abc import Iterable, Iterator

from hookscope.formats.export_item import ExportItem
from hookscope.i18n import N_, _
from hookscope.model.send_attempt import SendAttempt, SendMode
from hookscope.text import format_duration, format_size, rfc3339, shortened, visible

_SHOWN_BODY = 4 << 10
_SHOWN_HEAD = 8 << 10
_SHOWN_REPLY = 200
_SHOWN_REPLIES = 5
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&@#$]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_SEND_MODES = {
    SendMode.FORWARDED: N_("Forwarded to {url}"),
    SendMode.REPLAYED: N_("Replayed to {url}"),
    SendMode.RESIGNED: N_("Re-signed and replayed to {url}"),
    SendMode.EDITED: N_("Edited and replayed to {url}"),
    SendMode.VARIANT: N_("Wrongly signed, to diagnose {url}"),
}


def write(items: Iterable[ExportItem]) -> Iterator[bytes]:
    for place, item in enumerate(items):
        yield ("\n" * bool(place) + "\n\n".join(filter(None, _blocks(item))) + "\n").encode()


def _blocks(item: ExportItem) -> Iterator[str]:
    delivery, request = item.delivery, item.arrival.request
    yield f"### {_code(shortened(delivery.title, 80))}"
    for word, sentence in item.findings:
        yield f"**{_prose(word)}:** {_prose(sentence)}" if word else _prose(sentence)
    if ruled_out := item.explanation.ruled_out:
        heading = _("Ruled out")
        yield f"**{heading}:** {_prose(' '.join(ruled_out))}"
    if delivery.note:
        heading = _("Note")
        yield f"**{heading}:** {_prose(' '.join(delivery.note.split()))}"
    facts = {
        _("Arrived"): rfc3339(delivery.received_at) if item.arrival.timed else None,
        _("Source"): delivery.source,
        _("Vendor"): delivery.vendor,
        _("Event id"): delivery.event_id,
        _("Document"): delivery.document_id,
        _("Answered"): delivery.status,
    }
    lines = [f"{name}: {_code(str(value))}" for name, value in facts.items() if value]
    yield "\n".join(f"- {line}" for line in (*lines, *map(_reply, item.replies[-_SHOWN_REPLIES:])))
    decoded = request.decoded_body()
    body, head = request.body if decoded is None else decoded, request.head().replace(b"\r\n", b"\n")
    head = head if len(head) <= _SHOWN_HEAD else head[:_SHOWN_HEAD] + "…\n\n".encode()
    text = visible(head + body[:_SHOWN_BODY], keep_lines=True).rstrip("\n")
    fence = _fence(text, 3)
    yield f"{fence}http\n{text}\n{fence}"
    if len(body) > _SHOWN_BODY:
        yield _("This is the first {part} of a body of {size}.").format(
            part=format_size(_SHOWN_BODY), size=format_size(len(body))
        )


def _reply(reply: SendAttempt) -> str:
    response, sent = reply.response, _(_SEND_MODES[reply.mode]).format(url=_code(reply.url))
    if response.status is None:
        return f"{sent}: {_prose(response.error or '')}"
    excerpt = f" {_code(visible(response.body[:_SHOWN_REPLY]))}" if response.body.strip() else ""
    return f"{sent}: {response.status} ({format_duration(response.seconds)}){excerpt}"


def _prose(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def _code(text: str) -> str:
    text = visible(text)
    fence, gap = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}"


def _fence(text: str, minimum: int) -> str:
    return "`" * max([minimum, *(len(run) + 1 for run in re.findall("`+", text))])
