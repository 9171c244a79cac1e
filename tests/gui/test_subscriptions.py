"""The integrator's journey through the real widgets, against the sandbox and a stand-in tunnel."""

import threading

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from hookscope.gui.subscriptions.public_url import PublicUrl
from hookscope.model.reach import Pace
from hookscope.sandbox.service import Sandbox
from hookscope.usecases import keys, sources, subscriptions
from tests.support.desk import rows_of
from tests.support.logs import logged, verdicts
from tests.support.traffic import notta_body
from tests.support.vendor_apis import HOOK_URL, NEW_SECRET, NOTTA_SUBSCRIPTION, reply

KEYS = {"notta": "ntt_cert_hookscope_sandbox", "apifact": "hookscope_sandbox"}


@pytest.fixture
def api_urls():
    """A sandbox that the window knows nothing of, so that it is reached as a real vendor would be."""
    running = Sandbox(0, 100_000)
    yield running.urls
    running.stop()


def listed(desk):
    return rows_of(desk.control("Subscriptions"))


def open_subscriptions(desk, source):
    desk.session.catch_up()
    desk.window.sidebar.choose(source)
    desk.open_pane("Subscriptions")


def go_public(desk):
    public = desk.window.findChild(PublicUrl)
    public.pace = Pace(tick=0.02, retry_every=0.05)
    desk.press("Go public…")
    desk.press("Go public")
    desk.sees("Public: http://127.0.0.1:")
    desk.until(lambda: desk.front() is desk.window)
    return public


def connect_and_subscribe(desk, vendor, api_urls):
    open_subscriptions(desk, vendor)
    desk.press("Enter the API key…")
    desk.type("API URL", api_urls[vendor])
    desk.type("API key", KEYS[vendor])
    desk.press("Save")
    desk.sees("No subscription yet")
    public = desk.window.findChild(PublicUrl)
    if public.url is None:
        go_public(desk)
    desk.press("Subscribe…")
    assert desk.control("URL").text() == f"{public.url}/{vendor}"
    desk.press("Subscribe")
    desk.sees("The new secret is live in the receiver.")
    return public


def order(desk, scenario):
    """A user cannot open this menu while another deed is under way, whose report would replace this one's."""
    desk.until(desk.control("Issue a document").isEnabled)
    desk.trigger(scenario)


def issue(desk, scenario):
    order(desk, scenario)
    desk.press("Show its deliveries")


@pytest.mark.parametrize(("vendor", "test"), [("notta", "Send a test"), ("apifact", "Send a local test")])
def test_from_an_api_key_to_a_rotated_secret(
    desk, add_source, api_urls, tunnels, keyring, workspace, vendor, test
):
    tunnels.install("ngrok")
    source = add_source(vendor, secret=None)
    desk.listen()
    assert tunnels.runs() == []
    public = connect_and_subscribe(desk, vendor, api_urls)
    desk.until(lambda: listed(desk)[0][:2] == ["Active", f"{public.url}/{vendor}"])

    desk.press(test)
    desk.sees("It is verified.")
    desk.press("Rotate the secret")
    desk.sees("Your own handler will")
    desk.press("Rotate")
    desk.sees("The secret is rotated.")
    newest = keys.keys_of(workspace, source)[0].value
    assert newest in keyring.values()
    desk.press("Copy the secret")
    desk.until(lambda: QApplication.clipboard().text() == newest)
    desk.press(test)
    desk.press("Show it")
    desk.sees("Signed with the secret")

    first, second = logged(workspace)
    assert verdicts(workspace) == ["verified"] * 2
    assert first.secret_id != second.secret_id
    assert ("local test" in second.note) == (vendor == "apifact")
    desk.open_pane("Secrets")
    desk.until(lambda: [row[1].split()[0] for row in rows_of(desk.control("Secrets"))] == ["Live", "Retired"])


def test_cufy_rotates_with_both_keys_live(desk, workspace):
    desk.listen()
    desk.press("Start the sandbox")
    desk.sees("No subscription yet")
    desk.pick("Source", "cufy-sandbox")
    desk.press("Make a key")
    desk.press("Send a local test")
    desk.sees("It is verified.")
    desk.press("Make a key")
    desk.sees("The sandbox now signs with key-")
    issue(desk, "accepted")
    desk.until(lambda: desk.column("Verdict") == ["Verified"] * 3)

    desk.select(2)
    desk.open_tab("Vendor's state")
    desk.press("Fetch the current state")
    desk.sees("resource_version 1 → 4")
    desk.open_pane("Secrets")
    table = desk.control("Secrets")
    desk.until(lambda: [(row[1], row[5] != "Never") for row in rows_of(table)] == [("Live", True)] * 2)
    table.choose(1)
    desk.press("Retire")
    desk.sees("You can make it live again")
    desk.press("Retire")
    desk.until(lambda: rows_of(table)[1][1].startswith("Retired"))


