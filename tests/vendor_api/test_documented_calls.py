"""The client against the literal requests and replies on the vendors' pages, with no sandbox between."""

import json
import uuid

import pytest

from hookscope.errors import HookscopeError
from hookscope.store.subscriptions import subscribed_events
from hookscope.usecases.sources.manage import all_sources, source_named
from hookscope.usecases.sources.secrets import api_key_of, set_api_key
from tests.support.traffic import apifact_body, cufy_body, notta_body
from tests.support.vendor_apis import API_KEY, HOOK_URL, NEW_SECRET, NOTTA_ID, NOTTA_SUBSCRIPTION, reply

EVENTS = "dte.emitted,dte.status_changed,dte.rejected"
APIFACT = "/api/v2/webhooks/subscriptions"


def test_notta_create(cli, vendor, keyring, workspace):
    vendor.source()
    vendor.replies["POST"] = reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
    assert subscribed_events(workspace.log, "notta") is None
    result = cli("subs", "create", "notta", "--url", HOOK_URL, "--events", EVENTS)
    [call] = vendor.calls("POST")
    assert call.target == "/api/v1/webhooks"
    assert call.header("Authorization") == f"Bearer {API_KEY}"
    assert call.header("Content-Type") == "application/json"
    assert uuid.UUID(call.header("Idempotency-Key"))
    assert json.loads(call.body) == {"url": HOOK_URL, "events": EVENTS.split(",")}
    assert NOTTA_ID in result.stdout
    assert NEW_SECRET not in result.output
    assert keyring.values() == [NEW_SECRET, API_KEY]
    assert subscribed_events(workspace.log, "notta") == set(EVENTS.split(","))


def test_notta_list(cli, vendor, workspace):
    vendor.source()
    vendor.replies["GET"] = reply(200, {"webhooks": [NOTTA_SUBSCRIPTION], "warnings": []})
    [listed] = cli.json("subs", "list", "notta")
    assert vendor.calls()[0].target == "/api/v1/webhooks"
    assert (
        listed.items() >= {"id": NOTTA_ID, "url": HOOK_URL, "state": "active", "environment": "cert"}.items()
    )
    assert subscribed_events(workspace.log, "notta") is None  # It delivers somewhere else.


QUEUED = {"delivery_id": str(uuid.uuid4()), "event_id": "evt_7", "status": "pending"}


@pytest.mark.parametrize(
    ("name", "command", "answer", "call", "body"),
    [
        (
            "notta",
            "rotate --yes",
            reply(200, {"secret": NEW_SECRET}),
            "POST /api/v1/webhooks/7/rotate-secret",
            None,
        ),
        ("notta", "test --timeout 0", reply(202, QUEUED), "POST /api/v1/webhooks/7/test", None),
        ("notta", "delete --yes", reply(204), "DELETE /api/v1/webhooks/7", None),
        ("apifact", "rotate --yes", reply(201, {"secret": "s"}), f"POST {APIFACT}/7/secret-rotations", None),
        ("apifact", "pause", reply(200, {}), f"PATCH {APIFACT}/7", {"status": "PAUSED"}),
        ("apifact", "resume", reply(204), f"PATCH {APIFACT}/7", {"status": "ACTIVE"}),
        ("apifact", f"update --url {HOOK_URL}", reply(200, {}), f"PATCH {APIFACT}/7", {"url": HOOK_URL}),
        (
            "apifact",
            "update --events document.failed",
            reply(204),
            f"PATCH {APIFACT}/7",
            {"events": ["document.failed"]},
        ),
        ("apifact", "delete --yes", reply(204), f"DELETE {APIFACT}/7", None),
    ],
)
def test_each_call_on_one_subscription(cli, vendor, name, command, answer, call, body):
    vendor.source(name)
    vendor.replies[call.split()[0]] = answer
    cli("subs", *command.split(), name, 7)
    [made] = vendor.calls()
    assert (f"{made.method} {made.target}", json.loads(made.body or "null")) == (call, body)


@pytest.mark.parametrize("wrap", [list, lambda items: {"anything": items, "total": 1}])
def test_apifact_lists_are_read_bare_or_under_one_key(cli, vendor, wrap):
    vendor.source("apifact")
    vendor.replies["GET"] = reply(200, wrap([{"id": 5, "url": HOOK_URL, "events": [], "status": "PAUSED"}]))
    assert [(each["id"], each["state"]) for each in cli.json("subs", "list", "apifact")] == [("5", "paused")]
    assert vendor.calls()[0].target == APIFACT


