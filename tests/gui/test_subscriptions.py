"""The integrator's journey through the real widgets, against the sandbox and a stand-in tunnel."""

import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from hookscope.gui.subscriptions.public_url import PublicUrl
from hookscope.model.public_url import TunnelTimings
from hookscope.sandbox.service import Sandbox
from hookscope.usecases.files import save_own_file
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secrets import keys_of
from hookscope.usecases.subscriptions.manage import fetch_subscriptions
from tests.support.logs import logged, verdicts
from tests.support.traffic import notta_body
from tests.support.vendor_apis import HOOK_URL, NEW_SECRET, NOTTA_SUBSCRIPTION, reply
from tests.support.window_driver import rows_of

KEYS = {"notta": "ntt_cert_hookscope_sandbox", "apifact": "hookscope_sandbox"}


@pytest.fixture
def api_urls(tmp_path):
    """A sandbox that the window knows nothing of, so that it is reached as a real vendor would be."""
    running = Sandbox(0, 100_000, tmp_path / "vendors", save_own_file)
    yield running.urls
    running.stop()


def listed(ui):
    return rows_of(ui.control("Subscriptions"))


def open_subscriptions(ui, source):
    ui.session.refresh()
    ui.window.sidebar.choose(source)
    ui.open_pane("Subscriptions")


def go_public(ui):
    public = ui.window.findChild(PublicUrl)
    public.timings = TunnelTimings(tick=0.02, retry_every=0.05)
    ui.press("Go public…")
    ui.press("Go public")
    ui.sees("Public: http://127.0.0.1:")
    ui.until(lambda: ui.front() is ui.window)
    return public


def connect_and_subscribe(ui, vendor, api_urls):
    open_subscriptions(ui, vendor)
    ui.press("Enter the API key…")
    ui.type("API URL", api_urls[vendor])
    ui.type("API key", KEYS[vendor])
    ui.press("Save")
    ui.sees("No subscription yet")
    public = ui.window.findChild(PublicUrl)
    if public.url is None:
        go_public(ui)
    ui.press("Subscribe…")
    assert ui.control("URL").text() == f"{public.url}/{vendor}"
    ui.press("Subscribe")
    ui.sees("The new secret is live in the receiver.")
    return public


def order(ui, scenario):
    """Issues a document once no other action is running, since its report would replace this one's."""
    ui.until(ui.control("Issue a document").isEnabled)
    ui.trigger(scenario)


def issue(ui, scenario):
    order(ui, scenario)
    ui.press("Show its deliveries")


@pytest.mark.parametrize(("vendor", "test"), [("notta", "Send a test"), ("apifact", "Send a local test")])
def test_from_an_api_key_to_a_rotated_secret(
    ui, add_source, api_urls, tunnels, keyring, workspace, vendor, test
):
    tunnels.install("ngrok")
    source = add_source(vendor, secret=None)
    ui.listen()
    assert tunnels.runs() == []
    public = connect_and_subscribe(ui, vendor, api_urls)
    ui.until(lambda: listed(ui)[0][:2] == ["Active", f"{public.url}/{vendor}"])

    ui.press(test)
    ui.sees("It is verified.")
    ui.press("Rotate the secret")
    ui.sees("Your own handler will")
    ui.press("Rotate")
    ui.sees("The secret is rotated.")
    newest = keys_of(workspace, source)[0].value
    assert newest in keyring.values()
    ui.press("Copy the secret")
    ui.until(lambda: QApplication.clipboard().text() == newest)
    ui.press(test)
    ui.press("Show it")
    ui.sees("Signed with the secret")

    first, second = logged(workspace)
    assert verdicts(workspace) == ["verified"] * 2
    assert first.secret_id != second.secret_id
    assert ("local test" in second.note) == (vendor == "apifact")
    ui.open_pane("Secrets")
    ui.until(lambda: [row[1].split()[0] for row in rows_of(ui.control("Secrets"))] == ["Live", "Retired"])


def test_a_refused_api_key_can_be_replaced_from_its_message(ui, add_source, api_urls):
    add_source("apifact", secret=None)
    open_subscriptions(ui, "apifact")
    for key, outcome in {"wrong": "did not accept the API key", KEYS["apifact"]: "No subscription"}.items():
        ui.press("Enter the API key…")
        ui.type("API URL", api_urls["apifact"])
        ui.type("API key", key)
        ui.press("Save")
        ui.sees(outcome)


