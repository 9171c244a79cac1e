"""Chooses the view for some content, and finds the documents that its values hold."""

import base64
import re
from contextlib import suppress

from hookscope.content.views.base import Content, ContentView, Rendering, TreeNode
from hookscope.content.views.form_view import FormView
from hookscope.content.views.json_view import JsonView
from hookscope.content.views.multipart_view import MultipartView
from hookscope.content.views.xml_view import XmlView
from hookscope.i18n import _
from hookscope.text import shortened, visible

VIEWS: tuple[ContentView, ...] = (JsonView(), MultipartView(), XmlView(), FormView())
"""The first that fits is used."""

SECTION_MARK = "──"

_MAX_DEPTH = 4
"""Each level of content inside content may cost as much as the whole body."""
_MAX_DOCUMENTS = 200
_MAX_PLACE = 120
_STARTS_AS_DOCUMENT = re.compile(rb"(?:\xef\xbb\xbf)?\s*+[<{\[]|\xff\xfe<|\xfe\xff\0<")
_STARTS_AS_BASE64 = re.compile(rb"\s*+(?:data:[\w/+.;=-]{0,80},)?([A-Za-z0-9+/]{12})")
_IN_UTF8 = "text/plain; charset=utf-8"


def view_for(content: Content) -> ContentView | None:
    return next((view for view in VIEWS if view.fits(content)), None)


def render(content: Content, view: ContentView | None, depth: int = 0) -> Rendering:
    """Renders content with the documents inside it, or as plain text if there is no view."""
    if view is None:
        return Rendering("", None, content.text())
    inner = _Inner(depth + 1)
    shown = view.render(content, inner)
    return shown._replace(text="\n\n".join([shown.text, *inner.sections]))


class _Inner:
    """Renders the content inside other content, and collects the text of each document that it finds."""

    def __init__(self, depth: int) -> None:
        self._depth = depth
        self.sections: list[str] = []

    def part(self, content: Content) -> Rendering:
        return render(content, view_for(content) if self._depth <= _MAX_DEPTH else None, self._depth)

    def document(self, place: str, value: str | bytes, *, cut: bool) -> list[TreeNode]:
        if len(self.sections) >= _MAX_DOCUMENTS:
            return []
        data = value if isinstance(value, bytes) else value.encode("utf-8", "replace")
        if decoded := _from_base64(data, cut=cut):
            content = Content(decoded, len(decoded), incomplete=cut)
        elif _STARTS_AS_DOCUMENT.match(data):
            # Text that is already decoded is no longer in the charset that its XML declares.
            content = Content(data, len(data), _IN_UTF8 * (isinstance(value, str) or _is_utf8(data)), cut)
        else:
            return []
        shown = self.part(content)
        if not (shown.tree and shown.tree.children) or (shown.flaw and shown.format == "JSON"):
            return []
        name = _("{format}, from base64").format(format=shown.format) if decoded else shown.format
        shown.tree.name = name
        heading = f"{SECTION_MARK} {visible(shortened(place, _MAX_PLACE))}: {name} {SECTION_MARK}"
        self.sections.append(f"{heading}\n{shown.text}")
        return [shown.tree]


def _is_utf8(data: bytes) -> bool:
    """Says whether bytes are UTF-8, apart from a last character that may be cut."""
    return "\ufffd" not in data.decode("utf-8", "replace")[:-1]


def _from_base64(data: bytes, *, cut: bool) -> bytes | None:
    """Decodes base64 that holds a document. It may be in lines, or in a data URL."""
    start = _STARTS_AS_BASE64.match(data)
    if start and _STARTS_AS_DOCUMENT.match(base64.b64decode(start[1])):
        letters = b"".join(data[start.start(1) :].split()).rstrip(b"=")
        letters = letters[: len(letters) // 4 * 4] if cut else letters + b"=" * (-len(letters) % 4)
        with suppress(ValueError):
            return base64.b64decode(letters, b"-_", validate=True)
    return None
