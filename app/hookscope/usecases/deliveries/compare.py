"""Two deliveries side by side: their heads, their bodies' structure, and the first byte that differs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec import Struct

from hookscope.content import diff, json_tokens
from hookscope.content.diff import Change, DiffRow
from hookscope.i18n import N_, _, ngettext
from hookscope.model.delivery import Delivery
from hookscope.model.progress import Progress, no_progress
from hookscope.model.request import Request
from hookscope.text import format_count, format_size, visible
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.workspace import Workspace

_MAX_ROWS = 500
_MAX_COMPARED = 100_000
_MAX_PIECES = 1_000_000
"""The limit on a body's lines or JSON values. Each takes about 100 bytes of memory, however short."""
_CONTEXT = 32
_BLANKS = str.maketrans(" \n\r\t", "·↵←→")  # At a small size the control pictures all look alike.
_BYTE_NAMES = {0x09: N_("tab"), 0x0A: N_("line feed"), 0x0D: N_("carriage return"), 0x20: N_("space")}
_CHANGE_LABELS = {
    Change.SAME: N_("Same"),
    Change.CHANGED: N_("Changed"),
    Change.RESPELLED: N_("Respelled"),
    Change.REORDERED: N_("Key order"),
    Change.ONLY_LEFT: N_("Removed"),
    Change.ONLY_RIGHT: N_("Added"),
}


class DiffSection(Struct, frozen=True):
    """The differences between two requests' heads, or between their bodies."""

    pairs: list[DiffRow] = []
    """The rows to show: at most `_MAX_ROWS` that differ, and as many that are the same."""
    counts: dict[Change, int] = {}
    whole: bool = True
    """False if there was more than could be compared."""

    @property
    def differing(self) -> int:
        return sum(self.counts.values()) - self.counts.get(Change.SAME, 0)

    @property
    def left_out(self) -> str | None:
        """A sentence that says how many differences are not listed, or None if all are."""
        if self.differing <= _MAX_ROWS:
            return None
        text = _("These are the first {shown} of {count} differences.")
        return text.format(shown=_MAX_ROWS, count=format_count(self.differing) + "+" * (not self.whole))


class Excerpt(Struct, frozen=True):
    """One side around the first differing byte, with invisible characters shown."""

    before: str
    at: str
    """Empty where this side has ended."""
    after: str
    byte: int | None

    @property
    def byte_name(self) -> str:
        if self.byte is None:
            return _("end of the body")
        return f"0x{self.byte:02x}" + (f", {_(_BYTE_NAMES[self.byte])}" if self.byte in _BYTE_NAMES else "")


class FirstDifference(Struct, frozen=True):
    offset: int
    line: int
    column: int
    left: Excerpt
    right: Excerpt

    @property
    def sentence(self) -> str:
        text = _("The first difference is at byte offset {offset} (line {line}, column {column}).")
        return text.format(
            offset=format_count(self.offset), line=format_count(self.line), column=format_count(self.column)
        )


class Comparison(Struct, frozen=True):
    left: Delivery
    right: Delivery
    summary: str
    head: DiffSection
    body: DiffSection
    as_json: bool
    """The body's pairs are fields, not lines."""
    first_difference: FirstDifference | None
    """The first byte at which the two raw bodies differ."""


def change_label(change: Change) -> str:
    return _(_CHANGE_LABELS[change])


def compare(
    workspace: Workspace, left_id: int, right_id: int, progress: Progress = no_progress
) -> Comparison:
    """Compares the heads and bodies of two logged deliveries."""
    left, right = inspect(workspace, left_id), inspect(workspace, right_id)
    one, other = left.arrival.request, right.arrival.request
    head = _section(diff.diff_heads(one, other, _("Request line")), progress)
    summary, body, as_json = _compare_bodies(one, other, progress)
    if left.arrival.cut or right.arrival.cut:
        summary += " " + _("Of a delivery that was too large, only the start was kept.")
    return Comparison(
        left.delivery, right.delivery, summary, head, body, as_json, _first_difference(one.body, other.body)
    )


