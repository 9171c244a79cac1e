"""Writes a value into a request's field: a header, a query parameter, or a field of its form or JSON body."""

import json
from urllib.parse import urlencode

from msgspec.structs import replace

from hookscope.content import json_tokens
from hookscope.content.json_tokens import TOKEN, Node
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.message import without_headers
from hookscope.model.request import Request
from hookscope.model.wire import wire_bytes, wire_text
from hookscope.vendors.payload import (
    EVERY_MEMBER,
    HEADER_FIELD,
    OUTSIDE_ITEM,
    QUERY_FIELD,
    TOP,
    is_form,
    join_field,
    parse_pairs,
    split_field,
)


def with_field(request: Request, field: str, value: str | None, *, number: bool = False) -> Request:
    """A copy with this field set, or without it if the value is None.

    All else stays as it was sent, but that JSON loses its spacing when it gains or loses a member, and
    that a compressed body is sent plain.
    """
    if field.startswith(HEADER_FIELD):
        name = field.removeprefix(HEADER_FIELD).encode()
        if value is None:
            return replace(request, headers=without_headers(request.headers, [name.lower()]))
        return request.with_header(name, value.encode())
    if field.startswith(QUERY_FIELD):
        path, _mark, query = request.target.partition(b"?")
        return replace(request, target=path + b"?" + _in_form(query, field.removeprefix(QUERY_FIELD), value))
    if request.compressed and (plain := request.decoded_body()) is not None:
        request = replace(
            request, headers=without_headers(request.headers, [b"content-encoding"]), body=plain
        )
    is_json = json_tokens.is_json(request.body)
    if is_form(request) and not is_json:
        return replace(request, body=_in_form(request.body, field, value))
    if request.body and not is_json:
        raise HookscopeError(
            _("The body is neither JSON nor a form, so {field} cannot be set in it.").format(field=field)
        )
    token = value if number or value is None else json.dumps(value)
    text = _in_json(wire_text(request.body) or "null", field, token)
    return replace(request, body=wire_bytes(text))


def path_in_first(batch: str | None, field: str) -> str:
    """Returns the whole path of a field of the first member of a list, or the field if there is no list."""
    if batch is None or field.startswith(OUTSIDE_ITEM):
        return field.removeprefix(f"{TOP}.")
    steps = [] if batch == TOP else ["0" if step == EVERY_MEMBER else step for step in split_field(batch)]
    return f"{join_field([*steps, '0'])}.{field}"


def _in_form(form: bytes, name: str, value: str | None) -> bytes:
    items = form.split(b"&") if form else []
    places = [place for place, item in enumerate(items) if name in dict(parse_pairs(item))]
    new = [] if value is None else [urlencode({name: value}).encode()]
    if not places:
        return b"&".join(items + new)
    for place in reversed(places):
        items[place : place + 1] = new
    return b"&".join(items)


def _in_json(text: str, field: str, token: str | None) -> str:
    top = parent = node = json_tokens.outline(text)
    for step in split_field(field):
        parent, node = node, _child(node, step)
    if token is None:
        parent.children = [child for child in parent.children if child is not node]
    else:
        node.token, node.children = token, []
    changed = json_tokens.compact(top)
    tokens = TOKEN.findall(changed)
    if len(tokens) != len(TOKEN.findall(text)):
        return changed
    remaining = iter(tokens)
    return TOKEN.sub(lambda _old: next(remaining), text)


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
