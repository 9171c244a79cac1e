"""Two deliveries side by side: their heads, their bodies' structure, and the first byte that differs."""

from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import islice

from msgspec import Struct

from hookscope.language import N_, _, ngettext
from hookscope.model import differences, json_text
from hookscope.model.delivery import Delivery
from hookscope.model.differences import Change, Pair
from hookscope.model.progress import Progress, unwatched
from hookscope.model.request import Request
from hookscope.text import byte_size, counted, visible
from hookscope.usecases.inspecting import inspect
from hookscope.usecases.workspace import Workspace

_MOST_ROWS = 500
_MOST_COMPARED = 100_000
_MOST_PIECES = 1_000_000
"""Lines or JSON values. Each takes about a hundred bytes of memory, however short it is."""
_CONTEXT = 32
_BLANKS = str.maketrans(" \n\r\t", "·↵←→")  # At a small size the control pictures all look alike.
_BYTE_NAMES = {0x09: N_("tab"), 0x0A: N_("line feed"), 0x0D: N_("carriage return"), 0x20: N_("space")}
_NAMES = {
    Change.SAME: N_("Same"),
    Change.CHANGED: N_("Changed"),
    Change.RESPELLED: N_("Respelled"),
    Change.REORDERED: N_("Key order"),
    Change.ONLY_LEFT: N_("Removed"),
    Change.ONLY_RIGHT: N_("Added"),
}


class Section(Struct, frozen=True):
    pairs: list[Pair] = []
    """The first few hundred that differ, among the first few hundred that do not."""
    counts: dict[Change, int] = {}
    whole: bool = True
    """False if there was more than could be compared."""

    @property
    def differing(self) -> int:
        return sum(self.counts.values()) - self.counts.get(Change.SAME, 0)

    @property
    def left_out(self) -> str | None:
        if self.differing <= _MOST_ROWS:
            return None
        text = _("These are the first {shown} of {count} differences.")
        return text.format(shown=_MOST_ROWS, count=counted(self.differing) + "+" * (not self.whole))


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


class Divergence(Struct, frozen=True):
    offset: int
    line: int
    column: int
    left: Excerpt
    right: Excerpt

    @property
    def sentence(self) -> str:
        text = _("The first difference is at byte offset {offset} (line {line}, column {column}).")
        return text.format(offset=counted(self.offset), line=counted(self.line), column=counted(self.column))


class Comparison(Struct, frozen=True):
    left: Delivery
    right: Delivery
    summary: str
    head: Section
    body: Section
    as_json: bool
    """The body's pairs are fields, not lines."""
    divergence: Divergence | None
    """Of the bodies as they were sent."""


def name_of_change(change: Change) -> str:
    return _(_NAMES[change])


def compare(workspace: Workspace, left_id: int, right_id: int, progress: Progress = unwatched) -> Comparison:
    left, right = inspect(workspace, left_id), inspect(workspace, right_id)
    one, other = left.arrival.request, right.arrival.request
    head = _section(differences.head_pairs(one, other, _("Request line")), progress)
    summary, body, as_json = _bodies(one, other, progress)
    if left.arrival.cut or right.arrival.cut:
        summary += " " + _("Of a delivery that was too large, only the start was kept.")
    return Comparison(
        left.delivery, right.delivery, summary, head, body, as_json, _divergence(one.body, other.body)
    )


def _bodies(left: Request, right: Request, progress: Progress) -> tuple[str, Section, bool]:
    one, other = sides = [each.decoded_body() or each.body for each in (left, right)]
    as_json, body = all(map(json_text.is_json, sides)), None
    if max(each.count(b"," if as_json else b"\n") for each in sides) <= _MOST_PIECES:
        if as_json:
            body = _section(differences.json_pairs(one, other), progress)
        else:
            lines = differences.line_pairs(one.splitlines(True), other.splitlines(True))
            body = _section(lines, progress, _BLANKS)
    if left.body == right.body:
        summary = _("The bodies are identical, byte for byte.")
    elif one == other:
        summary = _("The bodies are the same once they are decompressed.")
    elif body is None or not body.whole:
        summary = _("The bodies differ, and at {size} are too large to compare in full.")
        summary = summary.format(size=byte_size(max(map(len, sides))))
    else:
        summary = _summary(body, as_json)
    return summary, body or Section(), as_json


def _summary(body: Section, as_json: bool) -> str:
    count = sum(body.counts.get(each, 0) for each in (Change.CHANGED, Change.ONLY_LEFT, Change.ONLY_RIGHT))
    if not as_json:
        text = ngettext("The bodies differ in {count} line.", "The bodies differ in {count} lines.", count)
    elif count:
        text = ngettext("The bodies differ in {count} field.", "The bodies differ in {count} fields.", count)
    else:
        text = _("The bodies are the same JSON, written in two ways. A signature fits only one of them.")
    return text.format(count=counted(count))


def _section(pairs: Iterator[Pair], progress: Progress, signs: Mapping[int, int] | None = None) -> Section:
    kept: list[Pair] = []
    counts: Counter[Change] = Counter()
    room = {True: _MOST_ROWS, False: _MOST_ROWS}
    for pair in islice(pairs, _MOST_COMPARED):
        progress(0, 0)
        counts[pair.change] += 1
        if room[same := pair.change is Change.SAME]:
            room[same] -= 1
            kept.append(differences.fit_to_show(pair, signs or {}))
    return Section(kept, dict(counts), whole=next(pairs, None) is None)


def _divergence(left: bytes, right: bytes) -> Divergence | None:
    if (offset := differences.first_difference(left, right)) is None:
        return None
    line, column = left.count(b"\n", 0, offset) + 1, offset - left.rfind(b"\n", 0, offset)
    start = min(_start_of_character(side, offset) for side in (left, right))
    return Divergence(offset, line, column, _excerpt(left, start, offset), _excerpt(right, start, offset))


def _start_of_character(body: bytes, offset: int) -> int:
    """Back to the first byte of a UTF-8 sequence, if the offset lies inside one."""
    for start in range(max(0, offset - 3), offset):
        character = body[start : start + 4].decode("utf-8", "surrogateescape")[0]
        if start + len(character.encode("utf-8", "surrogateescape")) > offset:
            return start
    return offset


def _excerpt(body: bytes, start: int, offset: int) -> Excerpt:
    before = body[max(0, start - 4 * _CONTEXT) : start].decode("utf-8", "surrogateescape")
    rest = body[start : start + 5 * _CONTEXT].decode("utf-8", "surrogateescape")
    return Excerpt(
        "…" * (len(before) > _CONTEXT) + _unmasked(before[-_CONTEXT:]),
        _unmasked(rest[:1]),
        _unmasked(rest[1 : _CONTEXT + 1]) + "…" * (len(rest) > _CONTEXT + 1),
        body[offset] if offset < len(body) else None,
    )


def _unmasked(text: str) -> str:
    """Spaces too are shown, and the other blanks that look like one."""
    shown = visible(text.translate(_BLANKS))
    return "".join(each if each.isprintable() else ascii(each)[1:-1] for each in shown)
