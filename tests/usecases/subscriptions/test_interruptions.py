"""A request for a secret that has no outcome is spoken of until it is resolved."""

import threading

import pytest

from hookscope.usecases.sources.secret_problems import interrupted_requests
from tests.support.seeding import put, signed_request
from tests.support.traffic import SECRET, eventually, notta_body
from tests.support.vendor_apis import HOOK_URL, NEW_SECRET, NOTTA_ID, NOTTA_SUBSCRIPTION, reply

CREATE = ("subs", "create", "notta", "--url", HOOK_URL, "--events", "dte.emitted", "--yes")
ROTATE = ("subs", "rotate", "notta", NOTTA_ID, "--yes")
ISSUED = reply(200, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})


@pytest.fixture(autouse=True)
def subscribed(vendor):
    vendor.source(secret=SECRET)
    vendor.replies = {"GET": reply(200, {"webhooks": [NOTTA_SUBSCRIPTION]}), "DELETE": reply(204)}


def test_a_killed_rotation_is_named_at_the_next_start_and_beside_the_failures(workspace, cli, vendor):
    earlier, release = put(workspace, signed_request(notta_body(), secret="wrong")), threading.Event()
    vendor.replies["POST"] = lambda: release.wait(20) and ISSUED
    process = cli.start(*ROTATE)
    eventually(lambda: vendor.calls("POST"))
    assert interrupted_requests(workspace) == []
    process.kill()
    process.wait()
    release.set()

    failed = put(workspace, signed_request(notta_body(), secret=NEW_SECRET))
    assert f"(subscription {NOTTA_ID}) was interrupted" in cli("log").stderr
    assert "was interrupted" in cli("show", failed).stdout
    assert "was interrupted" not in cli("show", earlier).stdout
    cli(*ROTATE)
    assert "was interrupted" not in cli("show", failed).output
    assert list(workspace.folders.data.glob("*request*")) == []


@pytest.mark.parametrize("request_", [ROTATE, CREATE], ids=["rotate", "create"])
@pytest.mark.parametrize(
    "remedy",
    [
        ROTATE,
        (*ROTATE, "--print-secret"),
        ("subs", "delete", "notta", NOTTA_ID, "--yes"),
        ("secret", "add", "notta"),
        ("secret", "dismiss", "notta"),
    ],
    ids=["rotate", "print", "delete", "add", "dismiss"],
)
def test_an_outcome_in_doubt_stands_until_it_is_resolved(workspace, cli, vendor, request_, remedy):
    vendor.replies["POST"] = reply(502)
    cli(*request_, status=1)
    assert cli("subs", "list", "notta").stderr.count("was interrupted") == 1
    vendor.replies["POST"] = ISSUED
    cli(*remedy, input=NEW_SECRET)
    assert interrupted_requests(workspace) == []


def test_a_refusal_is_no_interruption_and_resolves_none(workspace, cli, vendor):
    for status, left in ((403, 0), (502, 1), (502, 1), (403, 1)):
        vendor.replies["POST"] = reply(status)
        cli(*ROTATE, status=1)
        assert len(interrupted_requests(workspace)) == left


def test_creating_again_resolves_an_interrupted_creation(workspace, cli, vendor):
    vendor.replies["POST"] = reply(502)
    cli(*CREATE, status=1)
    vendor.replies["POST"] = ISSUED
    assert HOOK_URL in cli(*CREATE).stderr
    assert interrupted_requests(workspace) == []


def test_the_window_says_so_until_it_is_dismissed(workspace, cli, vendor, open_ui):
    vendor.replies["POST"] = reply(502)
    cli(*ROTATE, status=1)
    ui = open_ui()
    ui.sees("was interrupted")
    ui.press("Dismiss")
    ui.until(lambda: "was interrupted" not in ui.words())
    assert interrupted_requests(workspace) == []
