"""Guessing what was meant by a term that looks like a field, or that names something unknown."""

import re
from array import array
from collections.abc import Callable, Iterable
from difflib import get_close_matches
from typing import NamedTuple

from hookscope.i18n import _
from hookscope.model.filter_text import FilterError, Term, filter_term, read_terms
from hookscope.store.filter_registry import FIELDS
from hookscope.usecases.deliveries.completion import known_values, recent_fields
from hookscope.usecases.deliveries.query import Query, find_deliveries
from hookscope.usecases.workspace import Workspace

_LIKE_A_FIELD = re.compile(r"([^\W\d][\w.*-]*)[:=](?!//)(.+)")
_MAX_COMPARED = 100


class Suggestion(NamedTuple):
    """A sentence for the user, and the filter with the suggested term in place of the one typed."""

    message: str
    text: str


def suggest(workspace: Workspace, text: str, *, matched: bool) -> Suggestion | None:
    """Suggests a better term, if there is one. `matched` says whether the filter found anything."""
    for term in read_terms(text):
        start = term.start + term.negated
        typed = text[start : term.end]
        if term.key:
            meant = None if matched else _better_field(workspace, term, typed)
            message = _("Did you mean {meant}?")
        else:
            meant = _field_for_text(workspace, typed, matched)
            message = _("{typed} is searched for as text. To filter by a field, write {meant}")
        if meant and meant != typed:
            return Suggestion(
                message.format(typed=typed, meant=meant), text[:start] + meant + text[term.end :]
            )
    return None


def with_suggestion(workspace: Workspace, text: str, problem: str) -> str:
    """Adds any suggestion to the message about a filter that was refused, or that found nothing."""
    suggestion = suggest(workspace, text, matched=False)
    return f"{problem} {suggestion.message}" if suggestion else problem


def find_or_suggest(
    workspace: Workspace, text: str, warn: Callable[[str], object], *, last: int | None = None
) -> "array[int]":
    """Finds a typed filter's deliveries. A suggestion goes to `warn`, or into the `FilterError`."""
    try:
        ids = find_deliveries(workspace, Query(text), last=last)
    except FilterError as error:
        raise FilterError(with_suggestion(workspace, text, str(error))) from None
    if suggestion := suggest(workspace, text, matched=bool(ids)):
        warn(suggestion.message)
    return ids


def _field_for_text(workspace: Workspace, typed: str, matched: bool) -> str | None:
    """Text such as `example.com:8080` looks like a field too, so a guess waits until nothing matches."""
    if not (parts := _LIKE_A_FIELD.fullmatch(typed)):
        return None
    name, value = parts.groups()
    field = name.lower() if name.lower() in FIELDS else _ending_in(name, recent_fields(workspace))
    if field is None and not matched:
        prefix = "header." if "-" in name and "." not in name else "body."
        field = name if name.startswith(("body.", "header.")) else prefix + name
    return field and f"{field}:{value}"


def _better_field(workspace: Workspace, term: Term, typed: str) -> str | None:
    after_colon = typed[len(term.field) + 1 :]
    if term.key == "header" and not term.name:  # As profiles write it: header:X-Event-Id.
        name, _colon, value = after_colon.partition(":")
        return f"header.{name.lower()}:{value or '*'}" if name else None
    if term.name or term.key not in FIELDS:
        fields = recent_fields(workspace)
        if term.field in fields or term.field.lower() in fields:
            return None
        field = _ending_in(term.name or term.key, fields) or _closest(
            term.field, fields if term.name else FIELDS
        )
        return field and f"{field}:{after_colon}"
    return _better_value(workspace, term)


def _better_value(workspace: Workspace, term: Term) -> str | None:
    """Suggests the known name that is nearest to one that is unknown. Numbers and times are left alone."""
    known, typed_value = known_values(workspace, term), term.values[0].lower()
    if len(term.values) > 1 or "*" in typed_value or typed_value[:1].isdigit():
        return None
    if typed_value.replace("-", "_") in {each.lower().replace("-", "_") for each in known}:
        return None
    meant = _closest(term.values[0], known) or next(
        (each for each in known if typed_value and typed_value in each.lower()), None
    )
    return meant and filter_term(term.key, meant)


def _ending_in(name: str, fields: Iterable[str]) -> str | None:
    return min(
        (each for each in fields if f".{each.lower()}".endswith(f".{name.lower()}")), key=len, default=None
    )


def _closest(typed: str, known: Iterable[str]) -> str | None:
    spellings = {each.lower(): each for each in known if len(each) <= _MAX_COMPARED}
    close = get_close_matches(typed.lower()[:_MAX_COMPARED], spellings, 1, 0.75)
    return spellings[close[0]] if close else None
