"""Turns the use cases' spans into runs that the window can paint."""

from collections.abc import Iterable

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.text_runs import TextRun
from hookscope.usecases.timeline.wording import Span


def as_runs(spans: Iterable[Span]) -> list[TextRun]:
    return [TextRun(span.text, Tone(span.tone), span.icon, span.chip, span.mono) for span in spans]
