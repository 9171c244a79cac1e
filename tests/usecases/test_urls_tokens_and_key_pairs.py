"""Sending to a handler where the vendor signs the URL, sends a token, or keeps a private key."""

import base64
import hmac
import json
from urllib.parse import parse_qsl, urlsplit

import pytest
from msgspec.structs import replace

from hookscope.masking.tokens import Tokens
from hookscope.model.request import Arrival, Request
from hookscope.usecases.customer_reply.compose import customer_reply
from hookscope.usecases.customer_reply.handler import diagnosis_reply
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.diagnose import diagnose, plan_diagnosis
from hookscope.usecases.forwarding.on_request import forward_now, plan_forwards
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.replay.replay import ReplayPlan, replay
from hookscope.usecases.replay.resign import Signer
from hookscope.usecases.replay.responses import send_history
from hookscope.usecases.replay.signing_target import NoTestKeyPair
from hookscope.usecases.scenarios.catalog import scenario_named
from hookscope.usecases.scenarios.play import plan_scenario
from hookscope.usecases.scenarios.record import save_as_scenario
from hookscope.usecases.sources.detect_vendor import add_source_for_vendor, detect_profile, save_vendor
from hookscope.usecases.sources.key_pairs import handler_key, make_test_key_pair
from hookscope.usecases.sources.secrets import keys_of
from hookscope.vendors.signing.alternatives import with_scheme
from hookscope.vendors.signing.signature import sign
from hookscope.vendors.signing.signed_bytes import SigningContext
from tests.support.engine_handler import engine_handler
from tests.support.forwarding import add_destination
from tests.support.logs import verdicts
from tests.support.seeding import put, request_with
from tests.support.traffic import SECRET

PUBLIC = "https://hooks.example.com"
FORM = b"MessageSid=SM0123456789&MessageStatus=sent&To=%2B56912345678"


def twilio_signature(url, form):
    signed = url + "".join(name + value for name, value in sorted(parse_qsl(form.decode())))
    return base64.b64encode(hmac.digest(SECRET.encode(), signed.encode(), "sha1")).decode()


def from_twilio(url=f"{PUBLIC}/twilio?a=1", header="X-Twilio-Signature"):
    headers = [
        ("Content-Type", "application/x-www-form-urlencoded"),
        ("X-Forwarded-Host", "hooks.example.com"),
    ]
    return request_with(FORM, [*headers, (header, twilio_signature(url, FORM))], b"/twilio?a=1")


def twilio_handler(scheme="http"):
    def answer(request):
        url = f"{scheme}://{request.header('X-Forwarded-Host') or request.header('Host')}{request.target}"
        return 204 if request.header("X-Twilio-Signature") == twilio_signature(url, request.body) else 403

    return answer


def test_a_delivery_signed_for_its_url_is_signed_afresh_or_said_to_need_it(
    workspace, add_source, handler, cli
):
    add_source("twilio")
    handler.answer = twilio_handler()
    number = put(workspace, from_twilio(), "twilio", origin=PUBLIC)
    assert "Re-sign it" in cli("replay", number, "--to", f"{handler.url}/sms", status=1).stderr
    cli("replay", number, "--to", f"{handler.url}/sms?b=2", "--resign")
    add_destination(workspace, f"{handler.url}/sms", source="twilio")
    [sent] = forward_now(workspace, plan_forwards(workspace, [number], None))
    assert (sent.reply.response.status, sent.reply.resigning) == (204, "other_url")
    assert [each.target for each in handler.received] == ["/sms?a=1", "/sms?b=2", "/sms?a=1"]


def test_diagnose_and_the_customers_reply_name_the_url(workspace, add_source, handler):
    add_source("twilio")
    handler.answer = twilio_handler("https")
    plan = plan_diagnosis(workspace, put(workspace, from_twilio(), "twilio", origin=PUBLIC))
    diagnosis = diagnose(workspace, plan, f"{handler.url}/sms")
    assert [cause.code for cause in diagnosis.causes] == ["other_url"]
    assert f"https://{urlsplit(handler.url).netloc}/sms" in diagnosis_reply(diagnosis, plan.profile, "en")

    refused = inspect(
        workspace, put(workspace, from_twilio(f"{PUBLIC}/twilio/?a=1"), "twilio", origin=PUBLIC)
    )
    assert f"signed for {PUBLIC}/twilio/?…," in customer_reply(refused, explain(workspace, refused), "en")


@pytest.mark.parametrize("vendor", ["twilio", "square", "linear", "pusher", "rfc9421-hmac"])
def test_diagnose_finds_a_rewritten_or_unread_body(workspace, add_source, handler, vendor):
    source, profile = add_source(vendor), workspace.vendors.require(vendor)

    def rewritten(request):
        body = b"" if vendor == "twilio" else json.dumps(json.loads(request.body)).encode()
        return replace(request, body=body)

    handler.answer = engine_handler(profile, source, SECRET, change=rewritten)
    good = next(check_handler(workspace, source, handler.url))
    assert [cause.code for cause in good.causes] == ["parsed_body" if vendor == "twilio" else "reserialized"]


