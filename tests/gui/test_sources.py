from tests.support.logs import logged
from tests.support.traffic import SECRET, notta_body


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
