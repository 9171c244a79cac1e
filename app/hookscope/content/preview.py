"""A body made ready to read, in time and memory that do not depend on its size."""

import re
from functools import cached_property

from hookscope.content import json_tokens
from hookscope.i18n import _
from hookscope.model.message import Message
from hookscope.text import format_size, visible

PREVIEW = 64 << 10

_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
_PRINTABLE = bytes(byte if 32 <= byte < 127 else ord(".") for byte in range(256))


class BodyPreview:
    """Shows the first `limit` bytes of a body as text, as a JSON tree or as hex."""

    def __init__(self, message: Message, limit: int = PREVIEW) -> None:
        decoded = message.decoded_body()
        self.wire, self.limit = message.body, limit
        self.content = message.body if decoded is None else decoded
        self.inflated = message.compressed and decoded is not None
        self.undecodable = decoded is None
        self.partial = len(self.content) > limit
        self.is_json = json_tokens.is_json(self.content)
        self.binary = not self.is_json and bool(_BINARY.search(self.content, 0, limit))

    @cached_property
    def _preview_text(self) -> str:
        return self.content[: self.limit].decode("utf-8", "surrogateescape")

    @cached_property
    def tree(self) -> json_tokens.Node | None:
        return json_tokens.outline(self._preview_text) if self.is_json else None

    @cached_property
    def text(self) -> str:
        return visible(
            json_tokens.indented(self._preview_text) if self.is_json else self._preview_text, keep_lines=True
        )

    @cached_property
    def hex(self) -> str:
        """A hex dump of the bytes as sent, which are the ones that were signed."""
        return hex_dump(self.wire[: self.limit])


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
