import base64
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookscope.model.request import Arrival, Request
from hookscope.model.source import Key, Secret, Source, Storage
from hookscope.model.verdict import AUTHENTIC, Verdict
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.signing.signature import random_secret, sign
from hookscope.vendors.signing.verify import verify
from tests.support.traffic import SECRET, apifact_body, cufy_body, notta_body, signature_headers

VECTORS = json.loads(Path(__file__).with_name("signatures.json").read_text("utf-8"))
PROFILES = VendorCatalog().profiles
PLAIN_HMAC = [name for name, each in PROFILES.items() if each.signature.is_plain_hmac]
IN_A_HEADER = [name for name, each in PROFILES.items() if each.signature.header]
NOW = 1_790_000_000


def key(value=SECRET, number=1, **details):
    return Key(Secret(number, "s", "label", Storage.MEMORY, "entry", 0, **details), value)


def verify_delivery(vendor, body, headers, keys=None, now_ms=NOW * 1000, **source):
    pairs = tuple((name.encode(), value.encode("latin-1")) for name, value in headers)
    arrival = Arrival(Request("POST", b"/s", pairs, body), now_ms)
    return verify(arrival, Source("s", vendor, **source), PROFILES[vendor], [key()] if keys is None else keys)


def outcome(vendor, body, keys=None, at=NOW, key_id="k1", **options):
    verification = verify_delivery(
        vendor, body, signature_headers(vendor, body, at=at, key_id=key_id), keys, **options
    )
    return verification.verdict, verification.response.status


@pytest.mark.parametrize("vector", VECTORS, ids=lambda vector: vector["id"])
def test_vector(vector):
    body, keys = base64.b64decode(vector["body_base64"]), [key(vector["secret"])]
    verification = verify_delivery(vector["vendor"], body, vector["headers"], keys, vector["now"] * 1000)
    assert (verification.verdict in AUTHENTIC) == vector["valid"], vector["note"]


@pytest.mark.parametrize(
    ("vendor", "body"), [("notta", notta_body()), ("apifact", apifact_body()), ("cufy", cufy_body())]
)
@pytest.mark.parametrize(
    ("offset", "expected"), [(-300, "verified"), (300, "verified"), (-301, "stale"), (301, "stale")]
)
def test_the_clock_may_be_off_by_300_seconds(vendor, body, offset, expected):
    assert outcome(vendor, body, at=NOW + offset)[0] == expected


def test_only_cufy_counts_fractions_of_a_second():
    late = {"at": NOW - 300, "now_ms": NOW * 1000 + 500}
    assert outcome("notta", notta_body(), **late)[0] == "verified"
    assert outcome("cufy", cufy_body(), **late)[0] == "stale"


@pytest.mark.parametrize(
    ("vendor", "body", "options", "expected"),
    [
        ("notta", notta_body(), {}, ("verified", 204)),
        ("notta", notta_body(kind="dte.never_heard_of", extra=[1]), {}, ("verified", 204)),
        ("notta", notta_body(), {"keys": []}, ("unverified", 204)),
        ("notta", notta_body(), {"keys": [key(None)]}, ("unverified", 503)),
        ("notta", notta_body(), {"keys": [key("other"), key(None, 2)]}, ("unverified", 503)),
        ("notta", notta_body(), {"keys": [key(None), key(SECRET, 2)]}, ("verified", 204)),
        ("notta", notta_body(), {"keys": [key("other")]}, ("bad_signature", 401)),
        ("notta", notta_body(), {"keys": [key("other")], "at": NOW - 999}, ("bad_signature", 401)),
        ("notta", notta_body(), {"environment": "prod"}, ("foreign", 403)),
        ("notta", b"[1]", {}, ("bad_payload", 400)),
        ("notta", b'{"id":{"a":1}}', {}, ("bad_payload", 400)),
        ("notta", b"[" * 100_000 + b"]" * 100_000, {}, ("bad_payload", 400)),
        ("notta", b'{"id":"\\ud800","type":"\\u0000"}', {}, ("verified", 204)),
        ("apifact", apifact_body(schemaVersion="2.0"), {}, ("unsupported", 422)),
        ("apifact", apifact_body(schemaVersion=1.0), {}, ("unsupported", 422)),
        ("cufy", cufy_body(), {"company_id": "acme", "environment": "test"}, ("verified", 204)),
        ("cufy", cufy_body(), {"company_id": "other"}, ("foreign", 403)),
        ("cufy", cufy_body().ljust(8192), {}, ("verified", 204)),
        ("cufy", cufy_body().ljust(8193), {"keys": []}, ("too_large", 413)),
        ("cufy", cufy_body(), {"keys": [key(key_id="k1")]}, ("verified", 204)),
        ("cufy", cufy_body(), {"keys": [key(key_id="k2")]}, ("bad_signature", 401)),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_verdict_and_reply(vendor, body, options, expected):
    assert outcome(vendor, body, **options) == expected


def test_a_retired_secret_verifies_only_what_was_signed_before():
    retired = [key(retired_at=(NOW - 10) * 1000)]
    assert outcome("notta", notta_body(), retired, at=NOW - 11)[0] == "verified"
    assert outcome("notta", notta_body(), retired, at=NOW - 10)[0] == "bad_signature"


@given(vendor=st.sampled_from(PLAIN_HMAC), body=st.binary(max_size=200))
def test_what_is_signed_verifies_and_one_more_byte_does_not(vendor, body):
    profile = PROFILES[vendor]
    secret = random_secret(profile.signature)
    request = sign(profile.signature, Request("POST", b"/", (), body), secret, NOW)
    headers = [(name.decode(), value.decode()) for name, value in request.headers]
    assert verify_delivery(vendor, body, headers, [key(secret)]).verdict in AUTHENTIC
    assert verify_delivery(vendor, body + b" ", headers, [key(secret)]).verdict is Verdict.BAD_SIGNATURE


@given(
    vendor=st.sampled_from(IN_A_HEADER),
    text=st.text("tsvh01=,; af9-+.\xe9", max_size=40),
    stamp=st.text("0123456789 -x", max_size=30),
)
def test_no_broken_header_passes_or_raises(vendor, text, stamp):
    scheme = PROFILES[vendor].signature
    headers = [
        (scheme.header[0], text),
        *((name, stamp) for name in scheme.timestamp_header + scheme.id_header),
    ]
    assert verify_delivery(vendor, b"{}", headers).verdict in (Verdict.MALFORMED, Verdict.BAD_SIGNATURE)
