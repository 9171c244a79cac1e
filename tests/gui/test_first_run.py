import subprocess
import sys

from hookscope.gui.import_export.import_dialog import ImportDialog
from tests.support.traffic import SECRET, notta_body


def test_one_click_gets_a_newcomer_a_verified_delivery(ui):
    ui.listen()
    ui.press("Send a sample")
    ui.sees("Signed with the secret")
    assert ui.column("Verdict") == ["Verified"] * 4


def test_a_source_added_in_the_window_verifies_at_once(ui, keyring):
    client = ui.listen()
    ui.press("Add a source…")
    ui.pick("Vendor", "Notta")
    ui.type("Secret", f" {SECRET}\n")
    ui.sees(f"It receives at {client.url}/notta")
    ui.press("Add source")
    ui.until(lambda: ui.window.sidebar.entry.source == "notta")
    assert client.deliver(notta_body()) == 204
    ui.until(lambda: ui.column("Verdict") == ["Verified"])
    assert keyring.values() == [SECRET]


def test_the_welcome_screen_leads_to_an_import(ui):
    ui.press("Import their request…")
    assert isinstance(ui.front(), ImportDialog)


def test_the_demo_shows_each_kind_of_trouble_and_leaves_nothing_in_the_keyring(open_ui, keyring):
    ui = open_ui(temporary=True)
    ui.listen()
    ui.sees("but arrived after it")
    assert {"apifact", "cufy", "notta"} <= set(ui.column("Source"))
    assert {"Verified", "Bad signature", "Stale"} <= set(ui.column("Verdict"))
    assert {"Duplicate", "Out of order"} <= {text.partition(" · ")[0] for text in ui.column("Flags")}
    assert all(source.sandbox for source in ui.session.overview.sources)
    assert keyring.values() == []


def test_the_window_starts_without_the_slow_libraries():
    code = "import sys, hookscope.gui.application; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"httpx", "aiohttp", "keyring", "sqlite_utils"} & set(loaded.split())
