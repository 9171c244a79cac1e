"""What the vendor says of a document now, set against what its deliveries said."""

import json

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.language import _
from hookscope.model.progress import Progress, unwatched
from hookscope.model.source import Source
from hookscope.model.verdict import Flag
from hookscope.remote import replies
from hookscope.store import arrivals, deliveries
from hookscope.usecases.inspecting import Inspection
from hookscope.usecases.vendor_api import access
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.api import Api
from hookscope.vendors.envelope import is_number, order_value
from hookscope.vendors.payload import Payload, field_at, steps_of


class Comparison(Struct, frozen=True):
    field: str
    delivered: str
    current: str

    @property
    def differs(self) -> bool:
        return self.delivered != self.current


class Fetched(Struct, frozen=True):
    body: bytes
    """JSON, as it came."""
    summary: str
    differs: bool = False


class Moved(Struct, frozen=True):
    document_id: str
    missed: bool
    reason: str
    delivery_id: int | None
    """Its furthest delivery in the log."""


class CatchUp(Struct, frozen=True):
    since: str
    documents: list[Moved]
    incomplete: bool

    @property
    def missed(self) -> list[Moved]:
        return [each for each in self.documents if each.missed]

    @property
    def summary(self) -> str:
        counts = _("Moved since {since}: {moved}. Without a delivery: {missed}.").format(
            since=self.since, moved=len(self.documents), missed=len(self.missed)
        )
        more = _("The vendor's list goes on, and its page does not say how to read the rest.")
        return f"{counts} {more}" if self.incomplete else counts


def current_state(workspace: Workspace, inspection: Inspection) -> Fetched:
    way = access(workspace, inspection.source, "state")
    body = way.client.state(_document_of(inspection))
    compared = _compare(way.api, Payload(inspection.arrival.request), replies.parsed(body))
    if changes := _changes(compared):
        summary = _("The document has moved on since this delivery: {changes}.").format(changes=changes)
    elif compared:
        agreed = ", ".join(each.field for each in compared)
        summary = _("{vendor} agrees with this delivery on {fields}.").format(
            vendor=way.vendor, fields=agreed
        )
    else:
        summary = _("The reply and the delivery have no field of state in common, so nothing was compared.")
    return Fetched(body, summary, bool(changes))


def history(workspace: Workspace, inspection: Inspection) -> Fetched:
    way = access(workspace, inspection.source, "history")
    body = way.client.history(_document_of(inspection))
    return Fetched(body, _("The document's history, as {vendor} gives it.").format(vendor=way.vendor))


def last_observed(workspace: Workspace, source: Source) -> str | None:
    """The instant of the latest event that the log holds, as the vendor wrote it."""
    furthest = arrivals.furthest(workspace.log, source.name)
    return next((each.order_text for each in deliveries.read(workspace.log, [furthest or 0])), None)


def catch_up(
    workspace: Workspace, source: Source, since: str | None = None, progress: Progress = unwatched
) -> CatchUp:
    way = access(workspace, source, "moved")
    since = (since or "").strip() or last_observed(workspace, source)
    if since is None:
        raise HookscopeError(
            _("The log holds no event to start from. Give a time, such as 2026-08-25T16:00:00Z.")
        )
    start = None if is_number(since) else order_value(since)
    if start is None:
        raise HookscopeError(_("Give the time in a form such as 2026-08-25T16:00:00Z."))
    items, incomplete = way.client.moved(since)
    documents = []
    for done, item in enumerate(items):
        progress(done, len(items))
        documents.append(_moved(workspace, source, way.api, item, start))
    return CatchUp(since, documents, incomplete)


def _moved(workspace: Workspace, source: Source, api: Api, item: object, start: float) -> Moved:
    document_id = replies.fields_of(item).text(api.reply.document_id)
    if document_id is None:
        raise HookscopeError(
            _("The listed documents have no id where the profile expects one. Read the API activity.")
        )
    furthest = arrivals.furthest(workspace.log, source.name, document_id)
    for delivery, arrival in deliveries.with_arrivals(workspace.log, [furthest or 0]):
        compared = _compare(api, Payload(arrival.request), item)
        if changes := _changes(compared):
            return Moved(document_id, True, changes, delivery.id)
        if compared or (delivery.order_value or 0) > start:
            return Moved(document_id, False, _("Its deliveries came"), delivery.id)
        return Moved(document_id, True, _("No delivery since then"), delivery.id)
    return Moved(document_id, True, _("No delivery at all"), None)


def _document_of(inspection: Inspection) -> str:
    delivery = inspection.delivery
    if delivery.document_id is None or Flag.TEST in delivery.flags:
        raise HookscopeError(_("This delivery is about no document."))
    return delivery.document_id


def _compare(api: Api, delivered: Payload, reply: object) -> list[Comparison]:
    """Only fields that both really have."""
    current, found = replies.fields_of(reply), []
    for field in api.compared:
        name = field_at(steps_of(field)[-1:])
        then, now = delivered.value(field), replies.first(current, (field, name))
        if then is not None and now is not None:
            found.append(Comparison(name, _written(then), _written(now)))
    return found


def _changes(compared: list[Comparison]) -> str:
    return ", ".join(f"{each.field} {each.delivered} → {each.current}" for each in compared if each.differs)


def _written(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