def test_a_user_overrides_an_assumption_in_a_file(cli, vendor, workspace, keyring):
    workspace.folders.vendors.mkdir(parents=True)
    (workspace.folders.vendors / "apifact.toml").write_text(
        '[api]\nauth_header = "X-Api-Key"\nauth_prefix = ""\nrequest.events = "eventTypes"\n'
        'reply = { id = ["data.id"], secret = ["data.signingSecret"] }'
    )
    vendor.source("apifact", key="plain-key")
    vendor.replies["POST"] = reply(201, {"data": {"id": "s1", "signingSecret": "xyz"}})
    cli("subs", "create", "apifact", "--url", HOOK_URL)
    [call] = vendor.calls("POST")
    assert (call.header("X-Api-Key"), call.header("Authorization")) == ("plain-key", None)
    assert len(json.loads(call.body)["eventTypes"]) == 8
    assert "xyz" in keyring.values()


@pytest.mark.parametrize(
    ("name", "body", "command", "target"),
    [
        ("notta", notta_body(document="a/b"), "show", "/api/v1/dtes/a%2Fb"),
        ("notta", notta_body(), "history", "/api/v1/dtes/doc-1/events"),
        ("apifact", apifact_body(), "show", "/api/v2/documents/doc-1"),
        ("cufy", cufy_body(), "show", "/v1/documents/doc-1"),
    ],
)
def test_state_is_shown_as_it_came(cli, vendor, receiver, name, body, command, target):
    vendor.source(name)
    receiver.deliver(body, name)
    vendor.replies["GET"] = reply(200, b'{"total":1180.00}')
    assert '"total": 1180.00' in cli("state", command, 1).stdout
    assert vendor.calls()[0].target == target


def test_catching_up_starts_at_the_last_observed_instant(cli, vendor, receiver):
    vendor.source()
    receiver.deliver(notta_body("e1", document="seen", at="2026-08-25T13:00:00-04:00"))
    receiver.deliver(notta_body("e2", document="moved", at="2026-08-25T16:30:00Z"))
    moved = [{"id": "seen", "sii_status": "sending"}, {"id": "moved", "sii_status": "EPR"}, {"id": "new"}]
    vendor.replies["GET"] = reply(200, {"data": moved, "has_more": True})
    result = cli("state", "catch-up", "notta", "--json")
    assert vendor.calls()[0].target == "/api/v1/dtes?polled_since=2026-08-25T13%3A00%3A00-04%3A00"
    assert [
        (each["document_id"], each["reason"]) for each in map(json.loads, result.stdout.splitlines())
    ] == [
        ("moved", "sii_status sending → EPR"),
        ("new", "No delivery at all"),
    ]
    assert "list goes on" in result.stderr
    assert "form such as" in cli("state", "catch-up", "notta", "--since", "lately", status=1).stderr


@pytest.mark.parametrize(
    ("name", "command", "advice"),
    [
        ("notta", "pause notta 7", "Register it again"),
        ("notta", "update notta 7", "Register it again"),
        ("cufy", "list cufy", "knows no API for subscriptions"),
        ("cufy", "rotate cufy 7 --yes", "add each secret here"),
        ("notta", "delete notta 7", "erases its whole record"),
        ("notta", "rotate notta 7", "stops signing with the old secret at once"),
        ("notta", "delete notta .. --yes", "is not an id"),
        ("notta", f"create notta --url {HOOK_URL} --events dte.lost", "no event named dte.lost"),
        ("notta", "create notta --url https://localhost/x", "not public"),
    ],
)
def test_what_cannot_be_done_is_not_sent(cli, vendor, name, command, advice):
    vendor.source(name)
    assert advice in cli("subs", *command.split(), status=1).stderr
    assert vendor.calls() == []


