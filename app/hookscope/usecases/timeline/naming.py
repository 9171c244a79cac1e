"""Choosing the field that a source's documents go by."""

from collections.abc import Iterator

from hookscope.store import deliveries, document_index
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.payload import join_field
from hookscope.vendors.timeline_events import EventReader

_MAX_CHOICES = 200
_MAX_DEPTH = 8


def name_field(workspace: Workspace, source: str) -> str | None:
    """Returns the field that the user chose, or None if the profile decides."""
    return document_index.name_fields(workspace.log).get(source)


def name_documents_by(workspace: Workspace, source: str, field: str | None) -> None:
    """Names a source's documents by a field such as `data.number`, or by the profile again if given None."""
    document_index.set_name_field(workspace.log, source, field)


def name_choices(workspace: Workspace, document: Document) -> dict[str, str]:
    """Returns the fields of a document's events that hold text or a number, each with its first value."""
    events = [each.delivery for each in document.timeline.events] or document.timeline.strays[:1]
    by_id, reader = {each.id: each for each in events}, EventReader(None)
    choices: dict[str, str] = {}
    for delivery, arrival in deliveries.with_arrivals(workspace.log, list(by_id)):
        for field, value in _leaves(reader.fields(by_id[delivery.id], arrival.request).document, ()):
            if len(choices) == _MAX_CHOICES:
                return choices
            choices.setdefault(field, value)
    return choices


def _leaves(value: object, path: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and len(path) < _MAX_DEPTH:
        for key, inner in value.items():
            if key and key.isprintable():
                yield from _leaves(inner, (*path, key))
    elif value and isinstance(value, str):
        yield join_field(path), value
