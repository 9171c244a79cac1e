import base64
import hashlib
import hmac
import json

import pytest
import standardwebhooks
from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key, Secret, Source, Storage
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.envelope import read_envelopes
from hookscope.vendors.payload import Payload
from hookscope.vendors.signing.check import SignatureMatch, find_signing_key
from hookscope.vendors.signing.handshake import MAX_CHALLENGE, answer_handshake, find_handshake
from hookscope.vendors.signing.signature import Coverage, coverage, random_secret, read_key, sign
from hookscope.vendors.signing.signed_bytes import SigningContext
from hookscope.vendors.signing.timing import on_time
from tests.support.vectors import VECTORS, read_vectors

CATALOG = VendorCatalog()
ALL_VECTORS = VECTORS + read_vectors("more_providers.json")
PLAIN = {each.vendor: each for each in ALL_VECTORS if each.name == "plain"}
NOW = 1_800_000_000


def holds(vendor, request, secret, url="", settings=None, at=NOW):
    key, arrival = Key(Secret(1, "s", "label", Storage.MEMORY, "", 0), secret), Arrival(request, at * 1000)
    match = find_signing_key(arrival, CATALOG.require(vendor), [key], SigningContext(url, settings or {}))
    return isinstance(match, SignatureMatch) and on_time(match.scheme, match.signature, arrival.received_at)


def vector_holds(vector):
    return holds(vector.vendor, vector.request, vector.secret, vector.url, vector.settings, vector.at)


@pytest.mark.parametrize("vector", ALL_VECTORS, ids=str)
def test_it_agrees_with_the_providers_own_verifier(vector):
    assert vector_holds(vector) == vector.valid


@pytest.mark.parametrize("vector", PLAIN.values(), ids=str)
def test_the_vendor_is_among_those_recognised(vector):
    assert vector.vendor in [each.name for each in CATALOG.candidates(vector.request)]


@pytest.mark.parametrize("vector", [each for each in ALL_VECTORS if each.valid], ids=str)
def test_what_is_signed_anew_verifies_under_that_secret_alone(vector):
    scheme = CATALOG.require(vector.vendor).signature
    secret, url = random_secret(scheme), "http://127.0.0.1:3000/in"
    signed = sign(scheme, vector.request, secret, NOW, context=SigningContext(url, vector.settings))
    url += "".join(signed.target.decode().partition("?")[1:])
    assert holds(vector.vendor, signed, secret, url, vector.settings)
    assert not holds(vector.vendor, signed, vector.secret, url, vector.settings)


@pytest.mark.parametrize("vector", [each for each in VECTORS if each.valid and each.request.body], ids=str)
def test_a_body_is_called_covered_exactly_when_no_byte_of_it_can_change(vector):
    padded = replace(
        vector.request, body=vector.request.body + (b"&" if Payload(vector.request).form else b" ")
    )
    covered = coverage(CATALOG.require(vector.vendor).signature, vector.request) is Coverage.BODY
    assert covered == (not vector_holds(vector._replace(request=padded)) and vector.vendor != "paypal")


@pytest.mark.parametrize("vendor", sorted(CATALOG.profiles.keys() - PLAIN.keys()))
def test_a_profile_with_no_vectors_verifies_what_it_signs(vendor):
    scheme, url = CATALOG.require(vendor).signature, "https://example.com/"
    secret, request = random_secret(scheme), Request("POST", b"/", (), b'{"value":[{}]}')
    signed = sign(scheme, request, secret, NOW, context=SigningContext(url))
    assert [holds(vendor, signed, each, url) for each in (secret, random_secret(scheme))] == [True, False]


@pytest.mark.parametrize(("vendor", "hash_name"), [("rfc9421-ecdsa", "sha384"), ("rfc9421-rsa", "sha512")])
def test_rfc_9421s_other_curve_and_padding(vendor, hash_name):
    scheme, url = replace(CATALOG.require(vendor).signature, hash=hash_name), "https://example.com/"
    secret = random_secret(scheme)
    signed = sign(scheme, Request("POST", b"/", (), b"{}"), secret, NOW, context=SigningContext(url))
    assert holds(vendor, signed, secret, url)


