"""Comparing a document's current state at the vendor with what its deliveries reported."""

import json

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.verdict import Flag
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.subscriptions.api_access import open_api
from hookscope.usecases.workspace import Workspace
from hookscope.vendor_api import parsing
from hookscope.vendors.api import Api
from hookscope.vendors.payload import JsonFields, Payload, join_field, split_field


class FieldComparison(Struct, frozen=True):
    field: str
    delivered: str
    current: str

    @property
    def differs(self) -> bool:
        return self.delivered != self.current


class VendorState(Struct, frozen=True):
    body: bytes
    """The vendor's JSON, unaltered."""
    summary: str
    differs: bool = False


def current_state(workspace: Workspace, inspection: Inspection) -> VendorState:
    api_session = open_api(workspace, inspection.source, "state")
    body = api_session.client.state(_document_of(inspection))
    compared = compare_fields(api_session.api, Payload(inspection.arrival.request), parsing.parse_json(body))
    if changes := changes_text(compared):
        summary = _("The document has moved on since this delivery: {changes}.").format(changes=changes)
    elif compared:
        agreed = ", ".join(each.field for each in compared)
        summary = _("{vendor} agrees with this delivery on {fields}.").format(
            vendor=api_session.vendor, fields=agreed
        )
    else:
        summary = _("The reply and the delivery have no field of state in common, so nothing was compared.")
    return VendorState(body, summary, bool(changes))


def document_history(workspace: Workspace, inspection: Inspection) -> VendorState:
    api_session = open_api(workspace, inspection.source, "history")
    body = api_session.client.history(_document_of(inspection))
    return VendorState(
        body, _("The document's history, as {vendor} gives it.").format(vendor=api_session.vendor)
    )


def _document_of(inspection: Inspection) -> str:
    delivery = inspection.delivery
    if delivery.document_id is None or Flag.TEST in delivery.flags:
        raise HookscopeError(_("This delivery is about no document."))
    return delivery.document_id


def compare_fields(api: Api, delivered: Payload, reply: object) -> list[FieldComparison]:
    """Compares the state fields that both the delivery and the vendor's reply contain."""
    current, found = JsonFields(reply), []
    for field in api.compared:
        name = join_field(split_field(field)[-1:])
        then, now = delivered.value(field), parsing.first(current, (field, name))
        if then is not None and now is not None:
            found.append(FieldComparison(name, _as_text(then), _as_text(now)))
    return found


def changes_text(compared: list[FieldComparison]) -> str:
    return ", ".join(f"{each.field} {each.delivered} → {each.current}" for each in compared if each.differs)


def _as_text(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