@pytest.mark.parametrize(
    ("answer", "advice"),
    [
        (reply(400, {"code": "idempotency_key_missing"}), "got no idempotency key"),
        (reply(422, {"error": {"code": "invalid_webhook_url"}}), "must be public"),
        (reply(409, {"error": "webhook_endpoint_disabled", "detail": {"disabled_reason": "down"}}), ": down"),
        (reply(401, {"message": f"bad key {API_KEY}\x1b[2J"}), "Enter a valid one"),
        (reply(403), "more permissions"),
        (reply(404, b"<html>"), "another environment"),
        (reply(429, Retry_After=120), "Try again in 120 s"),
        (reply(429, Retry_After="Fri, 01 Jan 2100 00:00:00 GMT"), "days"),
        (reply(429, Retry_After="soon"), "Wait a little"),
        (reply(502, b"\xff\xfe"), "fault on its side (502)"),
        (reply(307, Location="/elsewhere"), "not followed"),
        (reply(202, b"<html>"), "not JSON"),
        (reply(202, b"[" * 100_000), "not JSON"),
        (reply(202, {"ok": True}), "lacks the fields"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_each_refusal_is_one_line_that_says_what_to_do(cli, vendor, answer, advice):
    vendor.source()
    vendor.replies["POST"] = answer
    [line] = cli("subs", "test", "notta", 7, status=1).stderr.splitlines()
    assert advice in line
    assert API_KEY not in line
    assert "\x1b" not in line
    assert len(vendor.calls()) == 1


def test_only_a_call_that_is_safe_to_repeat_waits_out_a_429(cli, vendor):
    vendor.source()
    answers = iter([reply(429, Retry_After=0), reply(200, {"webhooks": []})])
    vendor.replies = {"GET": lambda: next(answers), "POST": reply(429, Retry_After=0)}
    assert cli.json("subs", "list", "notta") == []
    cli("subs", "rotate", "notta", 7, "--yes", status=1)
    assert [each.method for each in vendor.calls()] == ["GET", "GET", "POST"]


def test_a_key_is_never_set_up_to_travel_in_the_clear(add_source, workspace):
    with pytest.raises(HookscopeError, match="https"):
        add_source("apifact", api_url="http://api.example.com")
    assert all_sources(workspace) == []


def test_another_api_key_forgets_the_listing(cli, vendor, workspace):
    source = vendor.source()
    vendor.replies["GET"] = reply(
        200, {"webhooks": [{**NOTTA_SUBSCRIPTION, "url": "https://a.example/notta"}]}
    )
    cli("subs", "list", "notta")
    assert "dte.emitted" in subscribed_events(workspace.log, "notta")
    set_api_key(workspace, source, "other")
    assert subscribed_events(workspace.log, "notta") is None
    assert "PRODUCTION" in cli("subs", "list", "notta").stderr


def test_neither_key_nor_host_follows_a_source_to_another_vendor(cli, vendor, workspace):
    vendor.source()
    cli("source", "edit", "notta", "--vendor", "apifact")
    assert [each["api_url"] for each in cli.json("source", "list")] == [None]
    assert api_key_of(workspace, source_named(workspace, "notta")) is None


def test_an_empty_variable_name_takes_the_api_key_away(cli, vendor):
    vendor.source()
    cli("source", "edit", "notta", "--api-key-env", "NOTTA_KEY")
    cli("source", "edit", "notta", "--api-key-env", "")
    assert "has no API key" in cli("subs", "list", "notta", status=1).stderr


def test_a_short_key_is_masked_without_spoiling_error_codes(cli, vendor):
    vendor.source(key="key")
    vendor.replies["GET"] = reply(400, {"code": "idempotency_key_missing"})
    assert "got no idempotency key" in cli("subs", "list", "notta", status=1).stderr
    assert "Bearer ••••••••" in cli("subs", "activity", "notta").stdout


def test_a_reply_that_is_too_long_is_called_that(cli, vendor):
    vendor.source()
    vendor.replies["GET"] = reply(200, ["a" * (2 << 20)])
    assert "too long" in cli("state", "catch-up", "notta", "--since", "2026-08-25", status=1).stderr


@pytest.mark.parametrize("command", ["pause", "resume", "update --events document.failed"])
def test_each_change_in_production_says_so(workspace, vendor, cli, command):
    (folder := workspace.folders.vendors).mkdir(parents=True)
    (folder / "apifact.toml").write_text('[api]\ntest_key_prefix = "test_"')
    vendor.source("apifact", key="a-live-key")
    vendor.replies["PATCH"] = reply(204)
    action, *options = command.split()
    assert "This is PRODUCTION." in cli("subs", action, "apifact", 7, *options).stderr