def test_cufy_rotates_with_both_keys_live(ui, workspace):
    ui.listen()
    ui.press("Start the sandbox")
    ui.sees("No subscription yet")
    ui.pick("Source", "cufy-sandbox")
    ui.press("Make a key")
    ui.press("Send a local test")
    ui.sees("It is verified.")
    ui.press("Make a key")
    ui.sees("The sandbox now signs with key-")
    issue(ui, "accepted")
    ui.until(lambda: ui.column("Verdict") == ["Verified"] * 3)

    ui.select(2)
    ui.open_tab("Vendor's state")
    ui.press("Fetch the current state")
    ui.sees("resource_version 1 → 4")
    ui.open_pane("Secrets")
    table = ui.control("Secrets")
    ui.until(lambda: [(row[1], row[5] != "Never") for row in rows_of(table)] == [("Live", True)] * 2)
    table.choose(1)
    ui.press("Retire")
    ui.sees("You can make it live again")
    ui.press("Retire")
    ui.until(lambda: rows_of(table)[1][1].startswith("Retired"))


def test_a_newcomer_needs_no_account_tunnel_or_keyring(ui, keyring, tunnels):
    keyring.remove()
    ui.listen()
    ui.press("Start the sandbox")
    ui.press("Subscribe…")
    ui.press("dte.status_changed")
    ui.sees("requiere_accion")
    ui.press("Subscribe")
    ui.sees("Subscribed.")
    ui.press("Subscribe…")
    ui.sees("already delivers to this URL")
    ui.press("Cancel")
    issue(ui, "accepted")
    ui.until(lambda: ui.column("Verdict") == ["Verified"] * 2)
    ui.select(1)
    ui.open_tab("Vendor's state")
    ui.press("Fetch its history")
    ui.until(lambda: '"sii_status": "-11"' in ui.control("The vendor's reply").toPlainText())

    open_subscriptions(ui, "notta-sandbox")
    ui.press("Delete")
    ui.sees("erases its whole record")
    ui.press("Delete")
    ui.sees("No subscription yet")
    order(ui, "rejected")
    ui.sees("has issued document")
    ui.press("Catch up")
    ui.sees("Without a delivery: 1.")
    assert [row[1] for row in rows_of(ui.control("Documents that moved"))] == ["Missed", "Seen"]
    ui.press("Close")
    ui.trigger("Stop the sandbox")
    ui.sees("The sandbox is not running")


def test_apifact_pauses_resumes_and_changes(ui):
    ui.listen()
    ui.press("Start the sandbox")
    ui.sees("No subscription yet")
    ui.pick("Source", "apifact-sandbox")
    ui.press("Subscribe…")
    ui.press("Subscribe")
    ui.press("Pause")
    ui.until(lambda: listed(ui)[0][0] == "Paused")
    ui.press("Resume")
    ui.press("Edit")
    ui.press("document.pdf_ready")
    ui.press("Save")
    ui.sees("The subscription is saved.")
    ui.press("Refresh")
    ui.until(lambda: listed(ui)[0][0] == "Active" and listed(ui)[0][4].endswith("document.ambiguous"))


def test_subscriptions_follow_a_new_tunnel_and_are_silenced_on_quitting(
    ui, add_source, api_urls, tunnels, workspace
):
    tunnels.install("ngrok")
    both = [add_source(vendor, secret=None) for vendor in KEYS]
    ui.listen()
    for source in both:
        public = connect_and_subscribe(ui, source.name, api_urls)

    def at_the_vendors():
        found = (fetch_subscriptions(workspace, source_named(workspace, name)) for name in KEYS)
        return [(each.url, each.state) for own in found for each in own]

    tunnels.end()
    ui.sees("ngrok has stopped.")
    ui.sees("may no longer lead here")
    ui.press("Start it again")
    ui.press("Move…")
    ui.press("Move them")
    ui.until(lambda: ui.front() is ui.window)
    assert at_the_vendors() == [(f"{public.url}/{name}", "active") for name in KEYS]

    ui.window.close()
    ui.press("Pause or delete them")
    ui.until(lambda: not ui.window.isVisible())
    assert at_the_vendors() == [(f"{public.url}/apifact", "paused")]
    assert len(tunnels.runs()) == 2
    assert tunnels.alive() == []


def test_a_url_that_comes_back_offers_to_resume(ui, add_source, api_urls, tunnels, workspace):
    tunnels.install("ngrok")
    source = add_source("apifact", secret=None)
    ui.listen()
    public = connect_and_subscribe(ui, "apifact", api_urls)
    ui.press("Pause")
    ui.sees("Paused. Its settings")
    ui.open_pane("Deliveries")
    public.changed.emit()
    ui.sees("1 subscription on this public URL is paused.")
    ui.press("Resume")
    ui.until(lambda: "is paused" not in ui.words())
    assert [each.state for each in fetch_subscriptions(workspace, source)] == ["active"]


def test_without_a_tunnel_program_an_own_url_is_proved(ui, tunnels, handler, workspace):
    client = ui.listen()
    ui.press("Go public…")
    ui.sees("No tunnel program was found. Install cloudflared")
    ui.type("URL", handler.url)
    ui.press("Go public")
    ui.sees("it was not this receiver")
    ui.type("URL", f"{client.url}/")
    ui.press("Start anew")
    ui.sees(f"Public: {client.url}")
    assert logged(workspace) == []


