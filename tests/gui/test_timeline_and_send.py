from xml.etree import ElementTree

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QImage

from tests.support.desk import rows_of
from tests.support.handlers import vendor_handler
from tests.support.logs import flags
from tests.support.traffic import apifact_body, notta_body


def listed(desk):
    model = desk.control("Documents").model()
    return [[model.index(row, place).data() for place in (0, 2, 5)] for row in range(model.rowCount())]


@pytest.fixture
def twisted(add_source, desk):
    """A shuffled and duplicated Notta scenario, played from the Send pane, on the timeline."""
    add_source()
    desk.listen()
    desk.open_pane("Send")
    desk.type("document", "invoice-<b>1</b>")
    desk.press("Shuffle them")
    desk.press("Send one twice")
    desk.control("Seed").setValue(3)
    desk.press("Play")
    desk.sees("Every reply was as it should be")
    desk.press("Show the timeline")
    canvas = desk.control("Timeline")
    desk.until(lambda: canvas.picture and canvas.picture.document.total == 5)
    return canvas


def test_the_timeline_tells_the_state_and_the_problems(desk, twisted, workspace):
    late = flags(workspace).count("out_of_order")
    assert late
    assert listed(desk) == [["invoice-<b>1</b>", "Accepted", f"{late} out of order 1 repeat"]]


def test_a_click_or_the_keyboard_opens_the_delivery(desk, twisted, qtbot):
    delivery_id, place = list(twisted.picture.targets())[3]
    qtbot.mouseClick(twisted, Qt.MouseButton.LeftButton, pos=place.center())
    desk.until(lambda: desk.list.isVisible() and desk.list.current_id() == delivery_id)
    desk.open_pane("Timeline")
    qtbot.keyClick(twisted, Qt.Key.Key_Down)
    qtbot.keyClick(twisted, Qt.Key.Key_Return)
    desk.until(lambda: desk.list.isVisible() and desk.list.current_id() == 1)


def test_it_saves_as_png_and_svg(desk, twisted, tmp_path):
    for kind in ("png", "svg"):
        desk.press(f"Save as {kind.upper()}")
        desk.choose_file(tmp_path / f"ticket.{kind}")
        desk.until((tmp_path / f"ticket.{kind}").exists)
    assert QImage(str(tmp_path / "ticket.png")).width() > 1000
    words = [each.strip() for each in ElementTree.parse(tmp_path / "ticket.svg").getroot().itertext()]
    assert {"invoice-<b>1</b>", "dte.emitted", "Duplicate", "Out of order"} <= set(words)


def test_the_timeline_is_live_and_follows_the_filter(add_source, desk, receiver):
    add_source()
    desk.open_pane("Timeline")
    desk.sees("No documents yet")
    receiver.deliver(notta_body("a", document="one", terminal=False))
    desk.until(lambda: listed(desk) == [["one", "In progress", "Once each, in order"]])
    receiver.deliver(notta_body("b", document="two", terminal=False))
    receiver.deliver(notta_body("a", document="one", terminal=False))
    desk.until(
        lambda: [row[::2] for row in listed(desk)] == [["two", "Once each, in order"], ["one", "1 repeat"]]
    )
    desk.type("Filter", "is:repeat")
    desk.until(lambda: [row[0] for row in listed(desk)] == ["one"])


def test_each_play_leads_to_its_own_timeline_and_names_what_it_dropped(desk, twisted):
    desk.control("Documents").selectRow(0)
    desk.open_pane("Send")
    desk.type("document", "second")
    desk.press("Drop one")
    desk.press("Play")
    desk.sees("Event 2 of 4 was dropped.")
    desk.press("Show the timeline")
    desk.until(lambda: twisted.picture.document.id == "second")
    assert desk.window.sidebar.entry.source == "notta"


def test_playing_without_a_secret_offers_to_add_one(add_source, desk, handler):
    add_source(secret=None)
    desk.session.catch_up()
    desk.open_pane("Send")
    desk.type("Send to", handler.url)
    desk.press("Play")
    desk.press("Add a secret…")
    desk.sees("Add a secret to notta")


def test_a_timeline_becomes_a_scenario(desk, twisted):
    desk.press("Save as a scenario")
    desk.type("Name", "mine")
    desk.press("Save")
    desk.until(lambda: desk.front() is desk.window)
    desk.open_pane("Send")
    desk.pick("Scenario", "mine")


def test_a_reply_rule_is_plain_to_see_and_can_be_ended(add_source, desk, workspace):
    add_source("apifact")
    client = desk.listen()
    desk.open_pane("Send")
    desk.press("Reply rule…")
    desk.press("Start the rule")
    desk.sees("Reply rule: apifact answers 503. This holds for the first 2 attempts")
    attempt = [("Apifact-Delivery-Attempt", 1)]
    assert [client.deliver(apifact_body(), "apifact", headers=attempt) for _ in range(3)] == [503, 503, 204]
    assert flags(workspace) == ["", "retry", "retry"]
    desk.select(1)
    desk.sees("Attempt 2 is due at about")
    desk.press("End the rule")
    desk.until(lambda: "Reply rule:" not in desk.words())
    assert client.deliver(apifact_body("other"), "apifact") == 204


def test_a_rule_for_notta_warns_of_disabling(add_source, desk):
    add_source()
    desk.open_pane("Send")
    desk.press("Reply rule…")
    desk.sees("Notta disables an endpoint for good after 3 exhausted deliveries")


def test_the_handler_check_shows_the_fix(add_source, desk, handler):
    add_source()
    handler.answer = vendor_handler("notta", "reserializes")
    desk.open_pane("Send")
    desk.press("Check a handler")
    desk.type("Send to", handler.url)
    desk.press("Run the check")
    desk.sees("Verify the raw bytes")
    assert [row[1] for row in rows_of(desk.control("Checks")) if row[0] != "Pass"] == [
        "A body with odd spacing still verifies"
    ]
