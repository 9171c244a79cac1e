"""A secret is shown once: it must end up in the keyring or before the user, and nowhere else."""

import json
import os
import shutil
import subprocess
import sys
import threading

import pytest

from hookscope.usecases.sources.secrets import add_secret, secrets_of
from tests.support.logs import verdicts
from tests.support.traffic import SECRET, eventually, notta_body
from tests.support.vendor_apis import API_KEY, HOOK_URL, NEW_SECRET, NOTTA_ID, NOTTA_SUBSCRIPTION, reply

CREATE = ("subs", "create", "notta", "--url", HOOK_URL, "--events", ",".join(NOTTA_SUBSCRIPTION["events"]))
ROTATE = ("subs", "rotate", "notta", NOTTA_ID, "--yes")
CREATED = reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
LISTED = reply(200, {"webhooks": [NOTTA_SUBSCRIPTION]})


def on_disk(workspace):
    return b"".join(path.read_bytes() for path in workspace.folders.data.iterdir()).decode("latin-1")


def idempotency_keys(vendor):
    return [each.header("Idempotency-Key") for each in vendor.calls("POST")]


def test_a_crash_mid_call_makes_no_second_subscription(cli, vendor, keyring):
    vendor.source()
    release = threading.Event()
    vendor.replies["POST"] = lambda: release.wait(20) and CREATED
    process = cli.start(*CREATE)
    eventually(lambda: vendor.calls("POST"))
    process.kill()
    process.wait()
    release.set()

    vendor.replies = {"GET": LISTED, "POST": reply(503)}
    assert "makes no second subscription" in cli(*CREATE, status=1).stderr
    vendor.replies["POST"] = reply(401)
    cli(*CREATE, status=1)
    vendor.replies["POST"] = reply(200, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
    cli(*CREATE)
    assert len(set(idempotency_keys(vendor))) == 1
    assert NEW_SECRET in keyring.values()

    assert "events come twice" in cli(*CREATE, status=1).stderr
    cli(*CREATE, "--yes")
    assert len(set(idempotency_keys(vendor))) == 2


def test_a_repeated_create_without_the_secret_points_to_rotation(cli, vendor):
    vendor.source()
    vendor.replies["POST"] = reply(200, NOTTA_SUBSCRIPTION)
    result = cli(*CREATE, status=1)
    assert NOTTA_ID in result.stderr
    assert "Rotate it" in result.stderr


def test_a_rotation_that_times_out_is_not_repeated(cli, vendor, workspace):
    workspace.folders.vendors.mkdir(parents=True)
    (workspace.folders.vendors / "notta.toml").write_text("api.timeout = 0.5")
    source, release = vendor.source(secret=SECRET), threading.Event()
    vendor.replies["POST"] = lambda: release.wait(20) and reply(500)
    assert "If the call got through" in cli(*ROTATE, status=1).stderr
    release.set()
    assert len(vendor.calls()) <= 1  # A busy machine may time out before the call arrives.
    assert [each.retired_at for each in secrets_of(workspace, source)] == [None]


def test_a_delivery_that_races_the_rotation_is_verified_again(cli, vendor, receiver, workspace):
    vendor.source(secret=SECRET)
    statuses = []

    def deliver_then_answer():
        statuses.append(receiver.deliver(notta_body("raced"), secret=NEW_SECRET))
        return reply(200, {"secret": NEW_SECRET})

    vendor.replies = {"GET": LISTED, "POST": deliver_then_answer}
    cli(*ROTATE)
    statuses += [receiver.deliver(notta_body("new"), secret=NEW_SECRET), receiver.deliver(notta_body("old"))]
    assert statuses == [401, 204, 401]
    assert verdicts(workspace) == ["verified", "verified", "bad_signature"]


@pytest.mark.parametrize(
    ("listing", "pasted"),
    [
        (reply(200, {"webhooks": [NOTTA_SUBSCRIPTION, {**NOTTA_SUBSCRIPTION, "id": "other"}]}), [SECRET]),
        (reply(503), [SECRET]),
        (LISTED, [SECRET, "the other environment's"]),
    ],
)
def test_a_secret_that_may_be_another_subscriptions_stays_live(cli, vendor, workspace, listing, pasted):
    source = vendor.source()
    for value in pasted:
        add_secret(workspace, source, value)
    vendor.replies = {"GET": listing, "POST": reply(200, {"secret": NEW_SECRET})}
    assert "Retire it yourself" in cli(*ROTATE).stderr
    assert {each.retired_at for each in secrets_of(workspace, source)} == {None}


@pytest.mark.parametrize("command", [CREATE, ROTATE])
def test_with_no_keyring_the_vendor_is_called_only_to_print(cli, vendor, keyring, monkeypatch, command):
    vendor.source()
    monkeypatch.setenv("NOTTA_KEY", API_KEY)
    cli("source", "edit", "notta", "--api-key-env", "NOTTA_KEY")
    keyring.remove()
    vendor.replies["POST"] = CREATED
    assert "--print-secret" in cli(*command, status=1).stderr
    assert vendor.calls("POST") == []
    assert cli(*command, "--print-secret").stdout == f"{NEW_SECRET}\n"


def test_a_secret_that_cannot_be_saved_is_printed(cli, vendor, keyring, workspace):
    vendor.source()
    vendor.replies["POST"] = lambda: keyring.refuse() or CREATED
    result = cli(*CREATE, "--json", status=1)
    assert json.loads(result.stdout) == {"id": NOTTA_ID, "secret_id": None, "secret": NEW_SECRET}
    assert "copy it now" in result.stderr
    assert NEW_SECRET not in result.stderr + on_disk(workspace)


@pytest.mark.parametrize(
    "body",
    [b'{"data":{"value":"only-copy"}}', b"only-copy", b'["only-copy"]', b'{"secret":{"id":"only-copy"}}'],
)
@pytest.mark.parametrize("command", [CREATE, ROTATE])
def test_a_reply_of_another_shape_is_printed_and_never_recorded(cli, vendor, workspace, command, body):
    vendor.source()
    vendor.replies["POST"] = reply(201, body, X_Signing="only-copy")
    result = cli(*command, status=1)
    assert body.decode() in result.stdout
    assert "only-copy" not in result.stderr + on_disk(workspace)


def test_the_activity_shows_calls_without_credentials(cli, vendor, workspace):
    vendor.source("apifact", key="plain/key", secret="plain-secret")
    vendor.replies["GET"] = reply(500, b'{"echo":"plain\\/key plain-secret","access_token":"t0ken","n":1.50}')
    cli("subs", "list", "apifact", status=1)
    shown = cli("subs", "activity", "apifact").stdout
    assert "Authorization: Bearer ••••••••" in shown
    assert '{"echo":"•••••••• ••••••••","access_token":"••••••••","n":1.50}' in shown
    assert "plain/key" not in on_disk(workspace)


def test_an_interruption_waits_for_the_secret(cli, vendor, keyring):
    vendor.source()
    release = threading.Event()
    vendor.replies["POST"] = lambda: release.wait(20) and CREATED
    process = cli.start(*CREATE)
    eventually(lambda: vendor.calls("POST"))
    process.press_ctrl_c()
    assert "Waiting for the vendor" in process.stderr.readline()
    release.set()
    assert process.wait() == 0
    assert NEW_SECRET in keyring.values()


@pytest.mark.skipif(not shutil.which("gnome-keyring-daemon"), reason="It needs the Secret Service of Linux.")
def test_a_real_secret_service_keeps_the_key_and_the_secret(handler, vendor, add_source, workspace, tmp_path):
    add_source(secret=None, api_url=handler.url)
    vendor.replies["POST"] = CREATED
    script = f"""
        set -e
        printf password | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null &
        trap "kill $!" EXIT
        until dbus-send --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.GetNameOwner \\
            string:org.freedesktop.secrets >/dev/null 2>&1; do sleep 0.05; done
        "$0" -m hookscope secret api-key notta
        "$0" -m hookscope {" ".join(CREATE)}
        "$0" -m hookscope secret reveal notta 2
    """
    home = tmp_path / "home"
    home.mkdir(0o700)
    environment = {**os.environ, **dict.fromkeys(["HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR"], str(home))}
    del environment["PYTHON_KEYRING_BACKEND"]
    command = ["dbus-run-session", "--", "sh", "-c", script, sys.executable]
    result = subprocess.run(command, input=API_KEY, env=environment, capture_output=True, text=True)
    assert result.stdout.endswith(f"{NEW_SECRET}\n"), result.stderr
    assert vendor.calls("POST")[0].header("Authorization") == f"Bearer {API_KEY}"
    assert list(home.glob("keyrings/*.keyring"))
    assert NEW_SECRET not in on_disk(workspace)
