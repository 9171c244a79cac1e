import base64
import hmac
import json
import time

from hookscope.gui.vendors.dialog import SecretStep
from hookscope.usecases.deliveries.inspection import inspect
from tests.support.logs import flags, verdicts

SECRET = "a made-up secret"


def acme(client, event, sequence):
    body = json.dumps({"uid": event, "kind": "bill.paid", "bill": {"ref": "B-7", "step": sequence}}).encode()
    now = int(time.time())
    digest = base64.b64encode(hmac.digest(SECRET.encode(), b"%d|%s" % (now, body), "sha512")).decode()
    return client.post("/acme", body, [("Acme-Time", now), ("Acme-Proof", f"sha512={digest}")])


def test_a_made_up_sha512_vendor_is_added_through_the_window(ui, workspace, cli, receiver):
    client = receiver
    acme(client, "second", 2)
    ui.select(1)
    ui.press("New vendor from this delivery…")
    ui.type("Secret", "not it")
    ui.press("Find the recipe")
    ui.sees("No common recipe")
    ui.type("Secret", SECRET)
    ui.press("Find the recipe")
    ui.sees("HMAC-SHA512 of {timestamp}|{body}")
    ui.pick("Event id", "uid  =  second")
    ui.pick("Document id", "bill.ref  =  B-7")
    ui.pick("Order", "bill.step  =  2")
    ui.press("Save the vendor")
    ui.until(lambda: ui.column("Verdict") == ["Verified"] and ui.column("Event") == ["bill.paid"])

    assert [acme(client, "first", 1), acme(client, "second", 2)] == [204, 204]
    assert (verdicts(workspace), flags(workspace)) == (["verified"] * 3, ["", "out_of_order", "duplicate"])
    assert SECRET not in (workspace.folders.vendors / "acme.toml").read_text()
    cli("send", "acme", "rejected", "--to", f"{client.url}/acme")
    cli("check", "acme", "--to", f"{client.url}/acme")


def test_a_known_vendor_is_offered_first(ui, workspace, receiver):
    body = b'{"meta":{"event_name":"order_created"}}'
    receiver.post("/shop", body, [("X-Signature", hmac.digest(SECRET.encode(), body, "sha256").hex())])
    ui.select(1)
    SecretStep(ui.window, inspect(workspace, 1)).open()
    ui.type("Secret", SECRET)
    ui.press("Find the recipe")
    ui.sees("Hookscope knows this recipe")
    ui.pick("Vendor", "Lemon Squeezy")
    ui.press("Continue")
    ui.until(lambda: ui.column("Verdict") == ["Verified"] and ui.column("Event") == ["order_created"])


def test_the_command_line_learns_too(cli, receiver):
    acme(receiver, "a", 1)
    assert "event_type: kind" in cli("vendors", "learn", 1, "Acme", "--event-id", "uid", input=SECRET).stdout
    assert "Acme-Proof" in cli("vendors").stdout
    assert "taken" in cli("vendors", "learn", 1, "notta", input=SECRET, status=1).stderr


def test_a_bad_profile_gets_a_banner_until_it_is_mended(ui, workspace):
    workspace.folders.vendors.mkdir(parents=True)
    path = workspace.folders.vendors / "notta.toml"
    path.write_text("signature.tolerance = -1")
    ui.sees("notta.toml: signature.tolerance: Expected a whole number >= 0")
    path.write_text("signature.tolerance = 100")
    ui.until(lambda: "notta.toml" not in ui.words())
