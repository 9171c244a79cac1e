"""Each vendor's check of an endpoint, on a real socket. The replies are worked out here."""

import base64
import hmac
import http.client
import json
import time
from contextlib import closing

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from hookscope.model.request import Request
from hookscope.model.source import Source
from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.handshake_text import confirmation_link
from hookscope.usecases.sources.key_pairs import make_test_key_pair
from hookscope.usecases.sources.secrets import add_secret, reveal_secret
from hookscope.usecases.sources.setup import Credentials, set_up_source
from hookscope.vendors.signing.signature import sign
from tests.support.forwarding import add_destination, states
from tests.support.logs import flags, logged, request_of, verdicts
from tests.support.traffic import SECRET


@pytest.fixture
def send(receiver):
    def send(target, body=b"", headers=(), method="POST"):
        with closing(http.client.HTTPConnection("127.0.0.1", receiver.port, timeout=20)) as connection:
            connection.request(method, target, body, dict(headers))
            reply = connection.getresponse()
            return reply.status, reply.read(), reply.headers

    return send


@pytest.fixture
def send_signed(workspace, send):
    def send_signed(vendor, fields, secret=SECRET, headers=()):
        request = Request("POST", b"/", tuple(headers), json.dumps(fields).encode())
        signed = sign(workspace.vendors.require(vendor).signature, request, secret, int(time.time()))
        return send(f"/{vendor}", signed.body, signed.headers)

    return send_signed


def test_meta_needs_its_verify_token_which_stays_out_of_the_log(workspace, send, cli):
    set_up_source(
        workspace, Source("meta", "meta"), Credentials(settings={"verify_token": "a b/c"}), new=True
    )
    asked = "/meta?hub.mode=subscribe&hub.challenge=1158201444&hub.verify_token="
    assert send(asked + "a%20b%2Fc", method="GET")[:2] == (200, b"1158201444")
    assert send(asked + "guess", method="GET")[:2] == (403, b"")
    assert b"a%20b" not in request_of(workspace, 1).target
    assert "was not the source's verify_token" in cli("show", 2).stdout


def test_unsigned_echoes_are_plain_bounded_and_not_forwarded(workspace, add_source, send, handler):
    for vendor in "dropbox", "microsoft-graph", "woocommerce":
        add_source(vendor)
        add_destination(workspace, handler.url, source=vendor, unverified=True)
    status, body, headers = send("/dropbox?challenge=%3Cscript%3E", method="GET")
    assert (status, body, headers["X-Content-Type-Options"]) == (200, b"<script>", "nosniff")
    assert headers["Content-Type"].startswith("text/plain")
    assert send("/dropbox?challenge=" + "x" * 3000, method="GET")[:2] == (400, b"")
    assert send("/microsoft-graph?validationToken=Validation%3A+abc")[:2] == (200, b"Validation: abc")
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert send("/woocommerce", b"webhook_id=7", form)[0] == 200
    assert (flags(workspace), verdicts(workspace)) == (["handshake"] * 4, ["unverified"] * 4)
    assert (states(workspace), logged(workspace, "is:rejected")) == ([None] * 4, [])


def test_a_signed_event_that_has_a_handshakes_field_is_an_event(workspace, add_source, send_signed):
    add_source("woocommerce")
    send_signed("woocommerce", {"webhook_id": 7})
    assert (verdicts(workspace), flags(workspace)) == (["verified"], [""])


def test_the_inbox_echoes_nothing(send):
    assert send("/dropbox?challenge=abc", method="GET")[:2] == (204, b"")


def test_zoom_is_answered_only_after_it_verifies(workspace, add_source, send_signed, handler):
    source, asked = add_source("zoom", secret=None), {"event": "endpoint.url_validation"}
    add_destination(workspace, handler.url, source="zoom")
    asked["payload"] = {"plainToken": 'q"8'}
    assert send_signed("zoom", asked)[1] == b""
    add_secret(workspace, source, SECRET)
    assert send_signed("zoom", asked, "another")[:2] == (401, b"")
    status, body, _headers = send_signed("zoom", asked)
    mac = hmac.digest(SECRET.encode(), b'q"8', "sha256").hex()
    assert (status, json.loads(body)) == (200, {"plainToken": 'q"8', "encryptedToken": mac})
    assert (flags(workspace), states(workspace)) == (["handshake", "", "handshake"], [None] * 3)


