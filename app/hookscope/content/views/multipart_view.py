"""A multipart body, part by part. Each part gets a share of the preview, so a large file hides no other."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import islice

from hookscope.content.views.base import (
    Content,
    InnerContent,
    Rendering,
    Role,
    TreeNode,
    count_text,
    header_parameter,
)
from hookscope.i18n import _
from hookscope.model.wire import wire_text
from hookscope.text import format_size

_LEAST_SHARE = 256
_MAX_HEAD = 2 << 10
_BLANK_LINE = re.compile(rb"(?:\A|\r?\n)\r?\n")
_HEADER_BREAK = re.compile(r"\r?\n(?![ \t])")


class MultipartView:
    """Fits a multipart Content-Type whose boundary is in the body."""

    def fits(self, content: Content) -> bool:
        is_multipart = content.media_type.startswith("multipart/")
        return is_multipart and bool(content.parameter("boundary")) and any(_parts(content))

    def render(self, content: Content, inner: InnerContent) -> Rendering:
        most = max(1, content.limit // _LEAST_SHARE)
        parts = list(islice(_parts(content), most + 1))
        more, parts = len(parts) > most, parts[:most]
        limit = _share([len(data) for data, _closed in parts], content.limit)
        delimiter = "--" + content.parameter("boundary")
        rows, lines = [], []
        for number, (data, _closed) in enumerate(parts, 1):
            row, text = _render_part(number, data, limit, inner)
            rows.append(row)
            lines += [delimiter, text]
        closed = parts[-1][1]
        if more:
            rows.append(TreeNode("…", _("More parts follow."), Role.STRUCTURE))
            lines.append("… " + _("More parts follow."))
        elif closed:
            lines.append(delimiter + "--")
        count = count_text(len(parts), cut=more)
        tree = TreeNode("", f"[{count}]", Role.STRUCTURE, rows, nests=True, cut=more, read=content.text)
        flaw = "" if closed or more else _("The last part has no closing boundary.")
        return Rendering("multipart", tree, "\n".join(lines), flaw)


def _parts(content: Content) -> Iterator[tuple[bytes, bool]]:
    """Yields each part, and whether the closing boundary follows it. A paste may have lost its CRs."""
    boundary = re.escape(content.parameter("boundary").encode("utf-8", "replace"))
    delimiter = rb"--%s(--)?[ \t]*+(?:\r?\n|\Z)" % boundary
    data, later = content.data, re.compile(rb"\n" + delimiter)
    found = re.match(delimiter, data) or later.search(data)
    while found and not found[1]:
        start, found = found.end(), later.search(data, found.end() - 1)
        part = data[start : found.start()].removesuffix(b"\r") if found else data[start:]
        yield part, bool(found and found[1])


def _share(sizes: list[int], limit: int) -> int:
    """Returns the bytes to show of each part. What the small parts leave goes to the large ones."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := limit // (len(sizes) - done)):
            return share
        limit -= size
    return max(sizes)


def _render_part(number: int, data: bytes, limit: int, inner: InnerContent) -> tuple[TreeNode, str]:
    blank = _BLANK_LINE.search(data, 0, _MAX_HEAD)
    head, body = (wire_text(data[: blank.start()]), data[blank.end() :]) if blank else ("", data)
    fields = [line.partition(":") for line in _HEADER_BREAK.split(head) if line]
    headers = {name.lower(): value.strip() for name, _colon, value in fields}
    content = Content(body, limit, headers.get("content-type", ""))
    shown = inner.part(content)
    name = header_parameter(headers.get("content-disposition", ""), "name")
    row = TreeNode(name or _("Part {number}").format(number=number), "", read=partial(wire_text, body))
    row.children = [TreeNode(key, value.strip(), Role.STRUCTURE) for key, _colon, value in fields]
    if shown.tree and shown.tree.children:
        shown.tree.name = shown.format
        row.token, row.role, text = format_size(len(body)), Role.STRUCTURE, shown.text + "…" * content.cut
        row.children.append(shown.tree)
    elif content.binary:
        row.token = text = _("Binary, {size}").format(size=format_size(len(body)))
        row.role, row.read = Role.STRUCTURE, None
    else:
        row.token = text = shown.text + "…" * content.cut
        row.children += inner.document(row.name, content.start, cut=content.cut)
    return row, "\n".join([*_HEADER_BREAK.split(head), "", text])