def test_a_newcomer_needs_no_account_tunnel_or_keyring(desk, keyring, tunnels):
    keyring.remove()
    desk.listen()
    desk.press("Start the sandbox")
    desk.press("Subscribe…")
    desk.press("dte.status_changed")
    desk.sees("requiere_accion")
    desk.press("Subscribe")
    desk.sees("Subscribed.")
    desk.press("Subscribe…")
    desk.sees("already delivers to this URL")
    desk.press("Cancel")
    issue(desk, "accepted")
    desk.until(lambda: desk.column("Verdict") == ["Verified"] * 2)
    desk.select(1)
    desk.open_tab("Vendor's state")
    desk.press("Fetch its history")
    desk.until(lambda: '"sii_status": "-11"' in desk.control("The vendor's reply").toPlainText())

    open_subscriptions(desk, "notta-sandbox")
    desk.press("Delete")
    desk.sees("erases its whole record")
    desk.press("Delete")
    desk.sees("No subscription yet")
    order(desk, "rejected")
    desk.sees("has issued document")
    desk.press("Catch up")
    desk.sees("Without a delivery: 1.")
    assert [row[1] for row in rows_of(desk.control("Documents that moved"))] == ["Missed", "Seen"]
    desk.press("Close")
    desk.trigger("Stop the sandbox")
    desk.sees("The sandbox is not running")


def test_apifact_pauses_resumes_and_changes(desk):
    desk.listen()
    desk.press("Start the sandbox")
    desk.sees("No subscription yet")
    desk.pick("Source", "apifact-sandbox")
    desk.press("Subscribe…")
    desk.press("Subscribe")
    desk.press("Pause")
    desk.until(lambda: listed(desk)[0][0] == "Paused")
    desk.press("Resume")
    desk.press("Edit")
    desk.press("document.pdf_ready")
    desk.press("Save")
    desk.sees("The subscription is saved.")
    desk.press("Refresh")
    desk.until(lambda: listed(desk)[0][0] == "Active" and listed(desk)[0][4].endswith("document.ambiguous"))


def test_subscriptions_follow_a_new_tunnel_and_are_silenced_on_quitting(
    desk, add_source, api_urls, tunnels, workspace
):
    tunnels.install("ngrok")
    both = [add_source(vendor, secret=None) for vendor in KEYS]
    desk.listen()
    for source in both:
        public = connect_and_subscribe(desk, source.name, api_urls)

    def at_the_vendors():
        found = (subscriptions.fetch(workspace, sources.source_named(workspace, name)) for name in KEYS)
        return [(each.url, each.state) for own in found for each in own]

    tunnels.end()
    desk.sees("ngrok has stopped.")
    desk.sees("may no longer lead here")
    desk.press("Start it again")
    desk.press("Move…")
    desk.press("Move them")
    desk.until(lambda: desk.front() is desk.window)
    assert at_the_vendors() == [(f"{public.url}/{name}", "active") for name in KEYS]

    desk.window.close()
    desk.press("Pause or delete them")
    desk.until(lambda: not desk.window.isVisible())
    assert at_the_vendors() == [(f"{public.url}/apifact", "paused")]
    assert len(tunnels.runs()) == 2
    assert tunnels.alive() == []


def test_a_url_that_comes_back_offers_to_resume(desk, add_source, api_urls, tunnels, workspace):
    tunnels.install("ngrok")
    source = add_source("apifact", secret=None)
    desk.listen()
    public = connect_and_subscribe(desk, "apifact", api_urls)
    desk.press("Pause")
    desk.sees("Paused. Its settings")
    desk.open_pane("Deliveries")
    public.changed.emit()
    desk.sees("1 subscription on this public URL is paused.")
    desk.press("Resume")
    desk.until(lambda: "is paused" not in desk.words())
    assert [each.state for each in subscriptions.fetch(workspace, source)] == ["active"]


def test_without_a_tunnel_program_an_own_url_is_proved(desk, tunnels, handler, workspace):
    client = desk.listen()
    desk.press("Go public…")
    desk.sees("No tunnel program was found. Install cloudflared")
    desk.type("URL", handler.url)
    desk.press("Go public")
    desk.sees("it was not this receiver")
    desk.type("URL", f"{client.url}/")
    desk.press("Start anew")
    desk.sees(f"Public: {client.url}")
    assert logged(workspace) == []


