"""Matches a document's events against a sequence. Events of one instant may come in any order."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from hookscope.i18n import _
from hookscope.text import shortened, visible
from hookscope.usecases.expectations.definition import Step, toml_value
from hookscope.usecases.timeline.documents import Document
from hookscope.vendors.payload import Number
from hookscope.vendors.timeline_events import TimelineEvent

_MAX_ORDERS = 20_000
_MAX_REMEMBERED = 1000

_Fits = tuple[int, ...]
"""The places of the steps that one event fits."""


class Mismatch(NamedTuple):
    """Why a document does not follow a sequence."""

    message: str
    mendable: bool
    """More events could still make it follow."""


class _TooManyOrders(Exception):
    pass


class SequenceMatcher:
    """Runs the steps as an automaton, whose state is the place of the step that the last event took."""

    def __init__(self, steps: Sequence[Step]) -> None:
        self._steps = steps
        self._strict = {place: self._successors(place) for place in range(-1, len(steps))}
        self._lenient = {
            place: frozenset({*following, *range(place + 1, len(steps))})
            for place, following in self._strict.items()
        }
        """The same if any step may be passed over, as one whose event is yet to arrive."""
        self._judged: dict[str, Mismatch | None] = {}
        self._outcomes: dict[object, frozenset[int]] = {}

    def mismatch(self, document: Document) -> Mismatch | None:
        """Returns why the document's verified events do not follow the steps, or None if they do."""
        if not document.timeline.verified:
            return Mismatch(_("It has no verified event."), mendable=True)
        if document.partial:
            return Mismatch(_("It has too many events to check."), mendable=False)
        if not self._steps:
            return None
        instants = document.timeline.instants
        # As a `repr`, a number differs from the text that has its digits.
        key = repr([[(event.type, event.values) for event in events] for events in instants])
        if key not in self._judged:
            if len(self._judged) >= _MAX_REMEMBERED:
                self._judged.clear()
            self._judged[key] = self._judge(instants)
        return self._judged[key]

    def _judge(self, instants: list[list[TimelineEvent]]) -> Mismatch | None:
        fits = [tuple(sorted(map(self._fits, events))) for events in instants]
        try:
            passed, places = self._run(fits, lenient=False)
            if passed == len(fits) and any(map(self._may_end, places)):
                return None
            mendable = self._run(fits, lenient=True)[0] == len(fits)
        except _TooManyOrders:
            return Mismatch(
                _("Too many of its events share an instant to check their order."), mendable=False
            )
        return Mismatch(self._explain(instants, passed, places), mendable)

    def _fits(self, event: TimelineEvent) -> _Fits:
        return tuple(place for place, step in enumerate(self._steps) if step.fits(event))

    def _successors(self, place: int) -> frozenset[int]:
        following = {place} if place >= 0 and self._steps[place].repeats else set()
        for later in range(place + 1, len(self._steps)):
            following.add(later)
            if not self._steps[later].optional:
                break
        return frozenset(following)

    def _may_end(self, place: int) -> bool:
        return all(step.optional for step in self._steps[place + 1 :])

    def _run(self, instants: Sequence[tuple[_Fits, ...]], *, lenient: bool) -> tuple[int, frozenset[int]]:
        """Returns how many instants can be passed, and the states that those can end in."""
        places = frozenset({-1})
        for passed, events in enumerate(instants):
            key = places, events, lenient
            if key not in self._outcomes:
                self._outcomes[key] = self._after(places, events, self._lenient if lenient else self._strict)
            if not self._outcomes[key]:
                return passed, places
            places = self._outcomes[key]
        return len(instants), places

    @staticmethod
    def _after(
        places: Iterable[int], events: Sequence[_Fits], successors: dict[int, frozenset[int]]
    ) -> frozenset[int]:
        """Tries every order of one instant's events. Those that fit the same steps are interchangeable."""
        kinds = Counter(events)
        last_chances = [max(kind, default=-1) for kind in kinds]
        states, tried = {(place, tuple(kinds.values())) for place in places}, 0
        for _event in events:
            following = set()
            for place, left in states:
                # Steps are never gone back to, so no event may be left behind.
                furthest = min(last for last, count in zip(last_chances, left, strict=True) if count)
                for number, kind in enumerate(kinds):
                    if left[number]:
                        rest = (*left[:number], left[number] - 1, *left[number + 1 :])
                        following |= {(to, rest) for to in successors[place] if to in kind and to <= furthest}
            states, tried = following, tried + len(following)
            if tried > _MAX_ORDERS:
                raise _TooManyOrders
        return frozenset(place for place, _left in states)

    def _explain(self, instants: list[list[TimelineEvent]], passed: int, places: frozenset[int]) -> str:
        """Names the point at which the document left the sequence. It depends only on what was matched."""
        steps = [self._steps[to] for to in sorted({to for place in places for to in self._strict[place]})]
        ended = passed == len(instants)
        required = [step for step in steps if not step.optional and self._steps.index(step) > min(places)]
        wanted = dict.fromkeys(
            name for step in (required if ended and required else steps) for name in _names(step)
        )
        values = {
            "expected": _(" or ").join(wanted) or _("nothing more"),
            "last": self._described(instants[passed - 1]) if passed else "",
            "found": "" if ended else self._described(instants[passed]),
        }
        if ended:
            return _("Expected {expected} after {last}, and nothing came.").format(**values)
        if not passed:
            return _("Expected {expected} first, but found {found}.").format(**values)
        if len(instants[passed]) > 1 and any(step.fits(each) for step in steps for each in instants[passed]):
            return _("After {last} came {found} at one instant, and no order of them fits.").format(**values)
        return _("Expected {expected} after {last}, but found {found}.").format(**values)

    def _described(self, events: Sequence[TimelineEvent]) -> str:
        """Writes the events' types, each with the values that a step for that type asks about."""
        written = []
        for event in events:
            asked = {key for step in self._steps if event.type in step.types for key, _value in step.where}
            written.append(
                _with_values(event.type or "?", [(key, event.values[key]) for key in sorted(asked)])
            )
        return shortened(" + ".join(sorted(written)), 300)


def _names(step: Step) -> list[str]:
    return [_with_values(name, step.where) for name in step.types]


def _with_values(event_type: str, values: Sequence[tuple[str, object]]) -> str:
    listed = ", ".join(f"{key} = {_written(value)}" for key, value in values)
    return visible(f"{event_type} ({listed})" if listed else event_type)


def _written(value: object) -> str:
    if isinstance(value, Number):
        return shortened(value, 60)
    if isinstance(value, str | bool | int | float):
        return shortened(toml_value(value), 60)
    return _("nothing") if value is None else "…"
