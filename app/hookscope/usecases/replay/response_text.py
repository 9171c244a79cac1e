"""A handler's response as text, for the window and the terminal."""

from http import HTTPStatus

from hookscope.content.preview import BodyPreview
from hookscope.i18n import _
from hookscope.model.response import Response
from hookscope.text import shortened, visible

_MAX_LINES = 12
_MAX_LINE = 300


def status_line(response: Response) -> str:
    if response.status is None:
        return _("No reply")
    try:
        return f"{response.status} {HTTPStatus(response.status).phrase}"
    except ValueError:
        return str(response.status)


def refusal_lines(response: Response) -> list[str]:
    """Returns where a redirect leads, and the start of the body, formatted as its type asks."""
    location = response.header(b"location")
    lines = [f"Location: {visible(location)}"] if location else []
    if response.body:
        preview = BodyPreview(response)
        lines += [] if preview.binary else [line for line in preview.text.splitlines() if line.strip()]
    return [shortened(line, _MAX_LINE) for line in lines[:_MAX_LINES]] + ["…"] * (len(lines) > _MAX_LINES)


def response_text(response: Response) -> str:
    """Formats a response's status, headers and the start of its body for display."""
    if response.error:
        return visible(response.error)
    headers = [visible(b"%s: %s" % pair) for pair in response.headers]
    lines = [status_line(response), *headers, "", BodyPreview(response).readable]
    return "\n".join(lines).rstrip("\n")