def test_twitch_and_slack_get_their_challenge(add_source, send_signed):
    add_source("twitch"), add_source("slack")
    kind = [(b"Twitch-Eventsub-Message-Type", b"webhook_callback_verification")]
    assert send_signed("twitch", {"challenge": "abc"}, headers=kind)[:2] == (200, b"abc")
    assert send_signed("slack", {"type": "url_verification", "challenge": "abc"})[:2] == (200, b"abc")


@pytest.mark.parametrize(
    ("vendor", "ping", "reply"),
    [("discord", b'{"type":0}', (204, b"")), ("discord-interactions", b'{"type":1}', (200, b'{"type":1}'))],
)
def test_discord_gets_its_pong_and_401_for_a_bad_signature(add_source, send, vendor, ping, reply):
    key = Ed25519PrivateKey.generate()
    add_source(vendor, "discord", key.public_key().public_bytes_raw().hex())
    headers = {"X-Signature-Ed25519": key.sign(b"17" + ping).hex(), "X-Signature-Timestamp": "17"}
    assert send("/discord", ping, headers)[:2] == reply
    assert send("/discord", ping, headers | {"X-Signature-Timestamp": "18"})[0] == 401


def test_xero_and_line_send_no_events(add_source, send_signed):
    for vendor in "xero", "line":
        add_source(vendor)
        assert send_signed(vendor, {"events": []})[:2] == (200, b"")
    assert send_signed("xero", {"events": []}, "another")[:2] == (401, b"")


def test_standard_webhooks_proves_its_key_in_a_header(add_source, send):
    def proof(key):
        return base64.b64encode(hmac.digest(hmac.digest(key, b"wev-v1", "sha256"), b"abc", "sha256")).decode()

    key, public = b"k" * 24, Ed25519PrivateKey.generate().public_key().public_bytes_raw()
    add_source("standard-webhooks", "v1", "whsec_" + base64.b64encode(key).decode())
    secret = "whpk_" + base64.b64encode(public).decode()
    add_source("standard-webhooks-v2a", "v2a", secret, settings={"endpoint_id": "ep_1"})
    for name, material in ("v1", key), ("v2a", public + b".ep_1"):
        headers = send(f"/{name}", headers={"webhook-challenge": "abc"})[2]
        assert headers["webhook-challenge-response"] == f"{name},{proof(material)}"


def test_notions_token_is_shown_until_it_is_added_as_the_secret(workspace, add_source, send_signed, cli):
    source, token = add_source("notion", secret=None), "secret_tMrlL1qK5vuQAh1b6cZGhFChZTSYJlce98V0pYn7yBl"
    assert send_signed("notion", {"verification_token": token}, token)[0] == 200
    assert "verification_token is the signing secret" in cli("show", 1).stdout
    add_secret(workspace, source, token)
    assert token.encode() not in request_of(workspace, 1).body
    assert (verdicts(workspace), flags(workspace)) == (["verified"], ["handshake"])


def test_the_link_from_sns_is_shown_and_not_fetched(workspace, add_source, send_signed, handler, cli):
    key = reveal_secret(workspace, make_test_key_pair(workspace, add_source("amazon-sns", secret=None)))
    asked = {"Type": "SubscriptionConfirmation", "MessageId": "m", "Token": "t", "SignatureVersion": "1"}
    link = handler.url.replace("http", "https") + "/?Action=ConfirmSubscription"
    for url in link, handler.url + "/", "file:///notes.txt":
        assert send_signed("amazon-sns", asked | {"SubscribeURL": url}, key)[0] == 200
    assert [confirmation_link(inspect(workspace, each)) for each in (1, 2, 3)] == [link, None, None]
    assert f"open this link yourself: {link}" in cli("show", 1).stdout
    assert (verdicts(workspace), handler.received, handler.connections) == (["verified"] * 3, [], set())
