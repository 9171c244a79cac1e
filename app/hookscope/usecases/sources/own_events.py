"""Keeps a record of the events that Hookscope makes up, so that catching up never counts them."""

from collections.abc import Iterable

from hookscope.model.request import Request
from hookscope.model.source import Source
from hookscope.store import events as event_store
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import read_envelopes
from hookscope.vendors.payload import Payload


def record_own_events(workspace: Workspace, source: Source, requests: Iterable[Request]) -> None:
    """Notes that these requests' events are Hookscope's. Call it before sending them to any URL."""
    profile = workspace.vendors.require(source.vendor)
    event_ids = [
        event.event_id for each in requests for event in read_envelopes(profile, source, Payload(each))
    ]
    event_store.record_own(workspace.log, filter(None, event_ids))
