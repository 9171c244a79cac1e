"""The ways in which common libraries write one JSON value."""

import json
import math
import re
from collections.abc import Iterator
from itertools import accumulate, permutations, product
from json.encoder import encode_basestring_ascii

import msgspec

from hookscope.content import json_tokens
from hookscope.content.json_tokens import Node, respelled
from hookscope.i18n import N_
from hookscope.model.sentence import Sentence

MAX_RESERIALIZED = 1 << 20
"""Of a larger body, only the spacing is varied."""

_MAX_INDENTS = 4 << 20
_MAX_INDENT = 64
_MAX_SHUFFLED = 1 << 20
_COST_OF_A_SHUFFLE = 1 << 10
_NEWLINE_TO_SPACE = bytes.maketrans(b"\n", b" ")
_STRING = json_tokens.CLOSED_STRING.pattern
_UP_TO_A_FRACTION = re.compile(rf'((?:{_STRING}|[^"0-9-]++|-?[0-9]++(?![.eE]))*+)([0-9.eE+-]*+)')
_ALL_BUT_STRUCTURE = re.compile(rf'{_STRING}|[^"\[\]{{}},]+')
_STEPS = {"[": 1, "{": 1, ",": 0, "]": -1, "}": -1}
_ESCAPES = re.compile(r"(\\(?:u[0-9a-fA-F]{4}|.)(?:\\u[0-9a-fA-F]{4}|\\.)*+)")
_BEYOND_ASCII = re.compile(r"([^\x00-\x7f]+)")

JsonStyle = tuple[bytes, list[Sentence]]
"""The bytes, and the phrases that describe them."""


def json_variants(text: str, shuffled: bool, sparing: bool = False) -> Iterator[JsonStyle]:
    """Yields other serializations of the JSON, likeliest first.

    `shuffled` adds key orders that are neither as sent nor sorted. With `sparing`, JSON whose keys, numbers
    or escapes were changed is not indented as well, which leaves a fifth as many.
    """
    try:
        compact = msgspec.json.format(text, indent=-1)
    except (ValueError, RecursionError):
        return
    if len(compact) > MAX_RESERIALIZED:
        yield from _layouts(compact.encode(), indents=False)
        return
    depths = list(accumulate(map(_STEPS.__getitem__, _ALL_BUT_STRUCTURE.sub("", compact))))
    # Indenting adds the depth to each line, so a deeply nested body would grow a thousandfold.
    indents = max(depths, default=0) <= _MAX_INDENT and sum(depths) <= _MAX_INDENTS
    seen = set()
    for ordered, order in _usual_key_orders(compact):
        for numbered, numbers in _number_variants(ordered):
            for escaped, escapes in () if hash(numbered) in seen else _escape_variants(numbered):
                if hash(escaped) not in seen:
                    seen.add(hash(escaped))
                    indented = indents and not (sparing and (order or numbers or escapes))
                    for body, layout in _layouts(escaped.encode("utf-8", "backslashreplace"), indented):
                        yield body, layout + order + escapes + numbers
    for ordered in (
        _rare_key_orders(json_tokens.outline(compact), len(compact)) if indents and shuffled else []
    ):
        for body, layout in _layouts(ordered.encode("utf-8", "backslashreplace"), indents=False):
            yield body, [*layout, Sentence(N_("with its keys in another order"))]


def _layouts(compact: bytes, indents: bool) -> Iterator[JsonStyle]:
    yield compact, [Sentence(N_("without spaces"))]
    yield msgspec.json.format(compact, indent=0), [Sentence(N_("with a space after each comma and colon"))]
    if compact.startswith(b"[") and len(items := _items(compact)) > 1:
        for separator in (b",\r\n", b",\n"):
            batch = b"[%s]" % separator.join(items)
            yield batch, [Sentence(N_("with each event of the batch on a line of its own"))]
    if not indents:
        return
    for width in (2, 4, 1, 3):
        yield (
            msgspec.json.format(compact, indent=width),
            [Sentence(N_("indented by {count}"), count=str(width))],
        )
    tabbed, margin = msgspec.json.format(compact, indent=1), b"\n"
    while margin + b" " in tabbed:
        tabbed, margin = tabbed.replace(margin + b" ", margin + b"\t"), margin + b"\t"
    yield tabbed.translate(None, b"\t\n"), [Sentence(N_("with a space after each colon"))]
    yield tabbed.translate(_NEWLINE_TO_SPACE, b"\t"), [Sentence(N_("with spaces inside its brackets"))]
    yield tabbed, [Sentence(N_("indented with tabs"))]


