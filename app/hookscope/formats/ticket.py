"""Markdown for a ticket. What was captured stays text: it makes no link, image, mention or heading."""

import re
from collections.abc import Iterable, Iterator

from hookscope.formats.exhibit import Exhibit
from hookscope.language import N_, _
from hookscope.model.reply import Manner, Reply
from hookscope.text import byte_size, duration, rfc3339, shortened, visible

_SHOWN_BODY = 4 << 10
_SHOWN_HEAD = 8 << 10
_SHOWN_REPLY = 200
_SHOWN_REPLIES = 5
_MARKUP = re.compile(r"[\\`*_\[\]<>|~&@#$]|:(?=//)|(?<=www)\.", re.IGNORECASE)
_MANNERS = {
    Manner.FORWARDED: N_("Forwarded to {url}"),
    Manner.REPLAYED: N_("Replayed to {url}"),
    Manner.RESIGNED: N_("Re-signed and replayed to {url}"),
    Manner.EDITED: N_("Edited and replayed to {url}"),
}


def write(exhibits: Iterable[Exhibit]) -> Iterator[bytes]:
    for place, exhibit in enumerate(exhibits):
        yield ("\n" * bool(place) + "\n\n".join(filter(None, _blocks(exhibit))) + "\n").encode()


def _blocks(exhibit: Exhibit) -> Iterator[str]:
    delivery, request = exhibit.delivery, exhibit.arrival.request
    yield f"### {_code(shortened(delivery.title, 80))}"
    for word, sentence in exhibit.findings:
        yield f"**{_prose(word)}:** {_prose(sentence)}" if word else _prose(sentence)
    if ruled_out := exhibit.explanation.ruled_out:
        yield f"**{_('Ruled out')}:** {_prose(' '.join(ruled_out))}"
    if delivery.note:
        yield f"**{_('Note')}:** {_prose(' '.join(delivery.note.split()))}"
    facts = {
        _("Arrived"): rfc3339(delivery.received_at) if exhibit.arrival.timed else None,
        _("Source"): delivery.source,
        _("Vendor"): delivery.vendor,
        _("Event id"): delivery.event_id,
        _("Document"): delivery.document_id,
        _("Answered"): delivery.status,
    }
    lines = [f"{name}: {_code(str(value))}" for name, value in facts.items() if value]
    yield "\n".join(f"- {line}" for line in (*lines, *map(_reply, exhibit.replies[-_SHOWN_REPLIES:])))
    decoded = request.decoded_body()
    body, head = request.body if decoded is None else decoded, request.head().replace(b"\r\n", b"\n")
    head = head if len(head) <= _SHOWN_HEAD else head[:_SHOWN_HEAD] + "…\n\n".encode()
    text = visible(head + body[:_SHOWN_BODY], keep_lines=True).rstrip("\n")
    fence = _fence(text, 3)
    yield f"{fence}http\n{text}\n{fence}"
    if len(body) > _SHOWN_BODY:
        yield _("This is the first {part} of a body of {size}.").format(
            part=byte_size(_SHOWN_BODY), size=byte_size(len(body))
        )


def _reply(reply: Reply) -> str:
    outcome, sent = reply.outcome, _(_MANNERS[reply.manner]).format(url=_code(reply.url))
    if outcome.status is None:
        return f"{sent}: {_prose(outcome.error or '')}"
    said = f" {_code(visible(outcome.body[:_SHOWN_REPLY]))}" if outcome.body.strip() else ""
    return f"{sent}: {outcome.status} ({duration(outcome.seconds)}){said}"


def _prose(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", visible(text))


def _code(text: str) -> str:
    text = visible(text)
    fence, gap = _fence(text, 1), " " * ("`" in text)
    return f"{fence}{gap}{text}{gap}{fence}"


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])
