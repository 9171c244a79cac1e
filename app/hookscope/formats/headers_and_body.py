"""Headers and a body that were pasted apart."""

import json
import re

import msgspec

from hookscope.formats.capture import TOKEN, BadFile, ParsedFile, as_copied, captured, in_utf8
from hookscope.formats.names import Format
from hookscope.formats.raw_http import REQUEST_LINE, pasted_bodies, read_headers
from hookscope.formats.text.arrival_time import dated_by_header
from hookscope.formats.webhook_site import HeaderMap, header_pairs
from hookscope.i18n import _
from hookscope.model.message import Headers, declared_length

# A table copied from a web page has a tab after each name, and browsers' tools a line break.
_TAB_AFTER_NAME = re.compile(rb"^(%s)\t" % TOKEN, re.MULTILINE)
_BREAK_AFTER_NAME = re.compile(rb"^(:?%s:)\n(?!%s:(?: |$))" % (TOKEN, TOKEN), re.MULTILINE)


def read(head: bytes, body: bytes) -> ParsedFile:
    """Reads one request from its headers and its body.

    `head` is header lines, with a request line or without, or the JSON object that a handler logged.
    """
    head, method, url = in_utf8(head).strip(), b"POST", b"/"
    if start := REQUEST_LINE.match(head):
        head, method, url = head[start.end() :], start[1], start[2]
    headers = _from_json(head) if head.startswith(b"{") else _from_lines(head)
    if not headers:
        raise BadFile(_("Paste the headers too: the signature is among them."))
    length = declared_length(headers)
    bodies = [body, *pasted_bodies(body, length)]
    capture = as_copied(captured(method, url, headers, bodies, exact=False), b"%s\n\n%s" % (head, body))
    return ParsedFile(Format.PARTS, [dated_by_header(capture)])


def _from_lines(head: bytes) -> Headers:
    lines = b"\n".join(line.rstrip() for line in head.splitlines() if line.strip())
    return read_headers(_BREAK_AFTER_NAME.sub(rb"\1", _TAB_AFTER_NAME.sub(rb"\1:", lines)))[0]


def _from_json(head: bytes) -> Headers:
    try:
        return header_pairs(msgspec.convert(json.loads(head), HeaderMap))
    except (ValueError, RecursionError):
        raise BadFile(_("The headers start like JSON, but are not an object of names and values.")) from None