def test_a_disabled_production_subscription_is_registered_again(desk, vendor):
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
    open_subscriptions(desk, vendor.source(key="another-kind-of-key").name)
    desk.sees("for good: <b>timeouts</b>")
    desk.sees("PRODUCTION")
    desk.press("Register again…")
    desk.sees("This is PRODUCTION.")
    desk.press("Register again")
    desk.until(lambda: [row[0] for row in listed(desk)] == ["Active"])
    assert [each.method for each in vendor.calls()] == ["GET", "POST", "DELETE"]
    desk.control("API calls").choose(1)
    shown = desk.control("The call and its reply")
    assert '"secret": "••••••••"' in shown.toPlainText()
    desk.press("Request")
    assert "Authorization: Bearer ••••••••" in shown.toPlainText()


def subscribe_to_hook_url(desk, vendor):
    open_subscriptions(desk, vendor.source().name)
    desk.sees("No subscription yet")
    desk.press("Subscribe…")
    desk.type("URL", HOOK_URL)
    desk.press("Subscribe")


def test_a_request_with_no_known_outcome_is_finished_with_the_same_key(desk, vendor):
    vendor.replies["POST"] = reply(504)
    subscribe_to_hook_url(desk, vendor)
    desk.sees("fault on its side")
    desk.press("Cancel")
    desk.sees("has no known outcome")
    vendor.replies["POST"] = reply(200, {**NOTTA_SUBSCRIPTION, "url": "https://tuapp.com/notta"})
    desk.press("Subscribe…")
    desk.press("Subscribe")
    desk.sees("did not show its secret again")
    assert len({each.header("Idempotency-Key") for each in vendor.calls("POST")}) == 1
    desk.press("Rotate the secret…")
    desk.sees("Rotate the secret?")


def test_a_secret_that_the_keyring_refuses_stays_in_front_and_verifies(desk, vendor, keyring):
    def lock_then_answer():
        keyring.refuse()
        return reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})

    vendor.replies["POST"] = lock_then_answer
    client = desk.listen()
    subscribe_to_hook_url(desk, vendor)
    desk.sees("could not be saved")
    dialog = desk.front()
    dialog.reject()
    dialog.close()
    desk.window.close()
    assert desk.front() is dialog
    assert desk.control("Secret").toPlainText() == NEW_SECRET
    assert client.deliver(notta_body(), secret=NEW_SECRET) == 204

    keyring.unlock()
    desk.press("Try the keyring again")
    desk.until(lambda: desk.front() is desk.window)
    assert NEW_SECRET in keyring.values()


def test_a_reply_of_another_shape_stays_until_it_is_copied(desk, vendor):
    vendor.replies["POST"] = reply(201, {"data": {"value": "only-copy"}})
    subscribe_to_hook_url(desk, vendor)
    desk.sees("Copy this reply now")
    desk.press("Copy")
    desk.press("I have it safe")
    desk.sees("not as expected")
    assert "only-copy" in QApplication.clipboard().text()


@pytest.mark.parametrize("leave", ["close", "shut_down"])
def test_leaving_mid_call_keeps_the_secret(desk, vendor, keyring, leave):
    release = threading.Event()
    vendor.replies["POST"] = lambda: (
        release.wait(20) and reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
    )
    subscribe_to_hook_url(desk, vendor)
    desk.until(lambda: vendor.calls("POST"))
    if leave == "close":
        assert not desk.window.close()
        release.set()
        desk.until(lambda: not desk.window.isVisible())
    else:
        threading.Timer(0.1, release.set).start()
        desk.window.shut_down()
    assert NEW_SECRET in keyring.values()


def test_even_a_signal_waits_until_an_unsaved_secret_is_copied(desk, vendor, keyring):
    keyring.remove()
    vendor.replies["POST"] = reply(201, {**NOTTA_SUBSCRIPTION, "secret": NEW_SECRET})
    desk.trigger("Add a source…")
    desk.pick("Vendor", "Notta")
    desk.press("More settings")
    desk.type("API URL", vendor.url)
    desk.type("API key", "ntt_cert_in-memory")
    desk.press("Add source")
    desk.sees("Certification")
    desk.press("Subscribe…")
    desk.type("URL", HOOK_URL)
    desk.press("Subscribe")
    QApplication.clipboard().clear()

    def take_it():
        desk.sees("Copy this secret now")
        desk.press("Copy")
        desk.press("I have it safe")

    QTimer.singleShot(0, take_it)
    desk.window.shut_down()
    assert QApplication.clipboard().text() == NEW_SECRET