def test_wompi_signs_the_fields_that_its_body_lists():
    checksum = hashlib.sha256(b"t-1APPROVED44901530291411secret").hexdigest().upper()
    names = ["transaction.id", "transaction.status", "transaction.amount_in_cents"]
    for amount, expected in ((4490, True), (1, False)):
        body = {
            "data": {"transaction": {"amount_in_cents": amount, "id": "t-1", "status": "APPROVED"}},
            "signature": {"properties": names, "checksum": checksum},
            "timestamp": 1530291411,
        }
        assert holds("wompi", Request("POST", b"/", (), json.dumps(body).encode()), "secret") == expected


@pytest.mark.parametrize(
    ("vendor", "header", "secret", "key"),
    [
        ("docusign", b"X-DocuSign-Signature-3", "third", b"third"),
        ("woocommerce", b"X-WC-Webhook-Signature", "a&amp;b", b"a&b"),
        ("woocommerce", b"X-WC-Webhook-Signature", "a&#65b", b"a&#65b"),
    ],
)
def test_a_later_header_and_an_escaped_secret(vendor, header, secret, key):
    signature = base64.b64encode(hmac.digest(key, b"{}", "sha256"))
    headers = ((b"X-DocuSign-Signature-1", b"A" * 43 + b"="), (header, signature))
    assert holds(vendor, Request("POST", b"/", headers, b"{}"), secret)


def test_a_public_key_is_read_however_it_was_pasted_and_cannot_sign():
    vector = PLAIN["paypal"]
    for pasted in (vector.secret.replace("\n", each) for each in ("\r\n", " ", "\\n", "")):
        assert vector_holds(vector._replace(secret=pasted))
    with pytest.raises(HookscopeError, match="test key pair"):
        sign(CATALOG.require("paypal").signature, vector.request, vector.secret, NOW)
    assert read_key(CATALOG.require("discord").signature, vector.secret) is None


def test_an_unsigned_item_beside_a_signed_one_is_refused():
    vector = PLAIN["adyen"]
    body = json.loads(vector.request.body)
    [item] = body["notificationItems"]
    forged = json.loads(json.dumps(item).replace("1130", "1"))
    for added, expected in ((item, True), (forged, False), ({}, False)):
        request = replace(vector.request, body=json.dumps({"notificationItems": [item, added]}).encode())
        assert vector_holds(vector._replace(request=request)) == expected


def test_basic_credentials():
    request = Request("POST", b"/", ((b"Authorization", b"Basic " + base64.b64encode(b"ana:pw")),), b"")
    assert [holds("basic-auth", request, secret) for secret in ("ana:pw", "ana:p")] == [True, False]
    assert CATALOG.recognise(request) is None


def test_each_event_of_a_batch_has_its_envelope():
    body = b'{"events":[{"id":"1","resource_type":"payments","action":"paid"},{"id":"2"}]}'
    found = read_envelopes(
        CATALOG.require("gocardless"), Source("s", None), Payload(Request("POST", b"/", (), body))
    )
    assert [(each.event_id, each.event_type) for each in found] == [("1", "payments.paid"), ("2", None)]


def test_fields_of_a_form_of_json_inside_one_and_of_a_bare_list():
    form = ((b"Content-Type", b"application/x-www-form-urlencoded"),)
    payload = Payload(
        Request("POST", b"/?a.b=1", form, b"n=Mu%C3%B1oz&payload=%7B%22action%22%3A%22opened%22%7D")
    )
    assert [payload.value(each) for each in ("n", "payload.action", "query:a.b")] == ["Muñoz", "opened", "1"]
    assert Payload(Request("POST", b"/", form, b'[{"event_id":7}]')).value("0.event_id") == "7"


