"""Walks every profile through scenarios, the check, the Signature tab, causes, re-signing and `diagnose`.

The handler verifies with the engine, which the vectors hold against the vendors' SDKs.
"""

import base64

import pytest

from hookscope.scenarios.twists import Twist
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.diagnose import diagnose, plan_diagnosis
from hookscope.usecases.diagnosis.handler_target import request_text
from hookscope.usecases.diagnosis.signature_steps import signature_steps
from hookscope.usecases.handler_check.results import Grade
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.scenarios.catalog import scenario_named
from hookscope.usecases.scenarios.play import plan_scenario, play_scenario
from hookscope.usecases.sources.secrets import add_secret
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.signature import Coverage, coverage
from tests.support.engine_handler import as_request, engine_handler, made_up_secret, settings_for
from tests.support.seeding import put

PROFILES = VendorCatalog().profiles


@pytest.mark.parametrize("vendor", PROFILES)
def test_every_profile(workspace, add_source, handler, vendor):
    profile, url = PROFILES[vendor], f"{handler.url}/hook?tenant=1"
    scheme, (secret, other) = profile.signature, (made_up_secret(profile.signature, each) for each in (1, 2))
    ours = {"company_id": "c1", "environment": "test"} if vendor == "cufy" else {}
    source = add_source(vendor, secret=secret, settings=settings_for(profile), **ours)
    handler.answer = engine_handler(profile, source, secret)

    scenario = scenario_named(workspace, source, "accepted")
    sent = list(play_scenario(workspace, source, plan_scenario(scenario), url))
    assert all(each.response.ok for each in sent)
    assert bool(sent[0].envelope.event_id) == bool(profile.envelope.event_id)
    assert bool(sent[0].envelope.event_type) == bool(profile.envelope.event_type)
    good = as_request(handler.received[0])
    for twist, noticed in (
        (Twist.TAMPER, coverage(scheme, good) is not Coverage.NONE),
        (Twist.STALE, scheme.checks_clock),
    ):
        plan = [each for each in plan_scenario(scenario, twists=[twist]) if each.twist]
        [twisted] = play_scenario(workspace, source, plan, url)
        assert (twisted.as_expected, twisted.response.ok) == (True, not noticed)

    results = list(check_handler(workspace, source, url))
    assert [(each.code, each.seen) for each in results if each.result is Grade.FAIL] == []
    codes = [each.code for each in results]
    assert codes.count("handshake") == len(profile.transport.all_handshakes)
    assert ("old_timestamp" in codes) == scheme.checks_clock

    number = put(workspace, good, vendor, origin=handler.url)
    steps = signature_steps(inspect(workspace, number))
    assert [each.passed for each in steps if each.title in ("Secret", "Key")] == [True]
    assert False not in [each.passed for each in steps]

    [replayed] = replay(workspace, ReplayPlan([number], f"{handler.url}/elsewhere", Signer()))
    assert replayed.reply.response.ok
    assert diagnose(workspace, plan_diagnosis(workspace, number), url).outcome == "accepted"

    add_source(vendor, "staging", other, settings=settings_for(profile))
    found = explain(workspace, inspect(workspace, put(workspace, good, "staging", origin=handler.url)))
    assert [cause.code for cause in found.causes] == ["other_secret"]

    newer = Signer(vendor, add_secret(workspace, source, other, label="newer").id)
    diagnosis = diagnose(workspace, plan_diagnosis(workspace, number, newer), url)
    assert [cause.code for cause in diagnosis.causes] == ["other_secret"]

    exchanges = (*diagnosis.exchanges, *(exchange for each in results for exchange in each.exchanges))
    shown = repr([steps, found, *map(request_text, exchanges)])
    for text in (secret, other):
        assert text not in shown
        assert base64.b64encode(text.encode()).decode() not in shown
