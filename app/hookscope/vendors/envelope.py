"""Reads a delivery's envelope: the id, type, document and place in order of each of its events."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from msgspec.structs import replace

from hookscope.model.delivery import BatchMember, Envelope, EventBatch
from hookscope.model.source import Source
from hookscope.vendors.event_content import content_digest
from hookscope.vendors.event_paths import fields_for
from hookscope.vendors.payload import OUTSIDE_ITEM, JsonFields, Payload
from hookscope.vendors.profile import EnvelopeFields, Profile

MAX_EVENTS = 4000
"""The most events of one delivery that are read. Their places must fit in `PLACE_BITS`."""
# Anyone can send an unsigned batch, so the room that its events take must stay near that of its bytes.
_UNSIGNED_EVENTS = range(20, 500)
_BYTES_PER_UNSIGNED_EVENT = 64

_NO_FIELDS = EnvelopeFields()
_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def document_fields(profile: Profile | None, source: Source) -> tuple[str, ...]:
    return (source.document_field,) if source.document_field else _fields_of(profile).document_id


def order_fields(profile: Profile | None, source: Source) -> tuple[str, ...]:
    return (source.order_field,) if source.order_field else _fields_of(profile).order


def _fields_of(profile: Profile | None) -> EnvelopeFields:
    return profile.envelope if profile else _NO_FIELDS


def read_envelopes(profile: Profile | None, source: Source, payload: Payload) -> list[Envelope]:
    """An envelope for each event of a delivery. An empty batch has none."""
    envelope = read_envelope(profile, source, payload)
    return [member.envelope for member in envelope.batch.members] if envelope.batch else [envelope]


def read_envelope(
    profile: Profile | None, source: Source, payload: Payload, *, signed: bool = True
) -> Envelope:
    """Reads a delivery's envelope, with all its events if it is a batch. Fewer are read if not `signed`."""
    fields = profile.envelope if profile else _NO_FIELDS
    if source.event_field or source.document_field or source.order_field or type(payload.root) is list:
        fields = fields_for(fields, source.event_field, source.document_field, source.order_field)
    if fields.batch is None:
        return _read_event(fields, payload)
    found = payload.members(fields.batch)
    if found is None:  # The vendor has sent one event by itself.
        return _read_batch(fields, "", 1, [payload])
    limit = MAX_EVENTS if signed else _unsigned_limit(payload)
    return _read_batch(fields, fields.batch, len(found), [payload.item(each) for each in found[:limit]])


def with_batch_and_rules(
    recorded: Envelope, profile: Profile | None, source: Source, payload: Payload
) -> Envelope:
    """Adds to an envelope from a case file what such a file does not record."""
    read = read_envelope(profile, source, payload)
    return replace(recorded, batch=read.batch, id_per_type=read.id_per_type, may_differ=read.may_differ)


def is_identified(envelope: Envelope, payload: Payload) -> bool:
    """Says whether a body is JSON in which every event has an id."""
    if envelope.batch and envelope.batch.path:
        return all(member.envelope.event_id is not None for member in envelope.batch.members)
    return payload.document is not None and not payload.form and envelope.event_id is not None


def _unsigned_limit(payload: Payload) -> int:
    paid_for = len(payload.request.body) // _BYTES_PER_UNSIGNED_EVENT
    return max(_UNSIGNED_EVENTS.start, min(paid_for, _UNSIGNED_EVENTS.stop))


def _read_batch(fields: EnvelopeFields, path: str, size: int, events: Sequence[JsonFields]) -> Envelope:
    own_id = [field for field in fields.event_id if not field.startswith(OUTSIDE_ITEM)]
    members = []
    for place, event in enumerate(events):
        envelope = _read_event(fields, event)
        if place and envelope.event_id and not event.text(own_id):  # The id is the whole delivery's.
            envelope = replace(envelope, event_id=f"{envelope.event_id}/{place + 1}")
        members.append(BatchMember(envelope, content_digest(event.root, fields.may_differ)))
    return replace(members[0].envelope if members else Envelope(), batch=EventBatch(path, size, (*members,)))


def _read_event(fields: EnvelopeFields, event: JsonFields) -> Envelope:
    event_type = event.text(fields.event_type)
    if event_type and fields.event_subtype and (detail := event.text(fields.event_subtype)):
        event_type = f"{event_type}.{detail}"
    order_text = event.text(fields.order)
    return Envelope(
        event.text(fields.event_id),
        event_type,
        event.text(fields.document_id),
        order_text,
        order_value(order_text) if order_text else None,
        fields.test is not None and fields.test.holds(event),
        fields.id_per_type,
        "\n".join(fields.may_differ),
    )


def is_number(order_text: str) -> bool:
    return _NUMBER.fullmatch(order_text) is not None


def order_value(text: str) -> int | float | None:
    """Converts an order field to a sortable number: a time becomes microseconds, and other text None."""
    if match := _NUMBER.fullmatch(text):
        if match.lastindex is None and abs(whole := int(text)) < 1 << 63:
            return whole
        return number if math.isfinite(number := float(text)) else None
    try:
        moment = datetime.fromisoformat(text.upper())
    except ValueError:
        return None
    return ((moment if moment.tzinfo else moment.replace(tzinfo=UTC)) - _EPOCH) // _MICROSECOND
