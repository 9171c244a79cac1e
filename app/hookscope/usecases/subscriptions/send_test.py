"""Test deliveries: the vendor's own where it has them, and otherwise one signed here."""

import socket
import time
from contextlib import suppress
from urllib.parse import urlsplit

from msgspec import Struct
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.http_client.client import new_client
from hookscope.http_client.urls import checked_url
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.delivery import Delivery
from hookscope.model.progress import Progress, no_progress
from hookscope.model.source import Source, source_url
from hookscope.model.verdict import Verdict
from hookscope.receiver.address import saved_address
from hookscope.store import deliveries, search
from hookscope.store import events as event_store
from hookscope.text import format_duration
from hookscope.usecases.diagnosis.verdict_text import state_label
from hookscope.usecases.receiver.public_url import usable_public_url
from hookscope.usecases.replay.addressing import send_url
from hookscope.usecases.replay.signing_target import signing_target
from hookscope.usecases.scenarios.catalog import scenario_named
from hookscope.usecases.scenarios.play import plan_scenario, signed_request
from hookscope.usecases.sources.own_events import record_own_events
from hookscope.usecases.sources.secrets import live_keys
from hookscope.usecases.subscriptions.api_access import open_api, unsupported_reason, vendor_title
from hookscope.usecases.workspace import Workspace
from hookscope.vendors.envelope import read_envelope
from hookscope.vendors.payload import Payload

TIMEOUT = 240
"""Seconds to wait for a vendor's test. Notta sweeps once a minute, and may take a couple of minutes more."""
LOCAL_HEADER = b"Hookscope-Local-Test"

_POLL_SECONDS = 0.05


class QueuedTest(Struct, frozen=True):
    event_id: str
    asked_at: int
    after: int
    """The log's newest delivery before the test."""


class DeliveryTestResult(Struct, frozen=True):
    passed: bool
    summary: str
    event_id: str | None
    local: bool
    delivery_id: int | None = None
    verdict: Verdict | None = None
    seconds: float | None = None


def local_test_url(workspace: Workspace, source: Source, subscription_id: str | None) -> str | None:
    """Returns where a test that Hookscope signs should go: through the public URL, if there is one.

    Returns None where the vendor sends the test, which takes a subscription and a test call.
    """
    if subscription_id is not None and unsupported_reason(workspace, source, "test") is None:
        return None
    if (receiver := running_receiver(workspace)) is None:
        raise HookscopeError(
            _("A local test needs a receiver. Start `hookscope listen` or the window, and try again.")
        )
    return source_url(usable_public_url(workspace) or receiver, source.name)


def send_test(
    workspace: Workspace,
    source: Source,
    subscription_id: str | None,
    progress: Progress = no_progress,
    *,
    local_to: str | None = None,
    timeout: float = TIMEOUT,
) -> DeliveryTestResult:
    """Sends a test delivery, and waits for it to reach the log. With a `timeout` of 0 it is only asked for.

    Hookscope signs it and sends it to `local_to`, or else to `local_test_url`. Otherwise the vendor sends it.
    """
    if url := local_to or local_test_url(workspace, source, subscription_id):
        return send_local_test(workspace, source, url, subscription_id)
    assert subscription_id is not None
    queued = request_vendor_test(workspace, source, subscription_id)
    if timeout:
        return wait_for_test(workspace, source, queued, progress, timeout)
    summary = _("The test {event} is queued.").format(event=queued.event_id)
    return DeliveryTestResult(True, summary, queued.event_id, local=False)


def request_vendor_test(workspace: Workspace, source: Source, subscription_id: str) -> QueuedTest:
    client = open_api(workspace, source, "test").client
    after, asked_at = search.newest_id(workspace.log), now_ms()
    return QueuedTest(client.test(subscription_id), asked_at, after)


def wait_for_test(
    workspace: Workspace,
    source: Source,
    queued: QueuedTest,
    progress: Progress = no_progress,
    timeout: float = TIMEOUT,
) -> DeliveryTestResult:
    vendor, started = vendor_title(workspace, source), time.monotonic()
    while (arrived := _find_delivery(workspace, queued.event_id, queued.after)) is None:
        waited = time.monotonic() - started
        if waited >= timeout:
            timeout_text = _timeout_text(workspace, source, queued, timeout)
            return DeliveryTestResult(False, timeout_text, queued.event_id, local=False)
        progress(int(waited), int(timeout))
        time.sleep(_POLL_SECONDS)
    seconds = (arrived.received_at - queued.asked_at) / 1000
    arrival_text = _("The test from {vendor} arrived after {time}.").format(
        vendor=vendor, time=format_duration(seconds)
    )
    return _test_result(source, arrived, arrival_text, seconds, local=False)