def answered(vendor, request, secret=None, *, signed=False, **settings):
    profile, payload = CATALOG.require(vendor), Payload(request)
    handshake = find_handshake(profile, payload, signed=signed)
    return handshake and answer_handshake(profile, handshake, payload, secret, SigningContext("", settings))


def test_an_echo_is_bounded_plain_text():
    echo = answered("dropbox", Request("GET", b"/d?challenge=%3Cscript%3E", (), b""))
    assert (echo.body, echo.header(b"x-content-type-options")) == (b"<script>", b"nosniff")
    assert echo.header(b"content-type").startswith(b"text/plain")
    assert (
        answered("dropbox", Request("GET", b"/d?challenge=" + b"a" * (MAX_CHALLENGE + 1), (), b"")).status
        == 400
    )


@pytest.mark.parametrize(
    ("vendor", "body", "signed", "expected"),
    [
        ("discord", b'{"type":0}', True, (204, b"")),
        ("discord", b'{"type":1}', True, None),
        ("discord-interactions", b'{"type":1}', True, (200, b'{"type":1}')),
        ("twitch", b'{"challenge":"c"}', True, (200, b"c")),
        ("notion", b'{"verification_token":"t"}', False, (200, b"")),
        ("woocommerce", b"webhook_id=7", False, (200, b"")),
        ("woocommerce", b'{"id":7}', False, None),
    ],
)
def test_a_check_of_the_url_gets_the_reply_that_its_vendor_wants(vendor, body, signed, expected):
    headers = (
        (b"Content-Type", b"application/x-www-form-urlencoded"),
        (b"Twitch-Eventsub-Message-Type", b"webhook_callback_verification"),
    )
    response = answered(vendor, Request("POST", b"/", headers, body), signed=signed)
    assert (response and (response.status, response.body)) == expected


def test_metas_challenge_needs_its_token():
    request = Request("GET", b"/m?hub.mode=subscribe&hub.verify_token=t&hub.challenge=42", (), b"")
    assert answered("meta", request, verify_token="t").body == b"42"
    assert [answered("meta", request, verify_token=each).status for each in ("u", "")] == [403, 403]


def test_zooms_challenge_is_answered_only_as_a_signed_one():
    request = Request(
        "POST", b"/", (), b'{"event":"endpoint.url_validation","payload":{"plainToken":"a\\"b"}}'
    )
    assert answered("zoom", request, "s") is None
    assert json.loads(answered("zoom", request, "s", signed=True).body) == {
        "plainToken": 'a"b',
        "encryptedToken": hmac.new(b"s", b'a"b', hashlib.sha256).hexdigest(),
    }


def test_the_standard_webhooks_challenges_satisfy_their_library():
    request, vector = (
        Request("POST", b"/", ((b"webhook-challenge", b"c1"),), b""),
        PLAIN["standard-webhooks-v2a"],
    )
    secret = random_secret(CATALOG.require("standard-webhooks").signature)
    for library, response in (
        (standardwebhooks.Webhook(secret), answered("standard-webhooks", request, secret)),
        (
            standardwebhooks.WebhookAsymmetric("ep_example", [vector.secret]),
            answered(vector.vendor, request, vector.secret, **vector.settings),
        ),
    ):
        expected = library.endpoint_verification_response("c1")
        assert response.header(b"webhook-challenge-response").decode() == expected


def test_a_users_whole_profile_is_not_altered_by_a_built_in_one_of_its_name(tmp_path):
    (tmp_path / "zoom.toml").write_text('[signature]\nheader = ["X-Mine"]')
    (tmp_path / "mux.toml").write_text("[signature]\ntolerance = 9")
    catalog = VendorCatalog(tmp_path)
    assert (catalog.require("zoom").signature.signed, catalog.require("zoom").transport.handshakes) == (
        "{body}",
        (),
    )
    assert (catalog.require("mux").signature.tolerance, catalog.require("mux").signature.place) == (
        9,
        "mux-signature",
    )
