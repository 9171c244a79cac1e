"""Where each part of a timeline's drawing goes. It needs no toolkit, only a way to measure text."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from hookscope.i18n import _
from hookscope.usecases.timeline.cards import Card, Line, arrived, happened, heading
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.timeline.wording import Span, ToneName

_MARGIN, _GAP, _PADDING, _BADGE = 16, 8, 5, 20
_NARROWEST_CARD, _NARROWEST_CHANNEL, _WIDEST_CHANNEL = 170, 56, 220


class Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int


class PlacedCard(NamedTuple):
    card: Card
    box: Box
    badge: Box | None
    """The circle that holds the event's number, where order is known."""
    lines: list[tuple[Line, Box]]


class Join(NamedTuple):
    """An arrow from an event as it happened to the same event as it arrived."""

    start: tuple[int, int]
    end: tuple[int, int]
    tone: ToneName | None


class TimelineLayout:
    """Lays a document out. `measure` gives the width of spans side by side, in pixels."""

    def __init__(
        self, document: Document, measure: Callable[[Sequence[Span]], int], line_height: int
    ) -> None:
        self.document, self._line_height = document, line_height
        self._heading = heading(document)
        first_title = _("As it happened") if document.timeline.ordered else _("Events, in no known order")
        columns = ((first_title, list(happened(document))), (_("As it arrived"), arrived(document)))
        frame = _BADGE + 4 * _PADDING + _GAP
        self._columns = [
            (
                title,
                cards,
                frame + max(_NARROWEST_CARD, *(measure(line.spans) for card in cards for line in card.lines)),
            )
            for title, cards in columns
            if cards
        ]
        self._cards_width = sum(width for _title, _cards, width in self._columns) + 2 * _MARGIN
        self.minimum_width = self._cards_width + _NARROWEST_CHANNEL
        self.natural_width = max(
            max(map(measure, self._heading)) + 2 * _MARGIN, self._cards_width + _WIDEST_CHANNEL * 2 // 3
        )
        self.width = self.height = 0
        self.labels: list[tuple[list[Span], Box]] = []
        """The heading's lines and the columns' titles."""
        self.cards: list[PlacedCard] = []
        self.joins: list[Join] = []
        self.fit(self.natural_width)

    def fit(self, width: int) -> None:
        """Places everything again for this width, or for the least that will do."""
        self.width, pitch = max(width, self.minimum_width), self._line_height + 2
        self.labels = [
            (spans, Box(_MARGIN, _GAP + place * pitch, self.width - 2 * _MARGIN, self._line_height))
            for place, spans in enumerate(self._heading)
        ]
        left, top, sides = _MARGIN, _GAP + (len(self._heading) + 1) * pitch + _PADDING, []
        for title, cards, column_width in self._columns:
            self.labels.append(
                ([Span(title, "muted")], Box(left, top - pitch, column_width, self._line_height))
            )
            sides.append(list(self._stacked(cards, left, top, column_width)))
            left += column_width + min(_WIDEST_CHANNEL, self.width - self._cards_width)
        self.cards = [placed for side in sides for placed in side]
        self.joins = list(self._joined(*sides)) if len(sides) == 2 and self.document.timeline.ordered else []
        self.height = max((each.box.top + each.box.height for each in self.cards), default=top) + _MARGIN

    def _stacked(self, cards: list[Card], left: int, top: int, width: int) -> Iterator[PlacedCard]:
        height, indent = self._line_height, 2 * _PADDING + _BADGE + _GAP
        for card in cards:
            box = Box(left, top, width, len(card.lines) * height + 2 * _PADDING)
            badge = Box(left + 2 * _PADDING, top + _PADDING + height - _BADGE // 2, _BADGE, _BADGE)
            lines = [
                (line, Box(left + indent, top + _PADDING + place * height, width - indent - _PADDING, height))
                for place, line in enumerate(card.lines)
            ]
            yield PlacedCard(
                card, box, badge if card.number and self.document.timeline.ordered else None, lines
            )
            top += box.height + _GAP

    def _joined(self, as_happened: list[PlacedCard], as_arrived: list[PlacedCard]) -> Iterator[Join]:
        """Yields the arrows, with those of late events last so that they lie on top."""
        ends, drop = {each.card.number: each.box for each in as_arrived}, _PADDING + self._line_height
        for card, box, _badge, _lines in sorted(as_happened, key=lambda each: each.card.tone is not None):
            if card.number is not None:
                end = ends[card.number]
                yield Join((box.left + box.width, box.top + drop), (end.left, end.top + drop), card.tone)
