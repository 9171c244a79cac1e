"""What holds for every built-in profile, and what is particular to some."""

import json
import runpy
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlencode

import pytest

from hookscope.model.request import Request
from hookscope.model.source import Source
from hookscope.scenarios.templates import build_requests
from hookscope.usecases.scenarios.catalog import built_in_scenarios
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.envelope import read_envelopes
from hookscope.vendors.payload import Payload
from tests.vendors.signing.test_providers import ALL_VECTORS

CATALOG = VendorCatalog()
FORM = {"Content-Type": "application/x-www-form-urlencoded"}
HEX, BASE64 = "ab" * 32, "A" * 43 + "="
STANDARD = {"webhook-id": "m", "webhook-timestamp": "1", "webhook-signature": f"v1,{BASE64}"}


def request(body, headers):
    text = body if isinstance(body, str) else json.dumps(body)
    return Request("POST", b"/", tuple((k.encode(), v.encode()) for k, v in headers.items()), text.encode())


def test_each_says_where_its_secret_is_and_how_it_was_confirmed():
    assert len(CATALOG.profiles) >= 60
    assert [
        name for name, each in CATALOG.profiles.items() if not (each.secret_hint and each.confirmed)
    ] == []
    assert len({each.title for each in CATALOG.profiles.values()}) == len(CATALOG.profiles)


def test_none_claims_an_sdk_that_no_test_holds_it_against():
    with_handlers = {"github", "paddle", "shopify", "slack", "standard-webhooks", "stripe"}
    tested = with_handlers | {each.vendor for each in ALL_VECTORS}
    confirmed_schemes = [CATALOG.require(name).schemes for name in tested]
    claimed = [each for each in CATALOG.profiles.values() if each.confirmed == "sdk"]
    assert [each.name for each in claimed if each.schemes not in confirmed_schemes] == []


def test_the_manuals_table_is_current():
    script = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "providers_table.py"))
    assert script["PAGE"].read_text("utf-8") == script["current_page"](), "Run packaging/dev.py providers."


def test_the_command_lists_each_with_how_it_was_confirmed(cli):
    rows = {line.split()[0]: line.split()[-1] for line in cli("vendors").stdout.splitlines() if line}
    assert list(rows)[1:4] == ["apifact", "cufy", "notta"]
    assert (rows["twilio"], rows["mailgun"], rows["telegram"], rows["xero"]) == (
        "sdk",
        "sdk",
        "library",
        "docs",
    )


def test_only_the_profile_that_is_asked_for_is_read():
    program = """
import sys
from pathlib import Path
read = []
sys.addaudithook(lambda event, details: event == "open" and read.append(str(details[0])))
from hookscope.scenarios.templates import build_requests
from hookscope.usecases.scenarios.catalog import built_in_scenarios
from hookscope.vendors.catalog import VendorCatalog
VendorCatalog().require("clerk")
print(*sorted(Path(each).stem for each in read if each.endswith(".toml")), "cryptography" in sys.modules)
"""
    said = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert said.split() == ["clerk", "standard-webhooks", "False"]


@pytest.mark.parametrize(
    ("vendor", "body", "headers", "events"),
    [
        (
            "github",
            urlencode({"payload": '{"action":"opened"}'}),
            FORM | {"X-GitHub-Event": "issues", "X-GitHub-Delivery": "d"},
            [("d", "issues.opened", None, None)],
        ),
        (
            "stripe",
            {"id": "evt", "type": "v1.x", "created": "2027-01-02T10:00:00Z", "related_object": {"id": "mtr"}},
            {},
            [("evt", "v1.x", "mtr", "2027-01-02T10:00:00Z")],
        ),
        ("slack", urlencode({"payload": '{"type":"shortcut"}'}), FORM, [(None, "shortcut", None, None)]),
        (
            "twilio",
            "MessageSid=SM1&SmsStatus=sent",
            FORM | {"I-Twilio-Idempotency-Token": "t"},
            [("t", "sent", "SM1", None)],
        ),
        (
            "sendgrid",
            [{"sg_event_id": each, "event": "open", "sg_message_id": "m", "timestamp": 5} for each in "ab"],
            {},
            [("a", "open", "m", "5"), ("b", "open", "m", "5")],
        ),
        (
            "pusher",
            {"time_ms": 9, "events": [{"name": "member_added", "channel": "c"}]},
            {},
            [(None, "member_added", "c", "9")],
        ),
        (
            "meta",
            {
                "entry": [
                    {
                        "changes": [
                            {"field": "messages", "value": {kind: [{"id": "w", "timestamp": "7", **more}]}}
                        ]
                    }
                    for kind, more in (("messages", {}), ("statuses", {"status": "read"}))
                ]
            },
            {},
            [("w", "messages", "w", "7"), (None, "messages.read", "w", "7")],
        ),
        ("meta", {"object": "page", "entry": [{"messaging": []}]}, {}, [(None, "page", None, None)]),
        ("xero", {"events": []}, {}, []),
    ],
    ids=lambda value: value[:9] if isinstance(value, str) else "",
)
def test_the_events_of_a_delivery(vendor, body, headers, events):
    found = read_envelopes(CATALOG.require(vendor), Source("s", vendor), Payload(request(body, headers)))
    assert [(each.event_id, each.event_type, each.document_id, each.order_text) for each in found] == events


@pytest.mark.parametrize(
    ("headers", "candidates"),
    [
        ({"X-Hub-Signature-256": f"sha256={HEX}", "X-Hub-Signature": f"sha1={HEX[:40]}"}, ["meta"]),
        (
            {"X-Hub-Signature-256": f"sha256={HEX}", "X-Hub-Signature": "sha1=", "X-GitHub-Event": "push"},
            ["github"],
        ),
        ({"X-Hub-Signature": f"sha256={HEX}", "X-Event-Key": "repo:push"}, ["bitbucket"]),
        ({"X-Hub-Signature": f"sha1={HEX[:40]}", "X-Hook-Id": "1"}, ["nfeio"]),
        ({"X-Signature": HEX}, ["lemonsqueezy"]),
        ({"X-Signature": f"ts=1,v1={HEX}"}, ["mercadopago"]),
        ({"X-Signature": BASE64}, []),
        ({"Digest": BASE64}, ["conekta"]),
        ({"Digest": f"SHA-256={BASE64}"}, []),
        ({"Webhook-Signature": HEX}, ["gocardless"]),
        (STANDARD | {"X-Gitlab-Event": "Push Hook"}, ["gitlab-signing"]),
        (
            {name.replace("webhook", "svix"): value for name, value in STANDARD.items()},
            ["standard-webhooks", "clerk", "resend"],
        ),
    ],
)
def test_vendors_that_share_a_header_are_told_apart(headers, candidates):
    assert [each.name for each in CATALOG.candidates(request({}, headers))] == candidates


@pytest.mark.parametrize("vendor", ["adyen", "paddle", "shopify", "wompi"])
def test_a_sample_sequence_is_about_one_document_and_in_order(vendor):
    profile = CATALOG.require(vendor)
    requests = build_requests(built_in_scenarios(profile)[0], {}, 1_790_000_000_000)
    first, *_rest, last = [
        event for each in requests for event in read_envelopes(profile, Source("s", vendor), Payload(each))
    ]
    assert first.document_id == last.document_id is not None
    assert first.order_value < last.order_value
