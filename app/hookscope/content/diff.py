"""How two requests differ, in time and memory that grow no faster than they do."""

import difflib
import json
import re
from codecs import BOM_UTF8
from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping
from decimal import Decimal, InvalidOperation
from enum import StrEnum
from itertools import zip_longest
from typing import AnyStr, NamedTuple, TypeVar

from hookscope.content import json_tokens
from hookscope.content.json_diff import SMALL, differing_parts
from hookscope.content.json_tokens import Node
from hookscope.model.request import Request
from hookscope.model.wire import wire_text
from hookscope.text import shortened, visible

T = TypeVar("T")

_MAX_VALUE = 300
_LEAD = 40
_MAX_OUTLINED = 2 << 20
_MAX_ALIGNED_LINES = 300
_PLAIN_KEY = re.compile(r'"([\w$@-]+)"')


class Change(StrEnum):
    """How the two sides of a row differ."""

    SAME = "same"
    CHANGED = "changed"
    RESPELLED = "respelled"
    """The same value, written another way."""
    REORDERED = "reordered"
    ONLY_LEFT = "only_left"
    ONLY_RIGHT = "only_right"


class DiffRow(NamedTuple):
    """One header, field or line, on both sides."""

    change: Change
    name: str
    left: str | None
    right: str | None


def first_difference(left: AnyStr, right: AnyStr) -> int | None:
    """The offset of the first byte or character that differs, or that only one side has."""
    if left == right:
        return None
    start = 0
    for size in (1 << 16, 1 << 8, 1):
        while left[start : start + size] == right[start : start + size]:
            start += size
    return start


def _row(name: str, left: str | None, right: str | None, change: Change | None = None) -> DiffRow:
    if left is None or right is None:
        change = Change.ONLY_RIGHT if left is None else Change.ONLY_LEFT
    return DiffRow(change or (Change.SAME if left == right else Change.CHANGED), name, left, right)


def for_display(row: DiffRow, signs: Mapping[int, int]) -> DiffRow:
    """Returns the row with its values shortened and safe to show.

    Long values are cut to where they differ, or both would look alike. `signs` stand for blanks.
    """
    change, name, left, right = row
    if left and right and (common := first_difference(left, right) or 0) > 2 * _LEAD:
        left, right = ("…" + side[common - _LEAD :] for side in (left, right))
    left, right = (side and visible(shortened(side, _MAX_VALUE).translate(signs)) for side in (left, right))
    return DiffRow(change, visible(name), left, right)


def _pair_by_name(
    left: Iterable[tuple[Hashable, T]], right: Iterable[tuple[Hashable, T]]
) -> list[tuple[T | None, T | None]]:
    """Pairs the items of both sides by name. Of a name that comes twice, the first goes with the first."""
    partners: dict[Hashable, list[T | None]] = {}
    for side, named in enumerate((left, right)):
        seen: Counter[Hashable] = Counter()
        for name, thing in named:
            seen[name] += 1
            partners.setdefault((name, seen[name]), [None, None])[side] = thing
    return [(one, other) for one, other in partners.values()]


def diff_heads(left: Request, right: Request, first_line: str) -> Iterator[DiffRow]:
    """Compares the request lines and headers. `first_line` labels the row for the method and target."""
    yield _row(
        first_line, f"{left.method} {wire_text(left.target)}", f"{right.method} {wire_text(right.target)}"
    )
    named = ([(header[0].lower(), header) for header in each.headers] for each in (left, right))
    for one, other in _pair_by_name(*named):
        names = " / ".join(dict.fromkeys(wire_text(header[0]) for header in (one, other) if header))
        values = wire_text(one[1]) if one else None, wire_text(other[1]) if other else None
        yield _row(names, *values, Change.RESPELLED if one != other and values[0] == values[1] else None)


