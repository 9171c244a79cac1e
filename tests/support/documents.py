"""Notta's invoices, written straight to a log, and reading the board in a test."""

from hookscope.model.clock import now_ms
from hookscope.model.subscription import Listing, Subscription, SubscriptionState
from hookscope.store import subscriptions
from hookscope.text import rfc3339
from hookscope.usecases.timeline.board import documents_matching
from hookscope.usecases.timeline.documents import read_documents
from hookscope.usecases.timeline.wording import findings
from tests.support.seeding import put, signed_request
from tests.support.traffic import SECRET, notta_body

_OPEN = {"terminal": False, "categoria": "en_proceso"}
_ACCEPTED = {"terminal": True, "categoria": "aceptado", "sii_status": "EPR"}
_REJECTED = {"terminal": True, "categoria": "rechazado", "sii_status": "RCH"}
# A letter for each event: its type, its seconds from the start, and its fields.
_EVENTS = {
    "e": ("dte.emitted", 0, _OPEN),
    "s": ("dte.status_changed", 6, _OPEN),
    "c": ("dte.status_changed", 40, _ACCEPTED),
    "a": ("dte.accepted", 40, _ACCEPTED),
    "x": ("dte.status_changed", 50, _REJECTED),
    "r": ("dte.rejected", 50, _REJECTED),
}
_STARTED = {}


def ago(seconds):
    return rfc3339(now_ms() - seconds * 1000)


def invoice(workspace, folio, events="esca", *, age=60, pace=1, source="notta", document=None, **data):
    """Adds an invoice that began `age` seconds ago. A capital letter is an event with a bad signature."""
    document = document or f"doc-{folio}"
    start = _STARTED.setdefault((workspace.log.path, document), now_ms() - age * 1000)
    for letter in events:
        kind, seconds, fields = _EVENTS[letter.lower()]
        at = start + seconds * pace * 1000
        fields = {"folio": folio, "tipo_dte": 33, **fields, **data}
        body = notta_body(f"{document}-{letter.lower()}", kind, document, rfc3339(at), **fields)
        request = signed_request(body, at=at // 1000, secret=SECRET if letter.islower() else "guess")
        put(workspace, request, source, at=at)


def subscribe(workspace, *events):
    subscription = Subscription("wh_1", "https://example.com/notta", events, SubscriptionState.ACTIVE)
    subscriptions.save_listing(workspace.log, "notta", Listing(now_ms(), (subscription,)))


def listed(workspace, text="", **order):
    return list(read_documents(workspace, documents_matching(workspace, text).keys(**order)))


def names(workspace, text="", **order):
    return [each.name for each in listed(workspace, text, **order)]


def codes(document):
    return list(findings(document))
