import json
import re
import socket

import httpx
import pytest

from hookscope.errors import HookscopeError
from hookscope.usecases.sources.secrets import live_keys
from hookscope.usecases.subscriptions.create_rotate import create_subscription, rotate_secret
from hookscope.usecases.subscriptions.manage import fetch_subscriptions
from hookscope.usecases.subscriptions.sandbox import (
    issue_document,
    make_sandbox_key,
    sandbox_sources,
    start_sandbox,
    stop_sandbox,
)
from hookscope.usecases.workspace import Workspace
from tests.support.logs import logged, verdicts
from tests.support.traffic import eventually, signature_headers

NOTTA_KEY = "ntt_cert_hookscope_sandbox"


def call(source, method, path, key=NOTTA_KEY, headers=(), **options):
    headers = {"Authorization": f"Bearer {key}", **dict(headers)}
    return httpx.request(method, source.api_url + path, headers=headers, trust_env=False, **options)


def subscribe(cli, name, url, *options):
    return cli.json("subs", "create", name, "--url", url, *options)[0]


def test_the_command_line_journey(cli, workspace):
    _listening, client = cli.listen()
    process = cli.start("sandbox", "--speed", 1000)
    lines = [process.stdout.readline() for _vendor in range(3)]
    assert len({re.search(r"sandbox on (http://127.0.0.1:\d+)", line)[1] for line in lines}) == 3

    identity = subscribe(cli, "notta-sandbox", f"{client.url}/notta-sandbox")["id"]
    cli("subs", "rotate", "notta-sandbox", identity, "--yes")
    [result] = cli.json("subs", "test", "notta-sandbox", identity)
    assert (result["verdict"], result["local"], result["event_id"]) == (
        "verified",
        False,
        logged(workspace)[0].event_id,
    )
    cli("sandbox", "key", "cufy-sandbox")
    assert "A local test" in cli("subs", "test", "cufy-sandbox").stdout
    subscribe(cli, "apifact-sandbox", f"{client.url}/apifact-sandbox")
    for name in ("notta", "apifact", "cufy"):
        cli("sandbox", "issue", f"{name}-sandbox")
    eventually(lambda: verdicts(workspace) == ["verified"] * 13)
    assert "agrees" in cli("state", "show", logged(workspace, "type:dte.accepted")[0].id).stderr

    process.terminate()
    assert process.wait() == 0
    assert "not running" in cli("subs", "list", "notta-sandbox", status=1).stderr


def test_nottas_documented_errors(sandbox, handler):
    notta, once = sandbox["notta"], {"Idempotency-Key": "1"}
    wanted = {"url": handler.url, "events": ["dte.emitted"]}
    assert call(notta, "GET", "/api/v1/webhooks", key="wrong").status_code == 401
    assert call(notta, "DELETE", "/api/v1/webhooks/none").status_code == 404
    assert call(notta, "POST", "/api/v1/webhooks", json=wanted).json()["code"] == "idempotency_key_missing"
    assert call(notta, "POST", "/api/v1/webhooks", headers=once, content=b"\xff").status_code == 400
    refused = call(
        notta, "POST", "/api/v1/webhooks", headers=once, json={**wanted, "url": "https://a.internal"}
    )
    assert (refused.status_code, refused.json()["code"]) == (422, "invalid_webhook_url")
    first, again = (call(notta, "POST", "/api/v1/webhooks", headers=once, json=wanted) for _time in range(2))
    assert (first.status_code, again.status_code, again.json()["id"]) == (201, 200, first.json()["id"])
    assert "secret" not in call(notta, "GET", "/api/v1/webhooks").text


def test_apifact_asks_for_its_permission(cli, sandbox):
    cli("secret", "api-key", "apifact-sandbox", input="hookscope_sandbox_read_only")
    assert "Subscriptions need webhooks:manage" in cli("subs", "list", "apifact-sandbox", status=1).stderr


def test_notta_tries_five_times_and_disables_after_three(cli, sandbox, handler):
    handler.answer = lambda request: (302, b"", {"Location": "/moved"})
    identity = subscribe(cli, "notta-sandbox", handler.url, "--events", "dte.emitted")["id"]
    for done in (5, 10, 15):
        assert cli.json("subs", "list", "notta-sandbox")[0]["state"] == "active"
        cli("sandbox", "issue", "notta-sandbox")
        eventually(lambda done=done: len(handler.received) == done)
    eventually(lambda: cli.json("subs", "list", "notta-sandbox")[0]["state"] == "disabled")
    assert {each.target for each in handler.received} == {"/"}
    assert "ran out of attempts" in cli("subs", "test", "notta-sandbox", identity, status=1).stderr

    cli("subs", "register-again", "notta-sandbox", identity, "--yes")
    [renewed] = cli.json("subs", "list", "notta-sandbox")
    assert (renewed["state"], renewed["events"]) == ("active", ["dte.emitted"])