def diff_lines(left: list[bytes], right: list[bytes]) -> Iterator[DiffRow]:
    """Compares two texts line by line.

    Aligning takes cubic time at worst, so long texts are paired by line number.
    """
    blocks = [(0, len(left), 0, len(right))]
    if max(len(left), len(right)) <= _MAX_ALIGNED_LINES:
        blocks = [block[1:] for block in difflib.SequenceMatcher(None, left, right).get_opcodes()]
    for left_start, left_end, right_start, right_end in blocks:
        for one, other in zip_longest(range(left_start, left_end), range(right_start, right_end)):
            yield _row(
                str((other if one is None else one) + 1),
                None if one is None else wire_text(left[one]),
                None if other is None else wire_text(right[other]),
            )


def diff_json(left: bytes, right: bytes) -> Iterator[DiffRow]:
    """Compares two JSON texts value by value, with tokens as sent.

    Of large texts, it yields only the parts that differ.
    """
    if max(len(left), len(right)) <= SMALL:
        yield from _diff_trees("", left, right)
        return
    budget = _MAX_OUTLINED
    for steps, one, other in differing_parts(*(each.removeprefix(BOM_UTF8) for each in (left, right))):
        path = ""
        for step in steps:
            path = f"{path}[{step}]" if isinstance(step, int) else _member_path(path, json.dumps(step))
        if one and other and max(len(one), len(other)) <= min(SMALL, budget):
            budget -= len(one) + len(other)
            yield from _diff_trees(path, one, other)
        else:
            yield _row(path or "$", wire_text(one) if one else None, wire_text(other) if other else None)


def _diff_trees(top: str, left: bytes, right: bytes) -> Iterator[DiffRow]:
    roots = top, json_tokens.outline(wire_text(left)), json_tokens.outline(wire_text(right))
    stack: list[Iterator[tuple[str, Node | None, Node | None]]] = [iter([roots])]
    while stack:
        if (item := next(stack[-1], None)) is None:
            stack.pop()
            continue
        path, one, other = item
        if one and other and one.nests and one.token == other.token and (one.children or other.children):
            if one.token == "{":
                yield from _reordering(path or "$", one, other)
            stack.append(_children(path, one, other))
        else:
            respelled = one and other and one.token != other.token and _json_value(one) == _json_value(other)
            yield _row(
                path or "$", _compact_text(one), _compact_text(other), Change.RESPELLED if respelled else None
            )


def _compact_text(node: Node | None) -> str | None:
    return None if node is None else json_tokens.compact(node)


def _key(node: Node) -> str:
    key = node.key or '""'
    return json_tokens.unquoted(key) if "\\" in key else key[1:-1]


def _children(path: str, left: Node, right: Node) -> Iterator[tuple[str, Node | None, Node | None]]:
    path = path if len(path) <= _MAX_VALUE else "…" + path[-_MAX_VALUE:]
    if left.token == "[":
        for place, (one, other) in enumerate(zip_longest(left.children, right.children)):
            yield f"{path}[{place}]", one, other
        return
    for one, other in _pair_by_name(
        *([(_key(child), child) for child in each.children] for each in (left, right))
    ):
        yield _member_path(path, next(each.key or "" for each in (one, other) if each)), one, other


def _member_path(path: str, quoted_key: str) -> str:
    key = shortened(quoted_key, _MAX_VALUE)
    plain = _PLAIN_KEY.fullmatch(key)
    return f"{path}{'.' * bool(path)}{plain[1]}" if plain else f"{path}[{key}]"


def _reordering(path: str, left: Node, right: Node) -> Iterator[DiffRow]:
    ours, theirs = (dict.fromkeys(map(_key, each.children)) for each in (left, right))
    one, other = [key for key in ours if key in theirs], [key for key in theirs if key in ours]
    if one != other:
        yield _row(path, ", ".join(one), ", ".join(other), Change.REORDERED)


def _json_value(node: Node) -> object:
    if node.token.startswith('"'):
        return str, json_tokens.unquoted(node.token)
    try:
        return Decimal(node.token)
    except InvalidOperation:
        return node.token