def _items(array: bytes) -> list[msgspec.Raw]:
    return msgspec.json.decode(array, type=list[msgspec.Raw])


def _objects(top: Node) -> Iterator[Node]:
    stack = [top]
    while stack:
        node = stack.pop()
        stack += node.children
        if node.token == "{":
            yield node


def _usual_key_orders(compact: str) -> Iterator[tuple[str, list[Sentence]]]:
    yield compact, []
    for node in _objects(top := json_tokens.outline(compact)):
        node.children.sort(key=lambda child: json_tokens.unquoted(child.key or ""))
    yield json_tokens.compact(top), [Sentence(N_("with its keys sorted"))]


def _rare_key_orders(top: Node, size: int) -> list[str]:
    """Returns the JSON in every order of all its keys, or else of the outermost, if those orders are few."""
    limit, count = _MAX_SHUFFLED // (size + _COST_OF_A_SHUFFLE), 1
    for node in _objects(top):
        count = min(limit + 1, count * math.factorial(min(len(node.children), 10)))
    if count <= limit:
        return _key_orders(top, deep=True)
    if top.token == "{" and math.factorial(min(len(top.children), 10)) <= limit:
        return _key_orders(top, deep=False)
    return []


def _key_orders(node: Node, deep: bool) -> list[str]:
    if not node.children:
        return [json_tokens.compact(node)]
    members = []
    for child in node.children:
        texts = _key_orders(child, deep) if deep else [json_tokens.compact(child)]
        members.append([f"{child.key}:{text}" if child.key else text for text in texts])
    if node.token == "[":
        return [f"[{','.join(items)}]" for items in product(*members)]
    return [f"{{{','.join(items)}}}" for order in permutations(members) for items in product(*order)]


def _number_variants(compact: str) -> Iterator[tuple[str, list[Sentence]]]:
    yield compact, []
    pieces = _UP_TO_A_FRACTION.findall(compact)
    for point in ("", ".0"):  # JavaScript writes 5.00 as 5, and Python as 5.0.
        text = "".join(before + _shortest(fraction, point) for before, fraction in pieces)
        yield text, [Sentence(N_("with its numbers in their shortest form"))]


def _shortest(fraction: str, point: str) -> str:
    if not fraction or not math.isfinite(number := float(fraction)):
        return fraction
    written = repr(number)
    return written.removesuffix(".0") + point if written.endswith(".0") else written


def _unescaped(escapes: str) -> str:
    return json.dumps(json.loads(f'"{escapes}"'), ensure_ascii=False)[1:-1]


def _in_ascii(text: str) -> str:
    return encode_basestring_ascii(text)[1:-1]


def _in_capitals(text: str) -> str:
    return _in_ascii(text).upper().replace("U", "u")


def escaped_for_html(text: str) -> str:
    """Returns JSON with the characters escaped that Go's encoder escapes."""
    for sign in "<>&\u2028\u2029":
        text = text.replace(sign, f"\\u{ord(sign):04x}")
    return text


def _escape_variants(compact: str) -> Iterator[tuple[str, list[Sentence]]]:
    yield compact, []
    plain = respelled(_ESCAPES.split(compact), _unescaped)
    yield plain, [Sentence(N_("without needless escapes"))]
    pieces = _BEYOND_ASCII.split(plain)
    in_ascii, capitals = respelled(pieces, _in_ascii), respelled(pieces, _in_capitals)
    accents, slashes = (
        Sentence(N_("with characters beyond ASCII escaped")),
        Sentence(N_("with slashes escaped")),
    )
    yield in_ascii, [accents]
    yield capitals, [accents]
    yield plain.replace("/", "\\/"), [slashes]
    yield in_ascii.replace("/", "\\/"), [accents, slashes]
    yield escaped_for_html(plain), [Sentence(N_("with <, > and & escaped"))]
