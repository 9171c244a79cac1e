"""Test deliveries: the vendor's own where it has them, and otherwise one signed here."""

import socket
import time
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from hookscope.language import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Delivery
from hookscope.model.progress import Progress, unwatched
from hookscope.model.source import Source
from hookscope.model.verdict import Verdict
from hookscope.receiver.address import noted_address
from hookscope.sender.urls import checked_url
from hookscope.store import arrivals, deliveries, search
from hookscope.text import duration
from hookscope.usecases import keys, sending
from hookscope.usecases.handling import new_sender
from hookscope.usecases.remarks import name_of
from hookscope.usecases.scenarios import scenario_named
from hookscope.usecases.vendor_api import access, title_of
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import read_envelope
from hookscope.vendors.payload import Payload

PATIENCE = 90
"""Seconds. Notta sends events that are no verdict in a sweep each minute."""
LOCAL_HEADER = b"Hookscope-Local-Test"

_LOOK_EVERY = 0.05


class Queued(Struct, frozen=True):
    event_id: str
    asked_at: int
    after: int
    """The log's newest delivery before the test."""


class Trial(Struct, frozen=True):
    passed: bool
    summary: str
    event_id: str | None
    local: bool
    delivery_id: int | None = None
    verdict: Verdict | None = None
    seconds: float | None = None


def ask_vendor(workspace: Workspace, source: Source, subscription_id: str) -> Queued:
    client = access(workspace, source, "test").client
    after, asked_at = search.newest_id(workspace.log), now_ms()
    return Queued(client.test(subscription_id), asked_at, after)


def follow(
    workspace: Workspace,
    source: Source,
    queued: Queued,
    progress: Progress = unwatched,
    patience: float = PATIENCE,
) -> Trial:
    vendor, started = title_of(workspace, source), time.monotonic()
    while (arrived := _arrival(workspace, queued.event_id, queued.after)) is None:
        waited = time.monotonic() - started
        if waited >= patience:
            silence = _(
                "{vendor} queued the test {event}, but nothing came in {time}. Check that the tunnel is up, "
                "that the subscription's URL is the current one and ends in /{source}, and that the "
                "subscription is still active."
            ).format(vendor=vendor, event=queued.event_id, time=duration(patience), source=source.name)
            return Trial(False, silence, queued.event_id, local=False)
        progress(int(waited), int(patience))
        time.sleep(_LOOK_EVERY)
    seconds = (arrived.received_at - queued.asked_at) / 1000
    came = _("The test from {vendor} arrived after {time}.").format(vendor=vendor, time=duration(seconds))
    return _judged(source, arrived, came, seconds, local=False)


def send_local(workspace: Workspace, source: Source, url: str, subscription_id: str | None = None) -> Trial:
    """Signed with that subscription's secret if Hookscope knows which it is, or else with the newest."""
    profile, live = workspace.vendors.require(source.vendor), keys.live_keys(workspace, source)
    key = next(
        (each for each in live if subscription_id and each.secret.subscription_id == subscription_id), None
    )
    move = sending.plan(scenario_named(workspace, source, "accepted"))[0]
    move = replace(move, request=move.request.with_header(LOCAL_HEADER, b"true"))
    event_id = read_envelope(profile, source, Payload(move.request)).event_id
    after = search.newest_id(workspace.log)
    with new_sender(profile.transport.timeout) as sender:
        outcome = sender.send(sending.signed(profile, key or live[0], move), url)
    label = _("A local test, signed by Hookscope and not sent by {vendor}.").format(vendor=profile.title)
    if event_id and (arrived := _arrival(workspace, event_id, after)):
        deliveries.annotate(workspace.log, [arrived.id], note=label)
        came = _("It arrived by way of {host} after {time}.")
        came = came.format(host=checked_url(url).netloc, time=duration(outcome.seconds))
        return _judged(source, arrived, f"{label} {came}", outcome.seconds, local=True)
    elsewhere = _("{url} answered {status}, but the delivery is not in this log. Check where that URL leads.")
    problem = outcome.error or elsewhere.format(url=url, status=outcome.status)
    return Trial(False, f"{label} {problem}", event_id, local=True)


def running_receiver(workspace: Workspace) -> str | None:
    """The URL of the receiver that writes to this log, whichever process it is."""
    if listening := noted_address(workspace.folders.data):
        parts = urlsplit(listening.url)
        with suppress(OSError), socket.create_connection((parts.hostname, listening.port), timeout=2):
            return listening.url
    return None


def _arrival(workspace: Workspace, event_id: str, after: int) -> Delivery | None:
    found = deliveries.read(workspace.log, arrivals.of_event(workspace.log, event_id, after))
    return min(found, key=lambda each: each.verdict is not Verdict.VERIFIED, default=None)


def _judged(source: Source, arrived: Delivery, came: str, seconds: float, *, local: bool) -> Trial:
    passed = arrived.verdict is Verdict.VERIFIED and arrived.source == source.name
    if passed:
        outcome = _("It is verified.")
    elif arrived.source != source.name:
        outcome = _("It went to {other}, because the URL does not end in /{source}.")
    elif arrived.verdict in (Verdict.UNVERIFIED, Verdict.BAD_SIGNATURE):
        outcome = _("No secret of {source} verifies it. Add the subscription's secret, or rotate it.")
    else:
        outcome = _("Its verdict is “{verdict}”.")
    outcome = outcome.format(other=arrived.source, source=source.name, verdict=name_of(arrived.verdict))
    return Trial(passed, f"{came} {outcome}", arrived.event_id, local, arrived.id, arrived.verdict, seconds)