def _timeout_text(workspace: Workspace, source: Source, queued: QueuedTest, waited: float) -> str:
    """Says that a test has not come, and suspects the way here only once the vendor's usual delay is over."""
    usual = 0 if source.sandbox else workspace.vendors.require(source.vendor).promises.usual_delay or 0
    if waited < usual:
        text = _(
            "{vendor} queued the test {event}, and it has not come in {time}. {vendor} can take {usual}, so "
            "it may still come."
        )
    else:
        text = _(
            "{vendor} queued the test {event}, but nothing came in {time}. Check that the tunnel is up, "
            "that the subscription's URL is the current one and ends in /{source}, and that the "
            "subscription is still active."
        )
    return text.format(
        vendor=vendor_title(workspace, source),
        event=queued.event_id,
        time=format_duration(waited),
        usual=format_duration(usual),
        source=source.name,
    )


def send_local_test(
    workspace: Workspace, source: Source, url: str, subscription_id: str | None = None
) -> DeliveryTestResult:
    """Signs a test delivery, sends it to `url`, and checks that it reached the log.

    It is signed with the subscription's secret if Hookscope knows which that is, or else with the newest.
    """
    profile, live = workspace.vendors.require(source.vendor), live_keys(workspace, source)
    key = next(
        (each for each in live if subscription_id and each.secret.subscription_id == subscription_id), None
    )
    planned = plan_scenario(scenario_named(workspace, source, "accepted"))[0]
    planned = replace(planned, request=planned.request.with_header(LOCAL_HEADER, b"true"))
    event_id = read_envelope(profile, source, Payload(planned.request)).event_id
    record_own_events(workspace, source, [planned.request])
    after = search.newest_id(workspace.log)
    with new_client(profile.transport.timeout) as client:
        request = signed_request(
            profile, key or live[0], planned, target=signing_target(workspace, source, url)
        )
        response = client.send(request, send_url(url, request))
    workspace.drain_spool()
    label = _("A local test, signed by Hookscope and not sent by {vendor}.").format(vendor=profile.title)
    if event_id and (arrived := _find_delivery(workspace, event_id, after)):
        deliveries.annotate(workspace.log, [arrived.id], note=label)
        arrival_text = _("It arrived by way of {host} after {time}.")
        arrival_text = arrival_text.format(
            host=checked_url(url).netloc, time=format_duration(response.seconds)
        )
        return _test_result(source, arrived, f"{label} {arrival_text}", response.seconds, local=True)
    elsewhere = _("{url} answered {status}, but the delivery is not in this log. Check where that URL leads.")
    problem = response.error or elsewhere.format(url=url, status=response.status)
    return DeliveryTestResult(False, f"{label} {problem}", event_id, local=True)


def running_receiver(workspace: Workspace) -> str | None:
    """The URL of the receiver that writes to this log, whichever process it is."""
    if listening := saved_address(workspace.folders.data):
        parts = urlsplit(listening.url)
        with suppress(OSError), socket.create_connection((parts.hostname, listening.port), timeout=2):
            return listening.url
    return None


def _find_delivery(workspace: Workspace, event_id: str, after: int) -> Delivery | None:
    found = deliveries.read(workspace.log, event_store.of_event(workspace.log, event_id, after))
    return min(found, key=lambda each: each.verdict is not Verdict.VERIFIED, default=None)


def _test_result(
    source: Source, arrived: Delivery, arrival_text: str, seconds: float, *, local: bool
) -> DeliveryTestResult:
    passed = arrived.verdict is Verdict.VERIFIED and arrived.source == source.name
    if passed:
        outcome = _("It is verified.")
    elif arrived.source != source.name:
        outcome = _("It went to {other}, because the URL does not end in /{source}.")
    elif arrived.verdict in (Verdict.UNVERIFIED, Verdict.BAD_SIGNATURE):
        outcome = _("No secret of {source} verifies it. Add the subscription's secret, or rotate it.")
    else:
        outcome = _("Its verdict is “{verdict}”.")
    outcome = outcome.format(other=arrived.source, source=source.name, verdict=state_label(arrived.verdict))
    return DeliveryTestResult(
        passed, f"{arrival_text} {outcome}", arrived.event_id, local, arrived.id, arrived.verdict, seconds
    )
