"""A body made ready to read, in time and memory that do not depend on its size."""

from functools import cached_property

from hookscope.content import json_tokens
from hookscope.content.views import registry
from hookscope.content.views.base import Content
from hookscope.content.views.form_view import FormView
from hookscope.content.views.multipart_view import MultipartView
from hookscope.i18n import _
from hookscope.model.message import Message
from hookscope.text import format_size, visible

PREVIEW = 64 << 10

_LEAST_BYTES_PER_VALUE = 20
_PRINTABLE = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))


class BodyPreview:
    """Shows the first `limit` bytes of a body as a tree, as formatted text or as hex."""

    def __init__(self, message: Message, limit: int = PREVIEW) -> None:
        decoded = message.decoded_body()
        self.wire, self.limit = message.body, limit
        self.content = message.body if decoded is None else decoded
        self.inflated = message.compressed and decoded is not None
        self.undecodable = decoded is None
        self.partial = len(self.content) > limit
        self.is_json = json_tokens.is_json(self.content)
        content_type = (message.header(b"content-type") or b"").decode("latin-1")
        self._shown = _affordable(self.content, limit) if self.partial else limit
        content = Content(self.content, self._shown, content_type)
        self._view = view = registry.view_for(content)
        self.binary = view is None and content.binary
        self.has_fields = self.is_json or isinstance(view, FormView)
        """Filters and columns can read its fields."""
        self.format, self.tree, self._text, self.flaw = registry.render(content, view)
        if self.format == "JSON" and not (self.is_json or self.flaw):
            self.flaw = _("Beyond this preview, it is not valid JSON.")

    @cached_property
    def text(self) -> str:
        return visible(self._text, keep_lines=True)

    @property
    def note(self) -> str:
        """Says how much is shown, if that is not all."""
        if self.partial and isinstance(self._view, MultipartView):
            text = _("A preview of each part. The whole body is {size}.")
            return text.format(size=format_size(len(self.content)))
        return preview_note(self._shown, len(self.content)) if self.partial else ""

    @property
    def readable(self) -> str:
        """The formatted text, or hex for a binary body, followed by what is missing from it."""
        remark = " ".join(filter(None, (self.flaw, self.note)))
        return (self.hex if self.binary else self.text) + f"\n\n… {remark}" * bool(remark)

    @cached_property
    def hex(self) -> str:
        """A hex dump of the bytes as sent, which are the ones that were signed."""
        return hex_dump(self.wire[: self.limit])


def _affordable(content: bytes, limit: int) -> int:
    """Returns how many bytes to preview. Time goes by the number of values, so a dense body gets fewer."""
    most, shown = max(limit, PREVIEW) // _LEAST_BYTES_PER_VALUE, limit
    while sum(content.count(separator, 0, shown) for separator in b",<&") > most:
        shown //= 2
    return shown


def preview_note(shown: int, size: int) -> str:
    return _("A preview of the first {part} of {size}.").format(
        part=format_size(shown), size=format_size(size)
    )


def hex_dump(data: bytes, start: int = 0) -> str:
    rows = ((offset, data[offset : offset + 16]) for offset in range(0, len(data), 16))
    return "\n".join(
        f"{start + offset:08x}  {row[:8].hex(' '):23}  {row[8:].hex(' '):23}  "
        + row.translate(_PRINTABLE).decode()
        for offset, row in rows
    )
