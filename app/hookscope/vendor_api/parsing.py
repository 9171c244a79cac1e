"""Reading a vendor's replies by the fields that its profile names."""

import json

from hookscope.model.subscription import Subscription, SubscriptionState
from hookscope.vendors.api import Api
from hookscope.vendors.payload import JsonFields, Number, split_field
from hookscope.vendors.toml_table import Fields


def parse_json(body: bytes) -> object:
    """Parses JSON, or returns None if it is invalid. Numbers stay the tokens that were sent."""
    try:
        return json.loads(body, parse_int=Number, parse_float=Number)
    except (ValueError, RecursionError):
        return None


def first(payload: JsonFields, fields: Fields) -> object:
    return next((found for field in fields if (found := payload.value(field)) is not None), None)


def whole_text(payload: JsonFields, fields: Fields) -> str | None:
    """Returns a field's text in full. `JsonFields.text` shortens it, which would spoil a URL or a secret."""
    found = first(payload, fields)
    return found.encode("utf-8", "replace").decode() if isinstance(found, str) and found else None


def items_of(value: object, fields: Fields = ()) -> list[object] | None:
    """Returns the list in a response: the value itself, the named field, or its only list-valued key."""
    if isinstance(value, dict):
        named = first(JsonFields(value), fields)
        lists = [each for each in value.values() if isinstance(each, list)]
        value = named if named is not None or len(lists) != 1 else lists[0]
    return value if isinstance(value, list) else None


def subscription_of(api: Api, value: object) -> Subscription | None:
    payload, names = JsonFields(value), api.reply
    identity, url = whole_text(payload, names.id), whole_text(payload, names.url)
    if identity is None:
        return None
    events = first(payload, names.events)
    return Subscription(
        identity,
        url or "",
        tuple(str(each).encode("utf-8", "replace").decode() for each in items_of(events) or ()),
        _state(api, payload),
        payload.text(names.environment),
        payload.text(names.created_at),
        payload.text(names.disabled_at),
        whole_text(payload, names.disabled_reason),
    )


def harmless_keys(api: Api) -> set[str]:
    """The keys of a subscription, which hold no secret."""
    names = api.reply
    described = (*names.id, *names.url, *names.events, *names.status, *names.environment, *names.created_at)
    return {step for field in described for step in split_field(field)[-1:]}


def _state(api: Api, payload: JsonFields) -> SubscriptionState:
    active = first(payload, api.reply.active)
    if isinstance(active, bool):
        return SubscriptionState.ACTIVE if active else SubscriptionState.DISABLED
    states = {api.active_status: SubscriptionState.ACTIVE, api.paused_status: SubscriptionState.PAUSED}
    return states.get(payload.text(api.reply.status) or "", SubscriptionState.UNKNOWN)