def test_a_token_goes_to_the_handler_and_its_echo_is_not_kept(workspace, add_source, handler):
    source = add_source("gitlab")
    add_source("notta", secret="another source's secret")
    arrival = Arrival(request_with(b"{}", [("X-Gitlab-Token", SECRET)]), 0)
    stored = Tokens(keys_of(workspace, source)).withhold(arrival, in_body=False)
    number = put(workspace, stored.request, "gitlab", withheld=stored.withheld)
    handler.answer = lambda request: (401, f"bad token {request.header('X-Gitlab-Token')}".encode(), {})
    add_destination(workspace, handler.url, source="gitlab", unverified=True)
    list(replay(workspace, ReplayPlan([number], handler.url)))
    list(forward_now(workspace, plan_forwards(workspace, [number], None)))
    assert [each.header("X-Gitlab-Token") for each in handler.received] == [SECRET, SECRET]
    assert [each.response.body for each in send_history(workspace, number).replies] == [
        b"bad token [hidden]"
    ] * 2

    assert SECRET not in repr(diagnose(workspace, plan_diagnosis(workspace, number), handler.url))
    assert "another source" not in repr(handler.received)


def test_a_vendor_with_a_private_key_needs_a_test_key_pair(workspace, add_source, handler):
    source, profile = add_source("discord", secret="ab" * 32), workspace.vendors.require("discord")
    with pytest.raises(NoTestKeyPair, match="secret test-key discord"):
        list(check_handler(workspace, source, handler.url))
    public_key = handler_key(workspace, source, make_test_key_pair(workspace, source))
    handler.answer = engine_handler(profile, source, public_key)
    assert "fail" not in [each.result for each in check_handler(workspace, source, handler.url)]


def test_the_alternative_that_was_used_is_used_again(workspace, add_source, handler):
    source, profile = add_source("vonage"), workspace.vendors.require("vonage")
    md5 = profile.alternatives[-1]
    handler.answer = engine_handler(with_scheme(profile, md5), source, SECRET)
    request = sign(md5, Request("GET", b"/in?messageId=1&text=a%20b", (), b""), SECRET, 1000)
    [sent] = replay(workspace, ReplayPlan([put(workspace, request, "vonage")], handler.url, Signer()))
    assert sent.reply.response.ok
    results = list(check_handler(workspace, source, handler.url))
    assert results[0].seen.endswith("MD5")
    assert "fail" not in [each.result for each in results]


@pytest.mark.parametrize("vendor", ["zoom", "twitch", "dropbox", "discord-interactions", "microsoft-graph"])
def test_a_handshake_that_is_not_answered_fails(workspace, add_source, handler, vendor):
    source = add_source(vendor, secret=None if "discord" in vendor else SECRET)
    if "discord" in vendor:
        make_test_key_pair(workspace, source)
    grades = {each.code: each.result for each in check_handler(workspace, source, handler.url)}
    assert grades["handshake"] == "fail"
    assert grades["altered_body"] == ("skipped" if vendor == "microsoft-graph" else "fail")


def test_a_recorded_form_plays_with_new_ids(workspace, add_source):
    source = add_source("twilio")
    save_as_scenario(workspace, [put(workspace, from_twilio(), "twilio", origin=PUBLIC)], "mine")
    [planned] = plan_scenario(scenario_named(workspace, source, "mine"), {"document": "a&b"})
    assert planned.request.body == FORM.replace(b"SM0123456789", b"a%26b")


def test_a_new_vendor_may_be_a_known_one(workspace):
    inspection = inspect(
        workspace, put(workspace, from_twilio(), "inbox", held=[], origin="http://hooks.example.com")
    )
    detected = detect_profile(inspection, SECRET, profiles=workspace.vendors.profiles.values())
    assert ([each.name for each in detected.known], detected.signed_url) == (["twilio"], f"{PUBLIC}/twilio")
    add_source_for_vendor(workspace, inspection, "twilio", SECRET, signed_url=detected.signed_url)
    assert verdicts(workspace) == ["verified"]


@pytest.mark.parametrize("vendor", ["twilio", "square", "hubspot"])
def test_a_scheme_that_signs_the_url_is_learnt(workspace, vendor):
    scheme = replace(workspace.vendors.require(vendor).signature, header=("Acme-Proof",))
    request = sign(
        scheme, from_twilio(header="X-Other"), SECRET, 1_790_000_000, None, SigningContext(f"{PUBLIC}/twilio")
    )
    request = replace(request, headers=tuple(pair for pair in request.headers if pair[0] != b"X-Other"))
    detected = detect_profile(
        inspect(workspace, put(workspace, request, "inbox", held=[], origin=PUBLIC)), SECRET
    )
    save_vendor(workspace, "Acme", detected.scheme, detected.guesses)
    assert workspace.vendors.require("acme").signature.signed == scheme.signed


def test_a_refusal_is_printed_with_its_location_and_formatted(workspace, add_source, handler, cli):
    add_source("twilio")
    put(workspace, from_twilio(), "twilio", origin=PUBLIC)
    handler.answer = lambda _request: (301, b'{"error":"moved\\u001b"}', {"Location": "/sms/"})
    lines = cli("replay", 1, "--to", handler.url, status=1).stdout.splitlines()
    assert lines[1:] == ["    Location: /sms/", "    {", '      "error": "moved\\u001b"', "    }"]
