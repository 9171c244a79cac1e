"""GoCardless's batches, written by hand and put straight into a log."""

import hmac
import json

from tests.support.seeding import put, request_with
from tests.support.traffic import SECRET


def payment_event(written):
    """`"e1 confirmed PM1 5"` is the event e1, which confirmed the payment PM1 at second 5."""
    event, action, payment, second, *more = written.split()
    return {
        "id": event,
        "created_at": f"2026-08-25T16:00:{int(second):02}.000Z",
        "resource_type": "payments",
        "action": action,
        "links": {"payment": payment},
        "metadata": dict(each.split("=") for each in more),
    }


def batch_request(*events, secret=SECRET):
    body = json.dumps({"events": [payment_event(each) for each in events]}).encode()
    return request_with(body, [("Webhook-Signature", hmac.digest(secret.encode(), body, "sha256").hex())])


def put_batch(workspace, *events, secret=SECRET, **known):
    return put(workspace, batch_request(*events, secret=secret), "gocardless", **known)
