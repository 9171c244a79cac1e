"""Scenarios for a vendor that has none, made from the fields that its profile names."""

import re
from collections.abc import Iterator

from hookscope.i18n import N_
from hookscope.model.request import Request
from hookscope.scenarios.compose import signed_fields
from hookscope.scenarios.templates import Scenario, ScenarioEvent
from hookscope.vendors.payload import HEADER_FIELD, QUERY_FIELD, TOP, Payload
from hookscope.vendors.profile import Profile
from hookscope.vendors.set_field import path_in_first, with_field

_ESCAPED_PLACEHOLDER = re.compile(r"%7B%7B(\w+)%7D%7D")


def generic_scenarios(profile: Profile) -> list[Scenario]:
    request = _template(profile)
    body, query = (
        _ESCAPED_PLACEHOLDER.sub(r"{{\1}}", each.decode())
        for each in (request.body, request.target.partition(b"?")[2])
    )
    headers = {name.decode(): value.decode() for name, value in request.headers}
    values = {name: "sample" for name in ("company_id", "environment") if getattr(profile.envelope, name)}
    about = N_("Two made-up events that hold only the fields in the vendor's profile.")
    return [
        Scenario(
            name,
            profile.name,
            about,
            values,
            [
                ScenarioEvent(at, {"type": f"sample.{kind}"}, body, headers, query=query)
                for at, kind in ((0, "created"), (5, name))
            ],
        )
        for name in ("accepted", "rejected")
    ]


def _template(profile: Profile) -> Request:
    """Returns one event, as a form or a batch if the vendor sends those, with placeholders for its values."""
    scheme = profile.signature
    request = Request(
        "POST", b"/", tuple((name.encode(), b"1") for name in profile.transport.marker_header[:1]), b""
    )
    if any(each.of == ("form",) for each in scheme.joined.values()):
        request = request.with_header(b"Content-Type", b"application/x-www-form-urlencoded")
    taken = set()
    for places, text in _envelope_values(profile):
        usable = (each for each in places if not each.startswith(QUERY_FIELD) or each in scheme.layout)
        free = [path for each in usable if (path := path_in_first(profile.envelope.batch, each)) not in taken]
        # A signed query may repeat a field of the body.
        for path in free[: 2 if free and free[0].startswith(QUERY_FIELD) else 1]:
            taken.add(path)
            request = with_field(request, path, text)
    for joined in scheme.joined.values():
        if joined.listed_in:
            request = with_field(request, f"{joined.listed_in}.0", "sample")
    # With no signed field at all, there would be nothing that an alteration could break.
    for path in signed_fields(scheme, Payload(request))[:1]:
        if path not in taken:
            request = with_field(request, path, "{{event}}")
    if not request.body:
        request = with_field(
            request, path_in_first(profile.envelope.batch or scheme.each, "sample"), "{{event}}"
        )
    return request


def _envelope_values(profile: Profile) -> Iterator[tuple[tuple[str, ...], str]]:
    """Yields the places that each value may have, and its text."""
    fields, scheme = profile.envelope, profile.signature
    set_by_signing = {*scheme.timestamp_field, *(HEADER_FIELD + name for name in scheme.timestamp_header)}
    yield fields.event_id, "{{event}}"
    yield fields.event_type, "{{type}}"
    yield fields.document_id, "{{document}}"
    yield (
        tuple(each for each in fields.order if path_in_first(fields.batch, each) not in set_by_signing),
        "{{time}}",
    )
    yield fields.company_id, "{{company_id}}"
    yield fields.environment, "{{environment}}"
    if fields.version and fields.version.known:
        yield (
            (f"{TOP}.{fields.version.field}" if fields.batch else fields.version.field,),
            fields.version.known[0],
        )
