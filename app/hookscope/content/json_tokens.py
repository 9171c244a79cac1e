"""JSON as its tokens were sent: `1180.00` stays `1180.00`, and a key that comes twice stays twice."""

import codecs
import re
from collections.abc import Callable, Iterator

import msgspec

# A string needs no closing quote, so that a body cut short for a preview still has an outline.
TOKEN = re.compile(r'"(?:[^"\\]++|\\.?)*+"?|[{}\[\],:]|[^ \t\r\n{}\[\],:"\ufeff]+')
CLOSED_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')

_CLOSER = {"{": "}", "[": "]"}
_MAX_INDENT = 32


class Node(msgspec.Struct):
    """One value in a JSON tree."""

    key: str | None
    """As sent, with its quotes. None in an array, and at the top."""
    token: str
    """The value as sent, or the bracket that opens it."""
    children: list["Node"] = []

    @property
    def nests(self) -> bool:
        return self.token in _CLOSER


def is_json(body: bytes) -> bool:
    try:
        msgspec.json.format(body.removeprefix(codecs.BOM_UTF8), indent=-1)
    except (ValueError, RecursionError):
        return False
    return True


def outline(text: str) -> Node:
    """The tree of a text that is JSON, or the start of JSON."""
    return partial_outline(text)[0]


def partial_outline(text: str) -> tuple[Node, list[Node]]:
    """Returns the tree of the start of JSON, and the values that the end of the text may have cut."""
    open_nodes, key, token = [Node(None, "[")], None, ""
    for token in TOKEN.findall(text):
        if token in "}]":
            open_nodes.pop()
        elif token in ",:":
            continue
        elif key is None and open_nodes[-1].token == "{":
            key = token
        else:
            node, key = Node(key, token), None
            open_nodes[-1].children.append(node)
            if node.nests:
                open_nodes.append(node)
    unfinished = open_nodes[1:]
    if key is None and token not in "{}[],:":
        is_string = token.startswith('"')
        if not CLOSED_STRING.fullmatch(token) if is_string else unfinished and text.endswith(token):
            unfinished += open_nodes[-1].children[-1:]
    return (open_nodes[0].children or [Node(None, "")])[0], unfinished


def indented(text: str) -> str:
    """A text that is JSON, or the start of JSON, with one value on each line."""
    return "".join(_spaced(TOKEN.findall(text)))


def _spaced(tokens: list[str]) -> Iterator[str]:
    depth, previous = 0, ""
    for token in tokens:
        opens, closes = previous in _CLOSER, token in "}]"
        depth += opens - closes
        if opens != closes or previous == ",":
            yield "\n" + "  " * min(depth, _MAX_INDENT)
        yield ": " if token == ":" else token
        previous = token


def compact(node: Node) -> str:
    """Writes a tree as JSON without any spacing."""
    pieces: list[str] = []
    stack: list[Node | str] = [node]
    while stack:
        item = stack.pop()
        pieces.append(item if isinstance(item, str) else item.token)
        if isinstance(item, Node) and item.nests:
            stack.append(_CLOSER[item.token])
            for place, child in reversed(list(enumerate(item.children))):
                stack += [child, ("," if place else "") + (f"{child.key}:" if child.key else "")]
    return "".join(pieces)


def respelled(pieces: list[str], spell: Callable[[str], str]) -> str:
    """Joins what a pattern with one group split a text into, with each match passed through `spell`.

    The same few escapes come again and again, so each distinct one is spelt once.
    """
    spelt, matches = pieces.copy(), pieces[1::2]
    spelt[1::2] = map({each: spell(each) for each in set(matches)}.__getitem__, matches)
    return "".join(spelt)


def unquoted(token: str) -> str:
    """What a string token means. Any other token stays as it is."""
    try:
        return msgspec.json.decode(token, type=str)
    except ValueError:
        return token
