"""Turning captured deliveries into a scenario, with new ids and times each time that it is played."""

import re
from collections.abc import Sequence
from urllib.parse import quote_plus

from hookscope.content.json_tokens import TOKEN, is_json, unquoted
from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.request import Request
from hookscope.model.source import Source
from hookscope.scenarios.templates import ScenarioEvent
from hookscope.vendors.envelope import document_fields, is_number, order_fields
from hookscope.vendors.payload import HEADER_FIELD, QUERY_FIELD, Pairs, Payload, split_field
from hookscope.vendors.profile import Profile
from hookscope.vendors.signing.hidden_tokens import without_tokens

_SHORTEST_ID = 8
"""A shorter value, such as 1, may stand elsewhere in the body by chance."""
_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}")


def recorded_events(
    profile: Profile, source: Source, captured: Sequence[tuple[Delivery, Request]]
) -> list[ScenarioEvent]:
    """Converts deliveries to scenario events in the order given, so repeats and late events play as they
    came.
    """
    instants = [each.order_value for each, _request in captured if _is_dated(each)]
    documents = {each.document_id for each, _request in captured}
    places: dict[tuple[str, bytes], int] = {}
    events = []
    for place, (delivery, request) in enumerate(captured, start=1):
        if (
            delivery.event_id
            and (first := places.setdefault((delivery.event_id, request.body), place)) != place
        ):
            events.append(ScenarioEvent(repeats=first))
            continue
        request, placeholders = without_tokens(profile, request), {}
        if delivery.event_id:
            placeholders[delivery.event_id] = _id_template(
                delivery.event_id, "{{event}}", "{{document_number}}{{number}}"
            )
        if delivery.document_id and len(documents) == 1:
            placeholders[delivery.document_id] = _id_template(
                delivery.document_id, "{{document}}", "{{document_number}}"
            )
        at = 0.0
        if _is_dated(delivery):
            placeholders[delivery.order_text or ""] = "{{time}}"
            at = ((delivery.order_value or 0) - min(filter(None, instants), default=0)) / 1e6
        fields = (
            *profile.envelope.event_id,
            *document_fields(profile, source),
            *order_fields(profile, source),
        )
        body = _body_template(delivery, request, placeholders, {split_field(field)[-1] for field in fields})
        headers = _profile_headers(profile, request, fields, placeholders)
        named = [*fields, *profile.envelope.event_type]
        query = [pair for pair in Payload(request).query if QUERY_FIELD + pair[0] in named]
        events.append(ScenarioEvent(at, {}, body, headers, query=_form_template(query, placeholders)))
    return events


def _is_dated(delivery: Delivery) -> bool:
    return delivery.order_value is not None and not is_number(delivery.order_text or "")


def _id_template(value: str, as_text: str, as_number: str) -> str:
    if value.isdecimal():
        return as_number
    return _UUID.sub(as_text, value, count=1) if _UUID.search(value) and value.isprintable() else as_text


def _body_template(delivery: Delivery, request: Request, placeholders: dict[str, str], keys: set[str]) -> str:
    body = request.decoded_body() or request.body
    try:
        text = body.decode()
    except UnicodeDecodeError:
        problem = _("The body of #{id} is not UTF-8 text, which a scenario needs. Replay it instead.")
        raise HookscopeError(problem.format(id=delivery.id)) from None
    if not is_json(body):
        form = Payload(request).form
        return (
            _form_template(form, placeholders)
            if any(_is_id(each, placeholders) for _name, each in form)
            else text
        )
    recent = ["", ""]

    def swapped(match: re.Match[str]) -> str:
        token, value = match[0], unquoted(match[0])
        meant = len(value) >= _SHORTEST_ID or (recent[1] == ":" and unquoted(recent[0]) in keys)
        recent[:] = recent[1], token
        if value in placeholders and meant:
            return f'"{placeholders[value]}"' if token.startswith('"') else placeholders[value]
        return token.replace("{{", "{\\u007b")

    return TOKEN.sub(swapped, text)


def _is_id(value: str, placeholders: dict[str, str]) -> bool:
    return value in placeholders and len(value) >= _SHORTEST_ID


def _form_template(pairs: Pairs, placeholders: dict[str, str]) -> str:
    def written(text: str) -> str:
        return (
            placeholders[text] if _is_id(text, placeholders) else quote_plus(text, errors="surrogateescape")
        )

    return "&".join(f"{written(name)}={written(value)}" for name, value in pairs)


def _profile_headers(
    profile: Profile, request: Request, fields: Sequence[str], placeholders: dict[str, str]
) -> dict[str, str]:
    """Returns only the headers that the profile reads, since any other may hold a credential."""
    named = (
        *fields,
        *profile.envelope.event_type,
        *profile.envelope.company_id,
        *profile.envelope.environment,
    )
    names = [field.removeprefix(HEADER_FIELD) for field in named if field.startswith(HEADER_FIELD)]
    found = {
        name: request.header(name.lower().encode())
        for name in ("Content-Type", *profile.transport.marker_header, *names)
    }
    texts = {name: value.decode("ascii", "ignore") for name, value in found.items() if value}
    return {name: placeholders.get(text, text) for name, text in texts.items()}
