"""Sentences about how a request arrived: what was odd about it, or why it was not HTTP at all."""

import re
from collections import Counter
from collections.abc import Iterator

from hookscope.i18n import N_, _
from hookscope.model.framing import Defect, Oddity
from hookscope.model.request import Arrival, Request
from hookscope.model.response import is_success
from hookscope.receiver.limits import Limits
from hookscope.text import format_size, shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection

_DEFECTS = {
    Defect.TLS: N_("The sender tried https, but this port speaks plain http. Use http://, or a tunnel."),
    Defect.HTTP2: N_("The sender spoke HTTP/2, but this port speaks HTTP/1.1."),
    Defect.REQUEST_LINE: N_(
        "These bytes do not start an HTTP request. If they follow one, its Content-Length may be too small."
    ),
    Defect.HEADER: N_("A header line cannot be read, or leaves the body's length in doubt."),
    Defect.LONG_LINE: N_("The request line or a header is over the limit of {line}."),
    Defect.MANY_HEADERS: N_("It has more than {headers} headers."),
    Defect.LARGE_HEAD: N_("Its headers are over the limit of {head} together."),
    Defect.LENGTH: N_("Its Content-Length is not a number of bytes."),
    Defect.TWO_LENGTHS: N_("It gives its body's length in two different ways, so its end is unknown."),
    Defect.TRANSFER_ENCODING: N_("Its Transfer-Encoding does not say where its body ends."),
    Defect.CHUNK: N_("A chunk of its body is not written as HTTP requires."),
    Defect.STALLED: N_("The rest of the request did not come in time. Its Content-Length may be too large."),
    Defect.UNFINISHED: N_("The connection was closed before the end of the request."),
}
_ODDITIES = {
    Oddity.LF_LINE_ENDS: N_("Its lines end in LF, where HTTP requires CRLF. Many servers refuse that."),
    Oddity.FOLDED_HEADER: N_(
        "A header was folded over several lines, and is shown joined. Many servers refuse that."
    ),
    Oddity.SPACE_BEFORE_COLON: N_(
        "A header had a space before its colon, and is shown without it. Many servers refuse that."
    ),
    Oddity.TRAILERS: N_("Trailer fields followed its chunked body. They were not kept."),
}
_SINGLE_HEADERS = ("Host", "Content-Type", "Content-Length", "User-Agent", "Authorization")
_UNESCAPED = re.compile(rb"[^!-~]")


def defect_text(arrival: Arrival) -> str:
    """Says why an arrival is not HTTP."""
    if arrival.defect is None:  # A case file gave the verdict, and no reason.
        return _("These bytes could not be read as an HTTP request.")
    limits = Limits()
    reason = _(_DEFECTS[arrival.defect]).format(
        line=format_size(limits.header_size), headers=limits.headers, head=format_size(limits.head_size)
    )
    return _("{reason} The body shown here is the first bytes that came.").format(reason=reason)


def arrival_remarks(inspection: Inspection) -> Iterator[str]:
    """Yields what is worth knowing of how a received request came, and of what became of its reply."""
    delivery, arrival = inspection.delivery, inspection.arrival
    if inspection.provenance or arrival.defect:
        return
    if meant := inspection.probable_source:
        text = _("It was probably meant for the source {source}, which receives POST /{source}.")
        yield text.format(source=meant)
    yield from (_(text) for oddity, text in _ODDITIES.items() if arrival.oddities & oddity)
    yield from _visible_oddities(arrival.request)
    if delivery.status is None:
        yield _("The sender has had no reply: it was kept waiting for the handler's.")
    elif is_success(delivery.status) and not delivery.answered and not delivery.ruled:
        text = _("The sender hung up before the reply, {status}, so its next try counts as a retry.")
        yield text.format(status=delivery.status)


def _visible_oddities(request: Request) -> Iterator[str]:
    """Yields the oddities that the stored request still shows."""
    counts = Counter(name.lower() for name, _value in request.headers)
    if not counts[b"host"]:
        yield _("It has no Host header. Many servers refuse that.")
    for name in _SINGLE_HEADERS:
        if counts[name.lower().encode()] > 1:
            yield _("The {header} header is repeated. Many servers refuse that.").format(header=name)
    if odd := next(filter(_UNESCAPED.search, counts), None):
        text = _("The header name “{header}” has a character that HTTP forbids. Many servers refuse that.")
        yield text.format(header=shortened(visible(odd), 60))
    if _UNESCAPED.search(request.target):
        yield _("Its URL has a space or another character that should be escaped. Many servers refuse that.")
    if b"identity" in (request.header(b"transfer-encoding") or b"").lower():
        yield _("It says Transfer-Encoding: identity, which HTTP has dropped. Many servers refuse that.")
