"""Scenarios for a vendor that has none, made from the fields that its profile names."""

from hookscope.i18n import N_
from hookscope.model.request import Request
from hookscope.scenarios.templates import Scenario, ScenarioEvent
from hookscope.vendors.profile import Profile
from hookscope.vendors.set_field import with_field


def generic_scenarios(profile: Profile) -> list[Scenario]:
    fields = profile.envelope
    request = Request(
        "POST", b"/", tuple((name.encode(), b"1") for name in profile.transport.marker_header[:1]), b"{}"
    )
    values = {name: "sample" for name in ("company_id", "environment") if getattr(fields, name)}
    for places, text in (
        (fields.event_id, "{{event}}"),
        (fields.event_type, "{{type}}"),
        (fields.document_id, "{{document}}"),
        (fields.order, "{{time}}"),
        (fields.company_id, "{{company_id}}"),
        (fields.environment, "{{environment}}"),
    ):
        if places:
            request = with_field(request, places[0], text)
    if fields.version and fields.version.known:
        request = with_field(request, fields.version.field, fields.version.known[0])
    body, headers = request.body.decode(), {name.decode(): value.decode() for name, value in request.headers}
    about = N_("Two made-up events that hold only the fields in the vendor's profile.")
    return [
        Scenario(
            name,
            profile.name,
            about,
            values,
            [
                ScenarioEvent(at, {"type": f"sample.{kind}"}, body, headers)
                for at, kind in ((0, "created"), (5, name))
            ],
        )
        for name in ("accepted", "rejected")
    ]
