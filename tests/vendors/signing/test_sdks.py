"""The vendors' own libraries accept what we sign, and we accept what they sign."""

import time
from datetime import UTC, datetime

import pytest
import stripe
from slack_sdk.signature import SignatureVerifier
from standardwebhooks import Webhook, WebhookVerificationError

from hookscope.model.request import Request
from hookscope.vendors.signing.signature import random_secret, sign
from tests.vendors.signing.test_verify import PROFILES, key, verify_delivery

BODY = '{"id": "evt_1",  "name": "Ñandú"}'


def ours(vendor):
    scheme = PROFILES[vendor].signature
    secret = random_secret(scheme)
    request = sign(scheme, Request("POST", b"/", (), BODY.encode()), secret, int(time.time()))
    return secret, {name.decode(): value.decode() for name, value in request.headers}


def verdict(vendor, secret, headers):
    return verify_delivery(
        vendor, BODY.encode(), headers.items(), [key(secret)], int(time.time() * 1000)
    ).verdict


def test_stripe():
    secret, headers = ours("stripe")
    assert stripe.WebhookSignature.verify_header(BODY, headers["Stripe-Signature"], secret, 300)
    with pytest.raises(stripe.SignatureVerificationError):
        stripe.WebhookSignature.verify_header(BODY + " ", headers["Stripe-Signature"], secret, 300)
    now = int(time.time())
    theirs = stripe.WebhookSignature._compute_signature(f"{now}.{BODY}", secret)
    assert verdict("stripe", secret, {"Stripe-Signature": f"t={now},v1={theirs}"}) == "verified"


def test_standard_webhooks():
    secret, headers = ours("standard-webhooks")
    assert Webhook(secret).verify(BODY, headers)["id"] == "evt_1"
    with pytest.raises(WebhookVerificationError):
        Webhook(secret).verify(BODY + " ", headers)
    now = datetime.now(UTC)
    theirs = {
        "id": "msg_1",
        "timestamp": str(int(now.timestamp())),
        "signature": Webhook(secret).sign("msg_1", now, BODY),
    }
    for family in ("webhook", "svix"):
        assert (
            verdict(
                "standard-webhooks", secret, {f"{family}-{name}": value for name, value in theirs.items()}
            )
            == "verified"
        )


def test_slack():
    secret, headers = ours("slack")
    verifier, now = SignatureVerifier(secret), str(int(time.time()))
    assert verifier.is_valid_request(BODY, headers)
    assert not verifier.is_valid_request(BODY + " ", headers)
    theirs = {
        "X-Slack-Request-Timestamp": now,
        "X-Slack-Signature": verifier.generate_signature(timestamp=now, body=BODY),
    }
    assert verdict("slack", secret, theirs) == "verified"
