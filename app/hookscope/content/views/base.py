"""What every view is given, and what it returns."""

import codecs
import email.message
import re
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property
from typing import NamedTuple, Protocol

from msgspec import Struct

from hookscope.i18n import _
from hookscope.text import format_count

_BINARY = re.compile(rb"[\x00-\x08\x0e-\x1a\x1c-\x1f]")
# A sender must not choose among all of Python's codecs: some are not charsets, and some take quadratic time.
_CHARSET = re.compile(r"iso[-_]?8859-(?:[1-9]|1[013-6])|latin-?1|(?:windows-|cp)125[0-8]", re.I | re.A)
_MAX_CONTENT_TYPE = 1000


@dataclass(frozen=True)
class Content:
    """A body, a part of one, or a document inside one of its values."""

    data: bytes
    limit: int
    """The number of bytes to show."""
    content_type: str = ""
    incomplete: bool = False
    """The data is only the start of a value, which a preview cut."""

    @property
    def cut(self) -> bool:
        return self.incomplete or len(self.data) > self.limit

    @cached_property
    def start(self) -> bytes:
        return self.data[: self.limit]

    @property
    def binary(self) -> bool:
        return bool(_BINARY.search(self.start))

    @property
    def media_type(self) -> str:
        return self.content_type.partition(";")[0].strip().lower()

    def parameter(self, name: str) -> str:
        return header_parameter(self.content_type, name)

    def text(self, charset: str = "") -> str:
        """Decodes what is shown by the Content-Type's charset, or else by the given one."""
        return decode(self.start, self.parameter("charset") or charset)


def decode(data: bytes, charset: str) -> str:
    """Decodes bytes in a one-byte charset, or else in UTF-8. A stray byte is kept for `visible` to show."""
    one_byte = _CHARSET.fullmatch(charset) and not data.startswith(codecs.BOM_UTF8)
    return data.decode(charset if one_byte else "utf-8", "surrogateescape")


def header_parameter(header: str, name: str) -> str:
    """Returns a parameter of a header such as `form-data; name="xml"`, or "" if it has none."""
    if name not in header.lower():
        return ""
    message = email.message.Message()
    message["content-type"] = header[:_MAX_CONTENT_TYPE]
    value = message.get_param(name, "")
    return value if isinstance(value, str) else value[2]


class Role(Enum):
    """What a node's token is, which decides its colour."""

    STRING = auto()
    NUMBER = auto()
    KEYWORD = auto()
    STRUCTURE = auto()


class TreeNode(Struct):
    """One row of a body's tree."""

    name: str
    token: str
    """The value as sent, or a summary of the children."""
    role: Role = Role.STRING
    children: list["TreeNode"] = []
    step: str | None = None
    """The key by which a filter gets here from the parent. None where no filter can."""
    nests: bool = False
    """It holds other values, and is no value itself."""
    cut: bool = False
    """More children may follow those that it has."""
    read: Callable[[], str] | None = None
    """Gives the value, where that is not the token. It is lazy, since a parent's holds its children's."""

    @property
    def value(self) -> str:
        return self.read() if self.read else self.token


class Rendering(NamedTuple):
    """What a view made of some content. Its texts have not yet passed through `visible`."""

    format: str
    tree: TreeNode | None
    text: str
    flaw: str = ""
    """A sentence that says how the content is broken."""


class InnerContent(Protocol):
    """Lets a view show the content that it holds in other formats."""

    def part(self, content: Content) -> Rendering:
        """Renders content that states its own type."""

    def document(self, place: str, value: str | bytes, *, cut: bool) -> list[TreeNode]:
        """Returns the tree of the JSON or XML in a value, if any. Its text will follow the view's own."""


class ContentView(Protocol):
    """Shows one format. Time and memory must grow no faster than the content's `limit`."""

    def fits(self, content: Content) -> bool: ...

    def render(self, content: Content, inner: InnerContent) -> Rendering: ...


def count_text(count: int, *, cut: bool) -> str:
    """Writes the number of a node's children. Of a node that was cut, more may follow."""
    if not cut:
        return str(count)
    return _("at least {count}").format(count=format_count(count)) if count else "…"
