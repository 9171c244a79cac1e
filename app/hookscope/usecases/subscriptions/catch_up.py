"""Finding the documents that changed at the vendor during an outage, with no delivery to say so."""

from msgspec import Struct

from hookscope.errors import HookscopeError
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.progress import Progress, no_progress
from hookscope.model.source import Source
from hookscope.store import deliveries
from hookscope.store import events as event_store
from hookscope.usecases.subscriptions.api_access import open_api
from hookscope.usecases.subscriptions.vendor_state import changes_text, compare_fields
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.api import Api
from hookscope.vendors.envelope import is_number, order_value
from hookscope.vendors.payload import JsonFields, Payload

_OUTAGE_MS = 60_000
_DAY_MS = 86_400_000


class MovedDocument(Struct, frozen=True):
    document_id: str
    missed: bool
    reason: str
    delivery_id: int | None
    """Its furthest delivery in the log."""


class CatchUp(Struct, frozen=True):
    since: str
    documents: list[MovedDocument]
    incomplete: bool

    @property
    def missed(self) -> list[MovedDocument]:
        return [each for each in self.documents if each.missed]

    @property
    def summary(self) -> str:
        if not self.incomplete:
            text = _("Moved since {since}: {moved}. Without a delivery: {missed}.")
        elif self.missed:
            text = _(
                "At least {missed} moved without a delivery since {since}. The vendor's list goes on after "
                "{moved}, with no link to the rest, so more may be missing."
            )
        else:
            text = _(
                "Hookscope cannot tell whether anything was missed since {since}. The vendor's list goes on "
                "after {moved}, with no link to the rest. Try a later time."
            )
        return text.format(since=self.since, moved=len(self.documents), missed=len(self.missed))


def last_observed(workspace: Workspace, source: Source) -> str | None:
    """Returns the instant of the vendor's latest event before an outage, as the vendor wrote it.

    Deliveries may have resumed since, so any pause that ended within the last day is taken for one.
    """
    outage = event_store.first_silence(workspace.log, source.name, _OUTAGE_MS, now_ms() - _DAY_MS)
    furthest = event_store.furthest(workspace.log, source.name, arrived_by=outage)
    return next((each.order_text for each in deliveries.read(workspace.log, [furthest or 0])), None)


def catch_up(
    workspace: Workspace, source: Source, since: str | None = None, progress: Progress = no_progress
) -> CatchUp:
    """Lists the documents that changed at the vendor since a time, and marks those with no delivery."""
    api_session = open_api(workspace, source, "moved")
    since = (since or "").strip() or last_observed(workspace, source)
    if since is None:
        raise HookscopeError(
            _("The log holds no real event to start from. Give a time, such as 2026-08-25T16:00:00Z.")
        )
    start = None if is_number(since) else order_value(since)
    if start is None:
        raise HookscopeError(_("Give the time in a form such as 2026-08-25T16:00:00Z."))
    items, incomplete = api_session.client.moved(since)
    documents = []
    for done, item in enumerate(items):
        progress(done, len(items))
        documents.append(_moved_document(workspace, source, api_session.api, item, start))
    return CatchUp(since, documents, incomplete)


def _moved_document(
    workspace: Workspace, source: Source, api: Api, item: object, start: float
) -> MovedDocument:
    document_id = JsonFields(item).text(api.reply.document_id)
    if document_id is None:
        raise HookscopeError(
            _("The listed documents have no id where the profile expects one. Read the API activity.")
        )
    furthest = event_store.furthest(workspace.log, source.name, document_id=document_id)
    for delivery, arrival in deliveries.with_arrivals(workspace.log, [furthest or 0]):
        compared = compare_fields(api, Payload(arrival.request), item)
        if changes := changes_text(compared):
            return MovedDocument(document_id, True, changes, delivery.id)
        if compared or (delivery.order_value or 0) > start:
            return MovedDocument(document_id, False, _("Its deliveries came"), delivery.id)
        return MovedDocument(document_id, True, _("No delivery since then"), delivery.id)
    return MovedDocument(document_id, True, _("No delivery at all"), None)
