"""JSON, with every token as it was sent."""

import codecs
import json
import re
from contextlib import suppress
from functools import partial

import msgspec

from hookscope.content import json_tokens
from hookscope.content.json_tokens import Node
from hookscope.content.views.base import Content, InnerContent, Rendering, Role, TreeNode, count_text
from hookscope.i18n import _
from hookscope.model.wire import wire_text

_OPENS = re.compile(rb"\s*[\[{]")
# The whole characters and escapes at the start of a string. Half of a surrogate pair is not whole.
_STRING_START = re.compile(
    r'"(?:[^"\\]++|\\[^u]|\\u[dD][89abAB]\w\w\\u\w{4}|\\u(?![dD][89abAB])\w{4})*+', re.ASCII
)
_MAX_PLACE = 200


class JsonView:
    """Fits JSON and the start of JSON, whatever the Content-Type says."""

    def fits(self, content: Content) -> bool:
        start = content.start.removeprefix(codecs.BOM_UTF8)
        try:
            msgspec.json.format(start, indent=-1)
        except RecursionError:
            return False
        except ValueError as error:
            if "truncated" in str(error) and _OPENS.match(start):
                return True
            return content.cut and json_tokens.is_json(content.data)  # The cut may be in a number.
        return not content.cut or json_tokens.is_json(content.data)

    def render(self, content: Content, inner: InnerContent) -> Rendering:
        text = wire_text(content.start)
        top, unfinished = json_tokens.partial_outline(text)
        flaw = _("The {format} stops before its end.").format(format="JSON")
        tree = _tree(top, {id(node) for node in unfinished}, inner)
        return Rendering(
            "JSON", tree, json_tokens.indented(text), flaw * bool(unfinished and not content.cut)
        )


def role_of(token: str) -> Role:
    if token.startswith('"'):
        return Role.STRING
    if token in ("true", "false", "null"):
        return Role.KEYWORD
    return Role.STRUCTURE if token in "{}[],:" else Role.NUMBER


def _tree(top: Node, unfinished: set[int], inner: InnerContent) -> TreeNode:
    root = TreeNode("", "")
    waiting = [(top, root, "")]
    while waiting:
        node, row, place = waiting.pop()
        row.cut = cut = id(node) in unfinished
        row.role = role_of(node.token)
        if node.nests:
            count = count_text(len(node.children), cut=cut) if node.children or cut else ""
            row.token = f"[{count}]" if node.token == "[" else f"{{{count}}}"
            row.nests, row.read, row.children = True, partial(json_tokens.compact, node), _members(node)
            prefix = f"{place[-_MAX_PLACE:]}." if place else ""
            pairs = zip(reversed(node.children), reversed(row.children), strict=True)
            waiting += [(child, member, prefix + member.name) for child, member in pairs]
            continue
        row.token = node.token
        if cut:
            row.token, row.step = node.token + "…", None
        if row.role is Role.STRING:
            row.read = partial(_string_value, node.token)
            row.children = inner.document(place or "$", row.value, cut=cut)
    return root


def _members(node: Node) -> list[TreeNode]:
    if node.token == "[":
        return [TreeNode(index, "", step=index) for index in map(str, range(len(node.children)))]
    rows = [TreeNode((child.key or "")[1:-1], "") for child in node.children]
    # A filter sees only the last of a key that comes twice, and cannot name an empty key.
    for key, row in {_key(row.name): row for row in rows}.items():
        row.step = key or None
    return rows


def _key(name: str) -> str:
    return _string_value(f'"{name}"') if "\\" in name else name


def _string_value(token: str) -> str:
    """Returns what a string means, as far as it goes."""
    if not json_tokens.CLOSED_STRING.fullmatch(token) and (start := _STRING_START.match(token)):
        token = start[0] + '"'
    if "\\" in token:
        with suppress(ValueError):
            return str(json.loads(token, strict=False))
    return token[1:-1]
