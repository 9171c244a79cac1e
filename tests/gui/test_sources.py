from PySide6.QtWidgets import QCheckBox

from tests.support.logs import logged
from tests.support.traffic import SECRET, notta_body
from tests.support.vectors import VECTORS


def test_one_action_makes_a_source_of_an_inbox_delivery(ui, receiver):
    receiver.deliver(notta_body(), target="/billing")
    ui.select(1)
    ui.sees("This looks like a delivery from Notta")
    ui.press("Make a source…")
    ui.type("Secret", SECRET)
    ui.press("Add source")
    ui.until(lambda: (ui.column("Source"), ui.column("Verdict")) == (["billing"], ["Verified"]))


def test_a_mistake_keeps_the_form_open(ui):
    ui.trigger("Add a source…")
    ui.type("Name", "a b")
    ui.press("Add source")
    ui.sees("A source's name is part of a URL")
    assert ui.control("Name").text() == "a b"


def test_a_form_opened_before_the_receiver_listens_gets_its_address(ui):
    ui.trigger("Add a source…")
    ui.sees(f"It receives at {ui.listen().url}/")


def test_editing_and_removing(add_source, open_ui, receiver, workspace, keyring):
    add_source()
    receiver.deliver(notta_body())
    ui = open_ui()
    ui.window.sidebar.choose("notta")
    ui.trigger("Edit the source…")
    ui.type("Environment", "prod")
    ui.press("Save")
    ui.until(lambda: ui.column("Verdict") == ["Foreign"] and ui.front() is ui.window)
    ui.trigger("Remove the source…")
    ui.until(lambda: ui.front().findChild(QCheckBox).isVisible())
    assert ui.front().height() >= ui.front().heightForWidth(ui.front().width())
    ui.press("Remove")
    ui.until(lambda: not ui.session.overview.sources)
    assert (keyring.values(), len(logged(workspace))) == ([], 1)


def test_a_changed_profile_is_applied_on_request(add_source, open_ui, receiver, workspace, cli):
    add_source()
    receiver.deliver(notta_body("e1"))
    workspace.folders.vendors.mkdir(parents=True)
    profile = workspace.folders.vendors / "notta.toml"
    profile.write_text("envelope.document_id = 1")
    assert "document_id" in cli("source", "judge", "notta", status=1).stderr
    profile.write_text('envelope.document_id = ["id"]')
    cli("source", "judge", "notta")
    assert logged(workspace)[0].document_id == "e1"

    profile.write_text('envelope.document_id = ["data.sii_env"]')
    ui = open_ui()
    ui.window.sidebar.choose("notta")
    ui.trigger("Judge its deliveries again")
    ui.until(lambda: ui.column("Document") == ["cert"])


def test_without_a_keyring_a_secret_lasts_as_long_as_the_window(add_source, open_ui, keyring):
    keyring.remove()
    add_source(secret=None)
    ui = open_ui()
    client = ui.listen()
    ui.window.sidebar.choose("notta")
    ui.trigger("Add a secret…")
    ui.type("Secret", SECRET)
    ui.press("Add secret")
    ui.sees("secrets are kept in memory only")
    assert client.deliver(notta_body("a")) == 204
    ui.window.close()
    ui.press("Close anyway")

    ui = open_ui()
    client = ui.listen()
    assert client.deliver(notta_body("b")) == 503
    ui.press("Enter it again…")
    ui.type("Secret", SECRET)
    ui.press("Add secret")
    ui.until(lambda: ui.column("Verdict") == ["Verified", "Verified"])


def test_a_locked_keyring_does_not_freeze_the_window(add_source, open_ui, keyring, receiver):
    add_source(secret=None)
    ui = open_ui()
    ui.window.sidebar.choose("notta")
    keyring.lock()
    ui.trigger("Add a secret…")
    ui.type("Secret", SECRET)
    ui.press("Add secret")
    receiver.deliver(notta_body())
    ui.until(lambda: ui.column("Verdict") == ["Unverified"])
    keyring.unlock()
    ui.until(lambda: ui.column("Verdict") == ["Verified"])


def test_the_picker_is_searched_and_the_form_follows_it(ui, workspace):
    ui.trigger("Add a source…")
    picker = ui.front().vendor
    assert [picker.itemText(place) for place in range(3)] == ["Apifact", "Cufy", "Notta"]
    picker.setEditText("pay")
    ui.press("Add source")
    ui.sees("Choose a vendor from the list.")
    picker.setEditText("aypa")
    picker.lineEdit().editingFinished.emit()
    ui.sees(workspace.vendors.require("paypal").secret_hint)
    ui.type("Public key", next(each.secret for each in VECTORS if each.vendor == "paypal"))
    ui.type("Webhook id", "8PT5")
    ui.press("Add source")
    ui.until(lambda: ui.session.overview.secrets)
    assert [(each.vendor, each.settings) for each in ui.session.overview.sources] == [
        ("paypal", {"webhook_id": "8PT5"})
    ]


def test_the_inbox_offers_each_vendor_that_signs_alike(ui, receiver, workspace):
    receiver.post(
        "/shop",
        b"{}",
        [("webhook-id", "a"), ("webhook-timestamp", "1"), ("webhook-signature", "v1," + "A" * 43 + "=")],
    )
    ui.select(1)
    ui.sees("Several vendors sign like this: Standard Webhooks, ")
    ui.press("Make a source…")
    assert ui.front().vendor.itemData(0) == "standard-webhooks"
    assert workspace.vendors.require(ui.front().vendor.itemData(1)).extends == "standard-webhooks"


def test_secrets_makes_a_test_key_pair(add_source, open_ui):
    add_source("conekta", secret=None)
    ui = open_ui()
    ui.window.sidebar.choose("conekta")
    ui.open_pane("Secrets")
    ui.press("Make a test key pair")
    assert ui.control("Public key").toPlainText().startswith("-----BEGIN PUBLIC KEY-----")


def test_a_question_about_deleting_starts_on_cancel(add_source, ui):
    add_source()
    ui.open_pane("Secrets")
    ui.press("Delete")
    ui.sees("for good?")
    assert ui.front().focusWidget().text() == "Cancel"


def test_a_pane_starts_on_a_source_that_has_a_secret(add_source, ui):
    add_source("apifact", secret=None), add_source()
    ui.session.refresh()
    ui.open_pane("Send")
    assert ui.control("Source").currentText() == "notta"