def _compare_bodies(left: Request, right: Request, progress: Progress) -> tuple[str, DiffSection, bool]:
    """Returns a summary, the differences, and whether the bodies were compared as JSON."""
    one, other = sides = [each.decoded_body() or each.body for each in (left, right)]
    as_json, body = all(map(json_tokens.is_json, sides)), None
    if max(each.count(b"," if as_json else b"\n") for each in sides) <= _MAX_PIECES:
        if as_json:
            body = _section(diff.diff_json(one, other), progress)
        else:
            lines = diff.diff_lines(one.splitlines(True), other.splitlines(True))
            body = _section(lines, progress, _BLANKS)
    if left.body == right.body:
        summary = _("The bodies are identical, byte for byte.")
    elif one == other:
        summary = _("The bodies are the same once they are decompressed.")
    elif body is None or not body.whole:
        summary = _("The bodies differ, and at {size} are too large to compare in full.")
        summary = summary.format(size=format_size(max(map(len, sides))))
    else:
        summary = _summary(body, as_json)
    return summary, body or DiffSection(), as_json


def _summary(body: DiffSection, as_json: bool) -> str:
    count = sum(body.counts.get(each, 0) for each in (Change.CHANGED, Change.ONLY_LEFT, Change.ONLY_RIGHT))
    if not as_json:
        text = ngettext("The bodies differ in {count} line.", "The bodies differ in {count} lines.", count)
    elif count:
        text = ngettext("The bodies differ in {count} field.", "The bodies differ in {count} fields.", count)
    else:
        text = _("The bodies are the same JSON, written in two ways. A signature fits only one of them.")
    return text.format(count=format_count(count))


def _section(
    pairs: Iterator[DiffRow], progress: Progress, symbols: Mapping[int, int] | None = None
) -> DiffSection:
    kept: list[DiffRow] = []
    counts: Counter[Change] = Counter()
    rows_left = {True: _MAX_ROWS, False: _MAX_ROWS}
    for pair in islice(pairs, _MAX_COMPARED):
        progress(0, 0)
        counts[pair.change] += 1
        if rows_left[same := pair.change is Change.SAME]:
            rows_left[same] -= 1
            kept.append(diff.for_display(pair, symbols or {}))
    return DiffSection(kept, dict(counts), whole=next(pairs, None) is None)


def _first_difference(left: bytes, right: bytes) -> FirstDifference | None:
    if (offset := diff.first_difference(left, right)) is None:
        return None
    line, column = left.count(b"\n", 0, offset) + 1, offset - left.rfind(b"\n", 0, offset)
    start = min(_start_of_character(side, offset) for side in (left, right))
    return FirstDifference(
        offset, line, column, _excerpt(left, start, offset), _excerpt(right, start, offset)
    )


def _start_of_character(body: bytes, offset: int) -> int:
    """Returns the offset at which the UTF-8 character that covers `offset` starts."""
    for start in range(max(0, offset - 3), offset):
        character = body[start : start + 4].decode("utf-8", "surrogateescape")[0]
        if start + len(character.encode("utf-8", "surrogateescape")) > offset:
            return start
    return offset


def _excerpt(body: bytes, start: int, offset: int) -> Excerpt:
    before = body[max(0, start - 4 * _CONTEXT) : start].decode("utf-8", "surrogateescape")
    rest = body[start : start + 5 * _CONTEXT].decode("utf-8", "surrogateescape")
    return Excerpt(
        "…" * (len(before) > _CONTEXT) + _show_whitespace(before[-_CONTEXT:]),
        _show_whitespace(rest[:1]),
        _show_whitespace(rest[1 : _CONTEXT + 1]) + "…" * (len(rest) > _CONTEXT + 1),
        body[offset] if offset < len(body) else None,
    )


def _show_whitespace(text: str) -> str:
    """Replaces spaces, other blanks and unprintable characters with visible symbols."""
    shown = visible(text.translate(_BLANKS))
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in shown)
