"""A document's events in miniature: a row of marks whose gaps grow with the time between them."""

import math
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from hookscope.model.document import DocumentState, Problem
from hookscope.model.verdict import Flag
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.timeline.wording import ToneName, problem_title
from hookscope.vendors.timeline import Absence
from hookscope.vendors.timeline_events import TimelineEvent

MARK_SIZE = 12
_TOUCHING, _NEAR, _FAR = MARK_SIZE + 1, MARK_SIZE + 7, 64
_MAX_MARKS = 24


class Shape(StrEnum):
    """How a mark is drawn, so that colour is never the only sign."""

    DOT = "dot"
    TICK = "tick"
    CROSS = "cross"
    ALERT = "alert"
    DIAMOND = "diamond"
    """It arrived out of order."""
    HOLLOW = "hollow"
    """It should have come, and has not."""
    STRUCK = "struck"
    """A delivery that did not verify."""


class Mark(NamedTuple):
    x: int
    """Its centre, in pixels from the first mark's."""
    shape: Shape
    tone: ToneName
    ring: ToneName | None = None
    """A ring round it, for an event that came more than once."""

    @property
    def solid(self) -> bool:
        """Whether it is an event that counts. The line to any other is dashed."""
        return self.shape not in (Shape.HOLLOW, Shape.STRUCK)


_BY_OUTCOME: dict[str, tuple[Shape, ToneName]] = {
    "accepted": (Shape.TICK, "good"),
    "rejected": (Shape.CROSS, "bad"),
    "needs_person": (Shape.ALERT, "warning"),
}


def miniature(document: Document, *, plain: bool = False) -> list[Mark]:
    """Returns the marks from left to right. `plain` gives the bare sequence, as a group shares it."""
    marks, x = [], None
    for mark in _unplaced(document, plain):
        x = 0 if x is None else x + mark.x
        marks.append(mark._replace(x=x))
        if len(marks) == _MAX_MARKS:
            break
    return marks


def _unplaced(document: Document, plain: bool) -> Iterator[Mark]:
    """Yields the marks, each with its distance from the one before as `x`."""
    timeline, times = document.timeline, document.timeline.times
    for place, event in enumerate(timeline.events):
        absent = [] if plain else [each for each in timeline.absences if each.beside == place]
        yield from (_absent(each, _NEAR) for each in absent if not each.same_instant)
        if place and timeline.ordered and event.order_value == timeline.events[place - 1].order_value:
            gap = _TOUCHING
        else:
            gap = _NEAR + 6 if plain else _gap(times[place] - times[place - 1])
        yield _event(event, gap, plain)
        yield from (_absent(each, _TOUCHING) for each in absent if each.same_instant)
    if plain:
        return
    if document.state is DocumentState.UNFINISHED:
        yield Mark(_FAR, Shape.HOLLOW, "bad")
    drawn = [each.stray for each in timeline.absences]
    yield from (Mark(_NEAR, Shape.STRUCK, "bad") for each in timeline.strays if each not in drawn)


def _gap(milliseconds: int) -> int:
    """Each tenfold of time adds the same length, so that seconds and days both fit."""
    return min(_FAR, _NEAR + round(11 * math.log10(1 + abs(milliseconds) / 2000)))


def _event(event: TimelineEvent, gap: int, plain: bool) -> Mark:
    shape, tone = _BY_OUTCOME.get(event.state.outcome if event.state else "", (Shape.DOT, "accent"))
    if plain:
        return Mark(gap, shape, tone)
    if event.late and shape is Shape.DOT:
        shape, tone = Shape.DIAMOND, "warning"
    ring: ToneName | None = "repeat" if len(event.attempts) > 1 else None
    if any(Flag.CONFLICT in each.delivery.flags for each in event.attempts):
        ring = "bad"
    return Mark(gap, shape, tone, ring)


def _absent(absence: Absence, gap: int) -> Mark:
    if absence.stray:
        return Mark(gap, Shape.STRUCK, "bad")
    return Mark(gap, Shape.HOLLOW, problem_title(Problem(absence.certainty.value)).tone)
