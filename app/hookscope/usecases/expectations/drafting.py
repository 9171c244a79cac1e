"""Expectations as the editor shows them: drafted from a document, and with one step a line."""

import re
import tomllib
from itertools import groupby

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.filter_text import filter_term
from hookscope.text import shortened, visible
from hookscope.usecases.expectations.definition import Expectation, StepTable, required_values, toml_value
from hookscope.usecases.timeline.documents import Document

_ROUND_LIMITS = {
    "1m": 60,
    "2m": 120,
    "5m": 300,
    "10m": 600,
    "30m": 1800,
    "1h": 3600,
    "6h": 21600,
    "1d": 86400,
}
_ROOM_TO_SPARE = 3
_BARE_KEY = re.compile(r"[\w-]+(\.[\w-]+)*", re.ASCII)


def can_be_example(document: Document) -> bool:
    """Says whether all of a document's events are known, verified and have a type."""
    timeline = document.timeline
    return timeline.verified and not document.partial and all(each.type for each in timeline.events)


def expectation_like(document: Document) -> Expectation:
    """Drafts the expectation that other documents of its source go as this one did.

    An event type that came several times running may come any number of times.
    """
    types: list[str] = []
    for step in document.steps:  # Within an instant, what continues a run comes first.
        types += sorted(step, key=lambda name: [name] != types[-1:])
    took = (document.took or 0) / 1000
    limits = (text for text, seconds in _ROUND_LIMITS.items() if seconds >= took * _ROOM_TO_SPARE)
    return Expectation(
        _("Like {name}").format(
            name=visible(shortened(f"{document.name_label} {document.name}".strip(), 60))
        ),
        filter_term("source", document.source),
        tuple(name + "+" * (len(list(run)) > 1) for name, run in groupby(types)),
        next(limits, None) if len(types) > 1 else None,
    )


def sequence_lines(expectation: Expectation) -> str:
    return "\n".join(map(_line, expectation.sequence))


def read_sequence_lines(text: str) -> tuple[str | StepTable, ...]:
    """Reads one step a line: its types, and perhaps `where` and some `field = value` pairs."""
    return tuple(_step(line.strip()) for line in text.split("\n") if line.strip())


def _line(step: str | StepTable) -> str:
    if isinstance(step, str):
        return step
    pairs = [
        f"{key if _BARE_KEY.fullmatch(key) else toml_value(key)} = {toml_value(value)}"
        for key, value in required_values(step.where)
    ]
    return f"{step.type} where {', '.join(pairs)}" if pairs else step.type


def _step(line: str) -> str | StepTable:
    types, *pairs = re.split(r"\s+where\b", line, maxsplit=1)
    if not pairs:
        return line
    try:
        return StepTable(types, dict(required_values(tomllib.loads(f"where = {{{pairs[0]}}}")["where"])))
    except (ValueError, RecursionError):
        problem = _('Write values as in: where data.status = "OK", data.total = 100. This is not so: {line}')
        raise HookscopeError(problem.format(line=visible(shortened(line, 80)))) from None