def test_apifact_tries_twelve_times_with_the_same_bytes(cli, sandbox, handler):
    handler.answer = lambda request: 500
    made = subscribe(cli, "apifact-sandbox", handler.url, "--events", "document.failed", "--print-secret")
    cli("sandbox", "issue", "apifact-sandbox", "failed")
    eventually(lambda: len(handler.received) == 12)
    assert [int(each.header("Apifact-Delivery-Attempt")) for each in handler.received] == list(range(1, 13))
    [body] = {each.body for each in handler.received}
    assert json.loads(body)["subscriptionId"] == made["id"]
    last = handler.received[-1]
    assert set(signature_headers("apifact", body, made["secret"], last.header("Apifact-Timestamp"))) <= set(
        last.headers
    )


def test_a_test_that_goes_astray_says_what_to_check(cli, sandbox, handler, receiver):
    elsewhere = subscribe(cli, "notta-sandbox", handler.url)["id"]
    assert "tunnel is up" in cli("subs", "test", "notta-sandbox", elsewhere, "--timeout", 1, status=1).stderr
    misspelt = subscribe(cli, "notta-sandbox", f"{receiver.url}/nota")["id"]
    assert "went to inbox" in cli("subs", "test", "notta-sandbox", misspelt, status=1).stderr


@pytest.mark.parametrize("has_keyring", [True, False])
def test_subscriptions_and_secrets_outlast_a_restart(workspace, keyring, handler, has_keyring):
    if not has_keyring:
        keyring.remove()
    first, second = (Workspace(workspace.folders, long_running=True) for _run in range(2))
    running, sources = start_sandbox(first), sandbox_sources(first)
    make_sandbox_key(first, sources["cufy"], handler.url)
    for vendor, event in [("notta", "dte.emitted"), ("apifact", "document.validated")]:
        create_subscription(first, sources[vendor], handler.url, [event], lambda *_shown: None)
        [made] = fetch_subscriptions(first, sources[vendor])
        rotate_secret(first, sources[vendor], made.id, lambda *_shown: None)
    values = {vendor: live_keys(first, source)[0].value for vendor, source in sources.items()}
    stop_sandbox(first, running)

    running = start_sandbox(second)
    try:
        for vendor, source in sandbox_sources(second).items():
            assert [key.value for key in live_keys(second, source)] == [values[vendor]]
            issue_document(second, source, "accepted", [(1, None)])
            sent = handler.received.pop()
            at = re.search(r"Timestamp (\d+)|Signature t=(\d+)", " ".join(map(" ".join, sent.headers)))
            assert (
                signature_headers(vendor, sent.body, values[vendor], at[1] or at[2])[vendor == "cufy"]
                in sent.headers
            )
    finally:
        stop_sandbox(second, running)
    saved = "".join(path.read_text() for path in (workspace.folders.data / "sandbox").iterdir())
    assert handler.url in saved and not any(value[-16:] in saved for value in values.values())


def test_secrets_are_retired_when_the_sandboxs_file_is_gone(cli, sandbox, handler, workspace, keyring):
    subscribe(cli, "notta-sandbox", handler.url)
    (saved := workspace.folders.data / "sandbox" / "notta.json").write_text("{")
    with pytest.raises(HookscopeError, match="Delete that file"):
        start_sandbox(workspace)
    saved.unlink()
    keyring.remove()
    stop_sandbox(workspace, start_sandbox(workspace))
    assert cli.json("secret", "list", "notta-sandbox")[0]["retired_at"]


def test_a_port_in_use_is_explained(workspace):
    with (
        socket.create_server(("127.0.0.1", 0)) as taken,
        pytest.raises(HookscopeError, match="cannot use port"),
    ):
        start_sandbox(workspace, taken.getsockname()[1])


def test_a_real_source_gets_none_of_the_sandboxs_own_calls(cli, vendor):
    vendor.source()
    assert "not a sandbox source" in cli("sandbox", "issue", "notta", status=1).stderr
    assert vendor.calls() == []
