from hookscope.gui.transfer.import_dialog import ImportDialog
from tests.support.traffic import SECRET, notta_body


def test_one_click_gets_a_newcomer_a_verified_delivery(desk):
    desk.listen()
    desk.press("Send a sample")
    desk.sees("Signed with the secret")
    assert desk.column("Verdict") == ["Verified"] * 4


def test_a_source_added_in_the_window_verifies_at_once(desk, keyring):
    client = desk.listen()
    desk.press("Add a source…")
    desk.pick("Vendor", "Notta")
    desk.type("Secret", f" {SECRET}\n")
    desk.sees(f"It receives at {client.url}/notta")
    desk.press("Add source")
    desk.until(lambda: desk.window.sidebar.entry.source == "notta")
    assert client.deliver(notta_body()) == 204
    desk.until(lambda: desk.column("Verdict") == ["Verified"])
    assert keyring.values() == [SECRET]


def test_the_welcome_screen_leads_to_an_import(desk):
    desk.press("Import their request…")
    assert isinstance(desk.front(), ImportDialog)


def test_the_demo_shows_each_kind_of_trouble_and_leaves_nothing_in_the_keyring(open_desk, keyring):
    desk = open_desk(throwaway=True)
    desk.listen()
    desk.sees("but arrived after it")
    assert {"apifact", "cufy", "notta"} <= set(desk.column("Source"))
    assert {"Verified", "Bad signature", "Stale"} <= set(desk.column("Verdict"))
    assert {"Duplicate", "Out of order"} <= {text.partition(" · ")[0] for text in desk.column("Flags")}
    assert all(source.sandbox for source in desk.session.overview.sources)
    assert keyring.values() == []
