"""Causes where the signature covers a URL or fields, is a token, or is made with a key pair."""

import base64
import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from hookscope.model.request import Arrival, Request
from hookscope.scenarios.templates import build_requests
from hookscope.usecases.scenarios.catalog import built_in_scenarios
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.causes.search import find_causes
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.signature import sign
from hookscope.vendors.signing.signed_bytes import SigningContext
from tests.support.engine_handler import made_up_secret
from tests.vendors.signing.test_causes import NOW, key

PROFILES = VendorCatalog().profiles
ORIGIN = "http://hooks.example.com:8080"
FORM = ((b"Content-Type", b"application/x-www-form-urlencoded"),)


def signed(vendor, url=f"{ORIGIN}/in?key=hush", number=1, request=None):
    profile = PROFILES[vendor]
    request = request or build_requests(built_in_scenarios(profile)[0], {}, NOW * 1000)[0]
    request = replace(request, target=b"/in" + b"".join(url.encode().partition(b"?")[1:]))
    secret = made_up_secret(profile.signature, number)
    return sign(profile.signature, request, secret, NOW, context=SigningContext(url))


def explained(vendor, request, **options):
    own = [key(made_up_secret(PROFILES[vendor].signature))]
    arrival = Arrival(request, NOW * 1000, origin=ORIGIN)
    return find_causes(arrival, PROFILES[vendor], own, (), PROFILES.values(), **options)


def codes(vendor, request):
    return [cause.code for cause in explained(vendor, request).causes]


@pytest.mark.parametrize("vendor", ["twilio", "square", "plivo", "rfc9421-ed25519"])
@pytest.mark.parametrize(
    ("url", "parts"),
    [
        ("https://hooks.example.com:8080/in", "scheme"),
        ("https://hooks.example.com/in", "scheme, port"),
        ("http://hooks.example.com:8080/in/", "final slash"),
        ("http://www.hooks.example.com:8080/in", "host"),
        ("https://old.tunnel.example/in", "scheme, host, port"),
    ],
)
def test_the_url_that_fits_is_named_without_its_query(vendor, url, parts):
    request = signed(vendor, f"{url}?key=hush")
    [cause] = explained(vendor, request, known_urls=["https://old.tunnel.example"]).causes
    assert cause.code == "other_url"
    assert f"fits the URL {url}?…" in cause.message
    assert f"differ in: {parts})" in cause.message
    assert "hush" not in cause.message


def test_urls_are_ruled_out_only_where_one_is_signed_and_bodies_where_they_are():
    said = {
        vendor: " ".join(explained(vendor, signed(vendor, number=2)).ruled_out)
        for vendor in ("square", "twilio", "github", "mercadopago", "gitlab", "discord")
    }
    assert [vendor for vendor, text in said.items() if "URLs like" in text] == ["square", "twilio"]
    assert [vendor for vendor, text in said.items() if "JSON" in text] == ["square", "github", "discord"]
    assert [vendor for vendor, text in said.items() if "body fit" not in text] == ["mercadopago", "gitlab"]
    assert "forms" not in said["discord"]


@pytest.mark.parametrize("vendor", ["discord", "sendgrid", "conekta", "cloudinary", "rfc9421-hmac", "linear"])
def test_a_rewritten_body(vendor):
    request = signed(vendor)
    pretty = json.dumps(json.loads(request.body), indent=2).encode()
    assert codes(vendor, replace(request, body=pretty)) == ["reserialized"]


def test_twilio_json_that_was_rewritten_and_a_form_left_in_base64():
    request = signed("twilio", request=Request("POST", b"/", (), b'{"a":1}'))
    assert codes("twilio", replace(request, body=b'{"a": 1}')) == ["reserialized"]
    assert codes("twilio", replace(request, body=b'{"a":2}')) == []
    form = signed("twilio")
    assert codes("twilio", replace(form, body=base64.b64encode(form.body))) == ["base64_body"]


def test_one_good_member_of_a_batch_proves_nothing():
    batch = json.loads(signed("adyen").body)
    batch["notificationItems"] += json.loads(signed("adyen", number=2).body)["notificationItems"]
    assert codes("adyen", Request("POST", b"/", (), json.dumps(batch).encode())) == []


@pytest.mark.parametrize("sender", ["twilio", "mailgun", "gitlab", "discord", "vonage"])
def test_another_kind_of_vendor_is_named(sender):
    held = key(made_up_secret(PROFILES[sender].signature))
    arrival = Arrival(signed(sender), NOW * 1000, origin=ORIGIN)
    [cause] = find_causes(arrival, PROFILES["notta"], [held], (), PROFILES.values()).causes
    assert (cause.code, PROFILES[sender].title in cause.message) == ("other_scheme", True)


def test_a_missing_setting_is_named():
    assert "webhook_id" in " ".join(explained("paypal", signed("paypal", number=2)).untried)


def test_a_form_too_large_to_read_does_not_pass_for_an_empty_one():
    empty = signed("twilio", request=Request("POST", b"/", FORM, b""))
    assert parse_signature(PROFILES["twilio"].signature, replace(empty, body=b"a=1&" * 20_000)) is None


def test_a_body_cannot_have_one_field_hashed_without_bound():
    body = {"data": {"a": "x"}, "timestamp": 1, "signature": {"checksum": "0" * 64, "properties": ["a"] * 99}}
    request = Request("POST", b"/", (), json.dumps(body).encode())
    assert parse_signature(PROFILES["wompi"].signature, request) is None


@settings(max_examples=80)
@given(st.sampled_from(list(PROFILES)), st.binary(min_size=1, max_size=6), st.integers(0, 90), st.booleans())
def test_noise_under_another_key_proves_no_secret(vendor, noise, place, in_body):
    request = signed(vendor, number=2)
    if in_body:
        request = replace(request, body=request.body[:place] + noise + request.body[place:])
    else:
        noisy = ((name, value[:place] + noise + value[place + 1 :]) for name, value in request.headers)
        request = replace(request, headers=tuple(noisy))
    assert explained(vendor, request, thorough=False).secret_id is None
