"""A request as text to edit. Every byte that the user leaves alone comes back as it was."""

import re

from msgspec.structs import replace

from hookscope.content import json_tokens
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.message import Headers
from hookscope.model.request import Request
from hookscope.model.wire import wire_bytes, wire_text
from hookscope.text import visible

MAX_EDITED = 1 << 20

# Editors rewrite or hide these, and take far too long to lay out a long line.
_MAY_NEED_ESCAPE = re.compile(r"[^\t\n -~]")
_LONG_LINE = re.compile(r"(?m)^.{2001,}")
_PIECE = re.compile(r"(?:⟦[0-9a-f]+⟧|.){1,1000}")
_LINE_CONTINUATION = "⟦⟧\n"
_ESCAPE = re.compile(r"⟦((?:[0-9a-fA-F]{2})+)⟧".encode())
_HEADER = re.compile(rb"(:?[!#$%&'*+.^_`|~0-9A-Za-z-]+):([^\r\n\0]*)")


def _escaped(match: re.Match[str]) -> str:
    character = match[0]
    if character.isprintable() and character != "⟦":
        return character
    return f"⟦{wire_bytes(character).hex()}⟧"


def as_text(data: bytes) -> str:
    """Converts bytes to text that an editor keeps intact.

    What an editor could not hold is written in hex, as ⟦0d⟧. An empty ⟦⟧ joins a line to the next.
    """
    text = _MAY_NEED_ESCAPE.sub(_escaped, wire_text(data))
    return _LONG_LINE.sub(lambda line: _LINE_CONTINUATION.join(_PIECE.findall(line[0])), text)


def as_bytes(text: str) -> bytes:
    """Converts an editor's text back to bytes, undoing `as_text`."""
    joined = text.replace(_LINE_CONTINUATION, "").encode("utf-8", "replace")
    return _ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), joined)


def indented_json(text: str) -> str:
    """An editor's text with one value on each line, and every token as it was."""
    content = as_bytes(text)
    if not json_tokens.is_json(content):
        raise HookscopeError(_("The body is not valid JSON, so it cannot be indented."))
    indented = json_tokens.indented(wire_text(content))
    return as_text(wire_bytes(indented))


def parse_header_line(line: bytes) -> tuple[bytes, bytes]:
    if match := _HEADER.fullmatch(line):
        return match[1], match[2].strip(b" \t")
    # Only the name is quoted, since the value may be a token.
    start = visible(re.split(rb"[:\s]", line.strip())[0][:30])
    raise HookscopeError(_("The header that starts with “{start}” is not “Name: value”.").format(start=start))


class EditableRequest:
    """Holds a request's headers and body as text, and rebuilds the request from the edited text."""

    def __init__(self, request: Request) -> None:
        self._request = request
        decoded = request.decoded_body(MAX_EDITED)
        self._inflated = request.compressed and decoded is not None
        content = request.body if decoded is None else decoded
        self._ending = b"\r\n" if 0 < content.count(b"\r\n") == content.count(b"\n") else b"\n"
        self.headers = "\n".join(as_text(b"%s: %s" % pair) for pair in request.headers)
        self.body = as_text(content.replace(self._ending, b"\n")) if len(content) <= MAX_EDITED else None
        """None if it is too large to edit."""
        self.is_json = self.body is not None and json_tokens.is_json(content)

    def edited(self, headers: str, body: str | None) -> Request:
        request = self._request
        if headers != self.headers:
            request = replace(request, headers=_parse_headers(headers))
        if body is None or body == self.body:
            return request
        content = as_bytes(body).replace(b"\n", self._ending)
        return replace(request, body=request.encoded_body(content) if self._inflated else content)


def _parse_headers(text: str) -> Headers:
    return tuple(parse_header_line(line) for line in as_bytes(text).split(b"\n") if line.strip())
