from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from hookscope.model.clock import now_ms
from hookscope.usecases.receiver.reply_rules import next_try
from tests.support.documents import ago
from tests.support.handlers import vendor_handler
from tests.support.logs import flags
from tests.support.seeding import put, signed_request
from tests.support.traffic import apifact_body, notta_body
from tests.support.window_driver import rows_of


def listed(ui):
    model = ui.control("Documents").model()
    return [[model.index(row, place).data() for place in (0, 1, 6)] for row in range(model.rowCount())]


@pytest.fixture
def twisted(add_source, ui):
    """A shuffled and duplicated Notta scenario, played from the Send pane, on the timeline."""
    add_source()
    ui.listen()
    ui.open_pane("Send")
    ui.type("document", "invoice-<b>1</b>")
    ui.press("Shuffle them")
    ui.press("Send one twice")
    ui.control("Seed").setValue(3)
    ui.press("Play")
    ui.sees("Every reply was as it should be")
    ui.press("Show the timeline")
    canvas = ui.control("Timeline")
    ui.until(lambda: canvas.drawing and canvas.drawing.document.total == 5)
    return canvas


@pytest.fixture
def seeded(add_source, workspace, ui):
    """The timeline of a late event and its duplicate, which are written straight to the log."""
    add_source()
    accepted = notta_body("b", "dte.accepted", at="2026-08-25T16:12:14Z", document="invoice-<b>1</b>")
    emitted = notta_body("a", document="invoice-<b>1</b>")
    for body in (accepted, emitted, emitted):
        put(workspace, signed_request(body))
    ui.open_pane("Timeline")
    canvas = ui.control("Timeline")
    ui.until(lambda: canvas.drawing and canvas.drawing.document.total == 3)
    return canvas


def test_the_timeline_tells_the_state_and_the_problems(ui, twisted, workspace):
    late = flags(workspace).count("out_of_order")
    assert late
    assert [row[1:] for row in listed(ui)] == [["Accepted", f"{late} out of order 1 repeat"]]


def test_a_click_or_the_keyboard_opens_the_delivery(ui, seeded, qtbot):
    delivery_id, place = list(seeded.drawing.targets())[3]
    qtbot.mouseClick(seeded, Qt.MouseButton.LeftButton, pos=place.center())
    ui.until(lambda: ui.list.isVisible() and ui.list.current_id() == delivery_id)
    ui.open_pane("Timeline")
    qtbot.keyClick(seeded, Qt.Key.Key_Down)
    qtbot.keyClick(seeded, Qt.Key.Key_Return)
    ui.until(lambda: ui.list.isVisible() and ui.list.current_id() == 1)


def test_it_saves_as_png_and_svg(ui, seeded, tmp_path):
    for kind in ("png", "svg"):
        ui.context_menu(ui.control("Timeline"))[f"Save as {kind.upper()}…"].trigger()
        ui.choose_file(tmp_path / f"ticket.{kind}")
        ui.until((tmp_path / f"ticket.{kind}").exists)
    assert QImage(str(tmp_path / "ticket.png")).width() > 1000
    words = [each.strip() for each in ElementTree.parse(tmp_path / "ticket.svg").getroot().itertext()]
    assert {"invoice-<b>1</b>", "dte.emitted", "Duplicate", "Out of order"} <= set(words)


def test_the_timeline_is_live_and_follows_the_filter(add_source, ui, receiver):
    add_source()
    ui.open_pane("Timeline")
    ui.sees("No documents yet")
    now = ago(0)
    receiver.deliver(notta_body("a", document="one", at=now, terminal=False))
    ui.until(lambda: listed(ui) == [["one", "In progress", "Once each, in order"]])
    receiver.deliver(notta_body("b", document="two", at=now, terminal=False))
    receiver.deliver(notta_body("a", document="one", at=now, terminal=False))
    ui.until(
        lambda: [row[::2] for row in listed(ui)] == [["one", "1 repeat"], ["two", "Once each, in order"]]
    )
    ui.type("Filter", "is:repeat")
    ui.until(lambda: [row[0] for row in listed(ui)] == ["one"])


def test_each_play_leads_to_its_own_timeline_and_names_what_it_dropped(ui, twisted):
    ui.control("Documents").selectRow(0)
    ui.open_pane("Send")
    ui.type("document", "second")
    ui.press("Drop one")
    ui.press("Play")
    ui.sees("Event 2 of 4 was dropped.")
    ui.press("Show the timeline")
    ui.until(lambda: twisted.drawing.document.id == "second")
    assert ui.window.sidebar.entry.source == "notta"


def test_playing_without_a_secret_offers_to_add_one(add_source, ui, handler):
    add_source(secret=None)
    ui.session.refresh()
    ui.open_pane("Send")
    ui.type("Send to", handler.url)
    ui.press("Play")
    ui.press("Add a secret…")
    ui.sees("Add a secret to notta")


def test_a_timeline_becomes_a_scenario(ui, seeded):
    ui.press("Save as a scenario")
    ui.type("Name", "mine")
    ui.press("Save")
    ui.until(lambda: ui.front() is ui.window)
    ui.open_pane("Send")
    ui.pick("Scenario", "mine")


@pytest.mark.parametrize(("seconds", "tense"), [(60, "is"), (-60, "was")])
def test_a_retry_whose_time_has_passed_is_told_in_the_past(workspace, seconds, tense):
    refused = SimpleNamespace(answered=False, status=503, received_at=now_ms() + seconds * 1000)
    assert f"Attempt 2 {tense} due" in next_try(workspace.vendors.get("apifact"), refused, 1)


def test_a_reply_rule_is_plain_to_see_and_can_be_ended(add_source, ui, workspace):
    add_source("apifact")
    client = ui.listen()
    ui.open_pane("Send")
    ui.press("Reply rule…")
    ui.press("Start the rule")
    ui.sees("Reply rule: apifact answers 503. This holds for the first 2 attempts")
    attempt = [("Apifact-Delivery-Attempt", 1)]
    assert [client.deliver(apifact_body(), "apifact", headers=attempt) for _ in range(3)] == [503, 503, 204]
    assert flags(workspace) == ["", "retry", "retry"]
    ui.select(1)
    ui.sees("due at about")
    ui.press("End the rule")
    ui.until(lambda: "Reply rule:" not in ui.words())
    assert client.deliver(apifact_body("other"), "apifact") == 204


def test_a_rule_for_notta_warns_of_disabling(add_source, ui):
    add_source()
    ui.open_pane("Send")
    ui.press("Reply rule…")
    ui.sees("Notta disables an endpoint for good after 3 exhausted deliveries")


def test_the_handler_check_shows_the_fix(add_source, ui, handler):
    add_source()
    handler.answer = vendor_handler("notta", "reserializes")
    ui.open_pane("Send")
    ui.press("Check a handler")
    ui.type("Send to", handler.url)
    ui.press("Run the check")
    ui.sees("Verify the raw bytes")
    assert [row[1] for row in rows_of(ui.control("Checks")) if row[0] == "Fail"] == [
        "A body with odd spacing still verifies"
    ]
