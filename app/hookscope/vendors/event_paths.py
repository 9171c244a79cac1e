"""Lays the fields that the user chose for a source over its profile's, in a batch as in a single event."""

from functools import lru_cache

from msgspec.structs import replace

from hookscope.vendors.payload import EVERY_MEMBER, OUTSIDE_ITEM, TOP, join_field, split_field
from hookscope.vendors.profile import EnvelopeFields

_READ_FROM_EVENT = ("event_id", "event_type", "event_subtype", "document_id", "order")


@lru_cache(maxsize=256)
def fields_for(
    fields: EnvelopeFields, event_field: str | None, document_field: str | None, order_field: str | None
) -> EnvelopeFields:
    """Returns the fields to read events by.

    A field may name one member of a batch, as `0.dte_id` does, and is then read from every member.
    """
    picked = {"event_id": event_field, "document_id": document_field, "order": order_field}
    chosen = {key: field for key, field in picked.items() if field}
    wanted: dict[str, tuple[str, ...]] = {
        key: (chosen[key],) if key in chosen else getattr(fields, key) for key in _READ_FROM_EVENT
    }
    if path := fields.batch or _implied_batch(wanted, event_field):
        for key in chosen if fields.batch else wanted:
            wanted[key] = tuple(each for field in wanted[key] for each in _in_member(field, path))
    return replace(fields, batch=path, **wanted)


def _implied_batch(wanted: dict[str, tuple[str, ...]], event_field: str | None) -> str | None:
    """Finds the list of events that the fields lead into: a bare array, one marked `*`, or the id's."""
    for field in (field for fields in wanted.values() for field in fields):
        steps = split_field(field)
        members = [
            place
            for place, step in enumerate(steps)
            if step == EVERY_MEMBER or (step.isdecimal() and (place == 0 or field == event_field))
        ]
        if members:
            path = [EVERY_MEMBER if place in members else step for place, step in enumerate(steps)]
            return join_field(path[: members[-1]]) or TOP
    return None


def _in_member(field: str, path: str) -> tuple[str, ...]:
    """Restates a field for one member of the list at `path`. One outside the list is tried in both."""
    if field.startswith(OUTSIDE_ITEM):
        return (field,)
    steps, to_member = split_field(field), (*(() if path == TOP else split_field(path)), EVERY_MEMBER)
    if len(steps) >= len(to_member) and all(
        step == wanted or (wanted == EVERY_MEMBER and step.isdecimal())
        for step, wanted in zip(steps, to_member, strict=False)
    ):
        return (join_field(steps[len(to_member) :]) or TOP,)
    return field, f"{TOP}.{field}"