def test_a_disabled_production_subscription_is_registered_again(ui, vendor):
    disabled = {
        **NOTTA_SUBSCRIPTION,
        "sii_env": "prod",
        "active": False,
        "disabled_reason": "<b>timeouts</b>",
    }
    vendor.replies |= {
        "GET": reply(200, {"webhooks": [disabled]}),
        "POST": reply(201, {**NOTTA_SUBSCRIPTION, "id": "new", "sii_env": "prod", "secret": NEW_SECRET}),
        "DELETE": reply(204),
    }
    open_subscriptions(ui, vendor.source(key="another-kind-of-key").name)
    ui.sees("for good: <b>timeouts</b>")
    ui.sees("PRODUCTION")
    ui.press("Register again…")
    ui.sees("This is PRODUCTION.")
    ui.press("Register again")
    ui.until(lambda: [row[0] for row in listed(ui)] == ["Active"])
    assert [each.method for each in vendor.calls()] == ["GET", "POST", "DELETE"]
    ui.control("API calls").choose(1)
    shown = ui.control("The call and its reply")
    assert '"secret": "••••••••"' in shown.toPlainText()
    ui.press("Request")
    assert "Authorization: Bearer ••••••••" in shown.toPlainText()


def subscribe_to_hook_url(ui, vendor):
    open_subscriptions(ui, vendor.source().name)
    ui.sees("No subscription yet")
    ui.press("Subscribe…")
    ui.type("URL", HOOK_URL)
    ui.press("Subscribe")


def test_a_request_with_no_known_outcome_is_finished_with_the_same_key(ui, vendor):
    vendor.replies["POST"] = reply(504)
    subscribe_to_hook_url(ui, vendor)
    ui.sees("fault on its side")
    ui.press("Cancel")
    ui.sees("has no known outcome")
    vendor.replies["POST"] = reply(200, {**NOTTA_SUBSCRIPTION, "url": "https://tuapp.com/notta"})
    ui.press("Subscribe…")
    ui.press("Subscribe")
    ui.sees("did not show its secret again")
    assert len({each.header("Idempotency-Key") for each in vendor.calls("POST")}) == 1
    ui.press("Rotate the secret…")
    ui.sees("Rotate the secret?")


def test_a_secret_that_the_keyring_refuses_stays_in_front_and_verifies(ui, vendor, keyring):
    def lock_then_answer():
        keyring.refuse()
        return reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})

    vendor.replies["POST"] = lock_then_answer
    client = ui.listen()
    subscribe_to_hook_url(ui, vendor)
    ui.sees("could not be saved")
    dialog = ui.front()
    dialog.reject()
    dialog.close()
    ui.window.close()
    assert ui.front() is dialog
    assert ui.control("Secret").toPlainText() == NEW_SECRET
    assert client.deliver(notta_body(), secret=NEW_SECRET) == 204

    keyring.unlock()
    ui.press("Try the keyring again")
    ui.until(lambda: ui.front() is ui.window)
    assert NEW_SECRET in keyring.values()


def test_a_reply_of_another_shape_stays_until_it_is_copied(ui, vendor):
    vendor.replies["POST"] = reply(201, {"data": {"value": "only-copy"}})
    subscribe_to_hook_url(ui, vendor)
    ui.sees("Copy this reply now")
    ui.press("Copy")
    ui.press("I have it safe")
    ui.sees("not as expected")
    assert "only-copy" in QApplication.clipboard().text()


@pytest.mark.parametrize("leave", ["close", "shut_down"])
def test_leaving_mid_call_keeps_the_secret(ui, vendor, keyring, leave):
    release = threading.Event()
    vendor.replies["POST"] = lambda: (
        release.wait(20) and reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
    )
    subscribe_to_hook_url(ui, vendor)
    ui.until(lambda: vendor.calls("POST"))
    if leave == "close":
        assert not ui.window.close()
        release.set()
        ui.until(lambda: not ui.window.isVisible())
    else:
        threading.Timer(0.1, release.set).start()
        ui.window.shut_down()
    assert NEW_SECRET in keyring.values()


def test_even_a_signal_waits_until_an_unsaved_secret_is_copied(ui, vendor, keyring):
    keyring.remove()
    vendor.replies["POST"] = reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
    ui.trigger("Add a source…")
    ui.pick("Vendor", "Notta")
    ui.press("More settings")
    ui.type("API URL", vendor.url)
    ui.type("API key", "ntt_cert_in-memory")
    ui.press("Add source")
    ui.sees("Certification")
    ui.press("Subscribe…")
    ui.type("URL", HOOK_URL)
    ui.press("Subscribe")
    QApplication.clipboard().clear()

    def take_it():
        ui.sees("Copy this secret now")
        ui.press("Copy")
        ui.press("I have it safe")

    QTimer.singleShot(0, take_it)
    ui.window.shut_down()
    assert QApplication.clipboard().text() == NEW_SECRET
