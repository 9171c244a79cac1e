import base64
import hmac

import pytest

from hookscope.model.request import Request
from hookscope.vendors.signing.detect import detect_scheme
from hookscope.vendors.signing.parse_header import parse_signature
from hookscope.vendors.signing.signature import random_secret, sign, signature_matches
from hookscope.vendors.signing.timing import on_time
from tests.support.plain_vendors import PLAIN_PROFILES
from tests.vendors.signing.test_verify import NOW, PROFILES

BODY = b'{"id":"1"}'
NOISE = ((b"Host", b"example.com"), (b"X-Request-Id", b"0123456789abcdef0123456789abcdef01234567"))


@pytest.mark.parametrize("vendor", sorted(PLAIN_PROFILES.keys() - {"apifact"}))
def test_a_scheme_learnt_from_one_delivery_verifies_the_next(vendor):
    real = PROFILES[vendor].signature
    secret = random_secret(real)
    learnt = detect_scheme(sign(real, Request("POST", b"/", NOISE, BODY), secret, NOW), secret)
    later = sign(real, Request("POST", b"/", (), b"other"), secret, NOW + 5000)
    assert signature_matches(learnt, later, parse_signature(learnt, later), learnt.key_bytes(secret))
    assert learnt.signed == real.signed


def test_milliseconds_a_hex_key_and_a_second_digest():
    stamp = b"%d" % (NOW * 1000 + 123)
    digest = base64.b64encode(hmac.digest(bytes.fromhex("a1b2c3"), BODY + b"|" + stamp, "sha384"))
    header = b"s=%s;s=%s;at=%s" % (b"A" * 64, digest, stamp)
    request = Request("POST", b"/", ((b"Proof", header),), BODY)
    scheme = detect_scheme(request, "key_a1b2c3")
    assert (scheme.format, scheme.signed, scheme.key) == (
        "s={digest};at={timestamp}",
        "{body}|{timestamp}",
        "hex",
    )
    signature = parse_signature(scheme, request)
    assert [on_time(scheme, signature, (NOW + late) * 1000) for late in (299, 302)] == [True, False]


def test_the_wrong_secret_finds_nothing():
    assert (
        detect_scheme(
            sign(PROFILES["stripe"].signature, Request("POST", b"/", NOISE, BODY), "right", NOW), "wrong"
        )
        is None
    )
