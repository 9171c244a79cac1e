"""Reads a delivery's envelope: its event id, type, document and place in order."""

import math
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta

from hookscope.model.delivery import Envelope
from hookscope.model.source import Source
from hookscope.vendors.payload import JsonFields, Payload
from hookscope.vendors.profile import Profile

_NUMBER = re.compile(r"-?[0-9]+(\.[0-9]+)?([eE][+-]?[0-9]+)?")
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


def document_fields(profile: Profile, source: Source) -> tuple[str, ...]:
    return (source.document_field,) if source.document_field else profile.envelope.document_id


def order_fields(profile: Profile, source: Source) -> tuple[str, ...]:
    return (source.order_field,) if source.order_field else profile.envelope.order


def event_fields(profile: Profile, payload: Payload) -> Sequence[JsonFields]:
    """The fields of each event in a delivery: the members of its batch, or else the delivery itself."""
    members = payload.items(profile.envelope.batch) if profile.envelope.batch else None
    return (payload,) if members is None else members


def read_envelopes(profile: Profile, source: Source, payload: Payload) -> list[Envelope]:
    """An envelope for each event of a delivery. An empty batch has none."""
    return [read_envelope(profile, source, each) for each in event_fields(profile, payload)]


def read_envelope(profile: Profile, source: Source, payload: JsonFields) -> Envelope:
    fields = profile.envelope
    event_type = payload.text(fields.event_type)
    if event_type and (detail := payload.text(fields.event_subtype)):
        event_type = f"{event_type}.{detail}"
    order_text = payload.text(order_fields(profile, source))
    return Envelope(
        event_id=payload.text(fields.event_id),
        event_type=event_type,
        document_id=payload.text(document_fields(profile, source)),
        order_text=order_text,
        order_value=order_value(order_text) if order_text else None,
        test=fields.test is not None and fields.test.holds(payload),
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
