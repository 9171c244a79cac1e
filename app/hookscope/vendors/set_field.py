"""Writes a value into a request's field: a header, a query parameter, or a field of its form or JSON body."""

import json
from urllib.parse import urlencode

from msgspec.structs import replace

from hookscope.content import json_tokens
from hookscope.content.json_tokens import Node
from hookscope.model.request import Request
from hookscope.vendors.payload import HEADER_FIELD, QUERY_FIELD, Pairs, is_form, parse_pairs, split_field


def with_field(request: Request, field: str, value: str, *, number: bool = False) -> Request:
    """A copy with this field set. The other tokens of a JSON body stay as sent, but not its spacing."""
    if field.startswith(HEADER_FIELD):
        return request.with_header(field.removeprefix(HEADER_FIELD).encode(), value.encode())
    if field.startswith(QUERY_FIELD):
        path, _mark, query = request.target.partition(b"?")
        return replace(
            request, target=path + b"?" + _set(parse_pairs(query), field.removeprefix(QUERY_FIELD), value)
        )
    is_json = json_tokens.is_json(request.body)
    if is_form(request) and not is_json:
        return replace(request, body=_set(parse_pairs(request.body), field, value))
    top = node = json_tokens.outline(request.body.decode("utf-8-sig", "replace") if is_json else "{}")
    for step in split_field(field):
        node = _child(node, step)
    node.token, node.children = value if number else json.dumps(value), []
    return replace(request, body=json_tokens.compact(top).encode())


def _set(pairs: Pairs, name: str, value: str) -> bytes:
    changed = [(each, value if each == name else old) for each, old in pairs]
    added = [] if any(each == name for each, _old in pairs) else [(name, value)]
    return urlencode(changed + added, errors="surrogateescape").encode()


def _child(node: Node, step: str) -> Node:
    """The member that a step leads to. It is made if need be, in a list where the step is a number."""
    if not node.nests or (node.token == "[" and not step.isdecimal()):
        node.token, node.children = "[" if step.isdecimal() else "{", []
    if node.token == "[":
        node.children += [Node(None, "null") for _missing in range(int(step) + 1 - len(node.children))]
        return node.children[int(step)]
    for child in reversed(node.children):
        if json_tokens.unquoted(child.key or "") == step:
            return child
    node.children.append(Node(json.dumps(step), "null"))
    return node.children[-1]
