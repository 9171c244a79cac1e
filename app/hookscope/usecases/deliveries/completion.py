"""Completing the term that is being typed, from the registry of fields and from recent deliveries."""

from collections import defaultdict
from typing import NamedTuple

from hookscope.content.search_text import fold, inflated
from hookscope.i18n import _
from hookscope.model.filter_text import Term, filter_term, read_terms
from hookscope.model.message import parse_header_block
from hookscope.model.source import INBOX
from hookscope.model.wire import wire_text
from hookscope.store import sources as source_store
from hookscope.store import stored_fields
from hookscope.store.filter_registry import FIELDS
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.request_fields import body_field, header_field, leaves, parse_content

_MAX_OFFERS = 50
_MAX_VALUE = 80
_MAX_INFLATED = 64 << 10
_MAX_LEAVES = 20_000
_MAX_TERM = 900
_MIN_LETTERS = 3


class Completion(NamedTuple):
    """A term to offer, and the whole filter and the cursor's place once it is taken."""

    term: str
    description: str
    text: str
    cursor: int


def recent_fields(workspace: Workspace) -> dict[str, list[str]]:
    """Returns the body fields and headers of recent deliveries, each with its values, newest first."""
    found: dict[tuple[tuple[str, ...] | None, str, str], None] = {}
    for _id, headers, body in stored_fields.headers_and_bodies(
        workspace.log, stored_fields.sample_ids(workspace.log)
    ):
        document = parse_content(headers, inflated(headers, body, _MAX_INFLATED) or body)
        found.update(dict.fromkeys(leaves(document)))
        found.update(
            {(None, wire_text(name), wire_text(value)): None for name, value in parse_header_block(headers)}
        )
        if len(found) > _MAX_LEAVES:
            break
    fields = defaultdict(list)
    for parents, key, value in found:
        fields[header_field(key) if parents is None else body_field((*parents, key))].append(value)
    return {name: values for name, values in fields.items() if name.isprintable()}


def field_of(term: Term) -> str:
    """Returns the body field or header that a term names, in its usual spelling."""
    return header_field(term.name) if term.key == "header" else term.field


def known_values(workspace: Workspace, term: Term) -> list[str]:
    """Returns the values that a term's field is known to take."""
    if term.name:
        return recent_fields(workspace).get(field_of(term), [])
    values = list(FIELDS[term.key].choices(workspace.log)) if term.key in FIELDS else []
    if term.key == "source":  # It may have received nothing yet.
        values += [source.name for source in (*source_store.all_sources(workspace.log), INBOX)]
    return list(dict.fromkeys(values))


def term_for_value(field: str, value: str) -> str | None:
    """Writes the term that finds a field's value, or returns None if it is too long for a filter."""
    typeable = value if value.isprintable() else fold(value)  # Folding mends bytes that were not UTF-8.
    return filter_term(field, typeable) if len(field) + len(value) <= _MAX_TERM else None


def complete_filter(workspace: Workspace, text: str, cursor: int) -> list[Completion]:
    """Offers ways to finish the term that ends at the cursor."""
    term = next((each for each in read_terms(text) if each.end == cursor), None)
    if term is None or term.quoted:
        return []
    start = term.start + term.negated
    offers = _values(workspace, term) if term.key else _keys(workspace, term.values[0])
    return [
        Completion(offer, description, text[:start] + offer + text[cursor:], start + len(offer))
        for offer, description in offers[:_MAX_OFFERS]
        if offer != text[start:cursor]
    ]


def _keys(workspace: Workspace, typed: str) -> list[tuple[str, str]]:
    typed = typed.lower()
    offers = [
        (field.key + ("." if field.named else ":"), _(field.description))
        for field in FIELDS.values()
        if field.key.startswith(typed)
    ]
    if len(typed) >= _MIN_LETTERS:
        fields = sorted(recent_fields(workspace).items())
        offers += [
            (f"{name}:", values[0][:_MAX_VALUE]) for name, values in fields if _starts_a_step(typed, name)
        ]
    return offers


def _starts_a_step(typed: str, name: str) -> bool:
    return f".{typed}" in f".{name.lower()}"


def _values(workspace: Workspace, term: Term) -> list[tuple[str, str]]:
    *earlier, typed = term.values
    wanted = fold(typed.removeprefix('"'))
    values = (
        each for each in known_values(workspace, term) if len(each) <= _MAX_VALUE and each.isprintable()
    )
    terms = [filter_term(term.field, each) for each in values if fold(each).startswith(wanted)]
    if earlier:  # Only values that need no quotes can follow a comma.
        before = f"{term.field}:{','.join(earlier)},"
        terms = [before + each.removeprefix(f"{term.field}:") for each in terms if not each.endswith('"')]
    return [(each, "") for each in dict.fromkeys(terms)]
