from tests.support.logs import logged
from tests.support.traffic import SECRET, notta_body


def test_one_action_makes_a_source_of_an_inbox_delivery(desk, receiver):
    receiver.deliver(notta_body(), target="/billing")
    desk.select(1)
    desk.sees("This looks like a delivery from Notta")
    desk.press("Make a source…")
    desk.type("Secret", SECRET)
    desk.press("Add source")
    desk.until(lambda: (desk.column("Source"), desk.column("Verdict")) == (["billing"], ["Verified"]))


def test_a_mistake_keeps_the_form_open(desk):
    desk.trigger("Add a source…")
    desk.type("Name", "a b")
    desk.press("Add source")
    desk.sees("A source's name is part of a URL")
    assert desk.control("Name").text() == "a b"


def test_editing_and_removing(add_source, open_desk, receiver, workspace, keyring):
    add_source()
    receiver.deliver(notta_body())
    desk = open_desk()
    desk.window.sidebar.choose("notta")
    desk.trigger("Edit the source…")
    desk.type("Environment", "prod")
    desk.press("Save")
    desk.until(lambda: desk.column("Verdict") == ["Foreign"] and desk.front() is desk.window)
    desk.trigger("Remove the source…")
    desk.press("Remove")
    desk.until(lambda: not desk.session.overview.sources)
    assert (keyring.values(), len(logged(workspace))) == ([], 1)


def test_a_changed_profile_is_applied_on_request(add_source, open_desk, receiver, workspace, cli):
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
    desk = open_desk()
    desk.window.sidebar.choose("notta")
    desk.trigger("Judge its deliveries again")
    desk.until(lambda: desk.column("Document") == ["cert"])


def test_without_a_keyring_a_secret_lasts_as_long_as_the_window(add_source, open_desk, keyring):
    keyring.remove()
    add_source(secret=None)
    desk = open_desk()
    client = desk.listen()
    desk.window.sidebar.choose("notta")
    desk.trigger("Add a secret…")
    desk.type("Secret", SECRET)
    desk.press("Add secret")
    desk.sees("secrets are kept in memory only")
    assert client.deliver(notta_body("a")) == 204
    desk.window.close()

    desk = open_desk()
    client = desk.listen()
    assert client.deliver(notta_body("b")) == 503
    desk.press("Enter it again…")
    desk.type("Secret", SECRET)
    desk.press("Add secret")
    desk.until(lambda: desk.column("Verdict") == ["Verified", "Verified"])


def test_a_locked_keyring_does_not_freeze_the_window(add_source, open_desk, keyring, receiver):
    add_source(secret=None)
    desk = open_desk()
    desk.window.sidebar.choose("notta")
    keyring.lock()
    desk.trigger("Add a secret…")
    desk.type("Secret", SECRET)
    desk.press("Add secret")
    receiver.deliver(notta_body())
    desk.until(lambda: desk.column("Verdict") == ["Unverified"])
    keyring.unlock()
    desk.until(lambda: desk.column("Verdict") == ["Verified"])
