import json
import uuid

import pytest

from hookscope.errors import HookscopeError
from hookscope.model.clock import now_ms
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.scenarios.catalog import scenario_named
from hookscope.usecases.scenarios.play import plan_scenario, play_scenario
from hookscope.usecases.subscriptions.catch_up import catch_up, last_observed
from hookscope.usecases.subscriptions.manage import fetch_subscriptions
from hookscope.usecases.subscriptions.send_test import TIMEOUT, QueuedTest, send_local_test, wait_for_test
from hookscope.vendors.payload import Payload
from tests.support.files import as_raw, bring_in
from tests.support.logs import verdicts
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import SECRET, notta_body, signature_headers
from tests.support.vendor_apis import NOTTA_SUBSCRIPTION, reply

REAL, LATER = "2026-08-25T16:11:34Z", "2026-08-26T10:00:00Z"
MINUTE, DAY = 60_000, 86_400_000


def test_hookscopes_own_deliveries_hide_no_missed_document(workspace, vendor, receiver):
    source, url = vendor.source(secret=SECRET), f"{receiver.url}/notta"
    receiver.deliver(notta_body(f"evt_{uuid.uuid4()}", at=REAL))
    plan = plan_scenario(scenario_named(workspace, source, "accepted"), {"document": "missed"})
    list(play_scenario(workspace, source, plan, url))
    send_local_test(workspace, source, url)
    theirs = notta_body("imported", document="missed", at=LATER, sii_status="EPR")
    imported = bring_in(workspace, as_raw(theirs, signature_headers("notta", theirs)), source="notta")
    list(replay(workspace, ReplayPlan(imported.ids, url)))
    edited = request_with(notta_body("edited", at=LATER))
    list(replay(workspace, ReplayPlan([1], url, Signer(), edited=edited)))
    assert verdicts(workspace, "source:notta") == ["verified"] * 8

    vendor.replies["GET"] = reply(200, [{"id": "missed", "sii_status": "EPR"}])
    found = catch_up(workspace, source)
    assert (found.since, [each.reason for each in found.missed]) == (REAL, ["No delivery at all"])


def test_scenarios_from_before_the_record_are_told_by_their_ids(workspace, add_source):
    source = add_source()
    put(workspace, signed_request(notta_body("evt_01957a91-0b50-7000-8000-000000000042", at=REAL)))
    put(workspace, signed_request(notta_body(f"evt_{uuid.uuid4()}", at="2026-09-01T00:00:00Z")))
    with workspace.log.writing() as db:
        db.execute("UPDATE own_events_start SET after_id = 3")
    assert last_observed(workspace, source) == REAL
    sandboxs = notta_body(f"evt_{uuid.uuid4()}", at=LATER)
    put(workspace, request_with(sandboxs, [("Accept", "*/*"), *signature_headers("notta", sandboxs)]))
    assert last_observed(workspace, source) == LATER


def test_deliveries_that_resumed_do_not_hide_the_outage(workspace, add_source):
    source = add_source()
    for day, age in enumerate([9 * DAY, 3 * DAY + 5000, 3 * DAY, 30 * MINUTE, MINUTE], start=1):
        at = now_ms() - age
        put(
            workspace,
            signed_request(notta_body(f"e{day}", at=f"2026-08-0{day}T00:00:00Z"), at=at // 1000),
            at=at,
        )
    assert last_observed(workspace, source) == "2026-08-03T00:00:00Z"


@pytest.mark.parametrize(
    "more",
    [
        {"has_more": True},
        {"meta": {"nextCursor": "abc"}},
        {"pagination": {"total": 3}},
        {"next": "/api/v1/webhooks?page=2"},
    ],
)
def test_a_partial_list_never_says_that_nothing_was_missed(cli, vendor, more):
    vendor.source()
    vendor.replies["GET"] = reply(200, {"dtes": [], **more})
    said = cli("state", "catch-up", "notta", "--since", REAL, status=1).stderr
    assert "cannot tell" in said and "Without a delivery" not in said
    assert len(vendor.calls()) == 1


def test_linked_pages_are_read(workspace, vendor):
    source = vendor.source()
    pages = [
        reply(200, {"dtes": [{"id": "a"}], "next": f"{vendor.url}/api/v1/dtes?page=2", "total": 3}),
        reply(200, [{"id": "b"}], Link='<?page=1>; rel="prev", <?page=3>; rel="next"'),
        reply(200, {"dtes": [{"id": "c"}], "next": None, "total": 3}),
    ]
    vendor.replies["GET"] = lambda: pages.pop(0)
    found = catch_up(workspace, source, REAL)
    assert ([each.document_id for each in found.missed], found.incomplete) == (["a", "b", "c"], False)
    assert vendor.calls()[2].target == "/api/v1/dtes?page=3"


def test_a_link_to_another_host_never_gets_the_key(workspace, vendor, receiver):
    vendor.replies["GET"] = reply(200, {"dtes": [], "next": f"{receiver.url}/api/v1/dtes?page=2"})
    assert catch_up(workspace, vendor.source(), REAL).incomplete
    assert verdicts(workspace) == []


def test_a_part_of_the_subscriptions_does_not_pass_for_all(workspace, vendor):
    vendor.replies["GET"] = reply(200, {"webhooks": [NOTTA_SUBSCRIPTION], "has_more": True})
    with pytest.raises(HookscopeError, match="only part"):
        fetch_subscriptions(workspace, vendor.source())


def test_the_api_activity_masks_what_exports_mask(cli, vendor):
    vendor.source()
    fields = {name: f"private-{name}" for name in ("jwt", "session", "access_key", "contraseña")}
    vendor.replies["GET"] = reply(400, {"message": "Not private-jwt", "folio": 336, **fields})
    said = cli("subs", "list", "notta", status=1).stderr + cli("subs", "activity", "notta").stdout
    assert "private" not in said and "336" in said


def test_a_test_is_awaited_as_long_as_notta_may_take(workspace, add_source):
    assert workspace.vendors.require("notta").promises.usual_delay < TIMEOUT
    summary = wait_for_test(workspace, add_source(), QueuedTest("evt_1", now_ms(), 0), timeout=0.01).summary
    assert "may still come" in summary and "tunnel" not in summary


@pytest.mark.parametrize(("status", "outcome"), [("XYZ", "needs_person"), ("TEST", "open")])
def test_contactar_soporte_needs_a_person_except_in_nottas_test(workspace, status, outcome):
    data = {"sii_status": status, "terminal": False, "categoria": "en_proceso", "accion": "contactar_soporte"}
    payload = Payload(request_with(json.dumps({"data": data}).encode()))
    states = workspace.vendors.require("notta").promises.states
    assert next(each for each in states if each.fits("dte.status_changed", payload)).outcome == outcome
