"""Putting one request into a log as the receiver or an import would, with no socket."""

from hookscope.model.clock import now_ms
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Source
from hookscope.store import deliveries, search
from hookscope.store import sources as source_store
from hookscope.usecases.sources.secrets import keys_of
from hookscope.vendors.signing.verify import verify
from tests.support.empty_log import start_with_empty_log
from tests.support.traffic import signature_headers


def request_with(body, headers=(), target=b"/hook"):
    return Request("POST", target, tuple((name.encode(), value.encode()) for name, value in headers), body)


def signed_request(body, vendor="notta", arrives_as=None, **signing):
    headers = [("Content-Type", "application/json"), *signature_headers(vendor, body, **signing)]
    return request_with(body if arrives_as is None else arrives_as, headers)


def put(workspace, request, source="notta", into=None, at=None, held=None, **known):
    """Judged as `source` would judge it, and filed under `into` if that is given. Returns its id."""
    start_with_empty_log(workspace.folders)
    named = next((each for each in source_store.all_sources(workspace.log) if each.name == source), None)
    named = named or Source(source, source)
    arrival = Arrival(request, at or now_ms(), **known)
    held = keys_of(workspace, named) if held is None else held
    verification = verify(arrival, named, workspace.vendors.get(named.vendor), held)
    response = verification.response
    with workspace.log.writing() as db:
        deliveries.append_all(
            db.conn,
            [deliveries.new_row(into or source, arrival, verification, response.status, response.ok, False)],
        )
        return search.newest_id(workspace.log)
