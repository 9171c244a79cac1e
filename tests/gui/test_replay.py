import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from hookscope.gui.widgets.table import Table
from hookscope.usecases.sources.secrets import add_secret
from tests.support.files import as_curl, bring_in, pretty, signed
from tests.support.handlers import vendor_handler
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import SECRET, notta_body, signature_headers
from tests.support.window_driver import rows_of

PRETTY = pretty(notta_body())


@pytest.mark.parametrize("typed", [False, True])
def test_two_actions_lead_from_a_pasted_requests_cause_to_a_handler_that_accepts(
    open_ui, add_source, handler, typed
):
    add_source(secret="another" if typed else SECRET)
    ui, handler.answer = open_ui(), vendor_handler("notta")
    [(name, value)] = signature_headers("notta", notta_body(), at=1_700_000_000)
    QApplication.clipboard().setText(f"curl {handler.url}/in -H '{name}: {value}' -d '{PRETTY.decode()}'")
    ui.trigger("Import from the clipboard…")
    ui.sees("cURL, with 1 request.")
    if typed:
        ui.pick("Check with", "A secret that I type now")
        ui.type("Secret", SECRET)
    else:
        box = ui.control("Check with")
        ui.pick("Check with", box.itemText(box.findText("notta", Qt.MatchFlag.MatchContains)))
    ui.press("Import")
    ui.sees("fits the same JSON without spaces")
    ui.press("Replay re-signed…")
    ui.sees("Replay #1")
    assert ui.control("Send to").text() == "", "What is imported must not choose where Hookscope sends."
    ui.type("Send to", handler.url)
    ui.press("Replay")
    ui.until(lambda: ui.column("Handler") == ["204"])
    ui.until(lambda: ui.control("Reply").toPlainText().startswith("204 No Content"))
    assert rows_of(ui.control("Replies", Table))[0][:2] == ["204", "Re-signed"]
    assert [each.body for each in handler.received] == [PRETTY]


def test_with_no_proof_it_says_what_was_ruled_out_until_a_secret_explains_it(ui, workspace, add_source):
    add_source(secret="the wrong one")
    ui.select(put(workspace, signed_request(notta_body())))
    ui.press("What was ruled out…")
    ui.sees("No common spelling of the JSON fits")
    ui.press("Close")
    add_source(name="staging")
    ui.sees("“staging #2” of staging")


def test_the_replay_dialog_grows_about_its_centre(ui, workspace, add_source):
    add_source()
    ui.select(put(workspace, signed_request(notta_body())))
    ui.trigger("Replay…")
    ui.sees("Replay #1")
    before = ui.front().geometry()
    ui.press("Edited")
    after = ui.front().geometry()
    assert after.height() > before.height() + 200
    assert (after.center() - before.center()).manhattanLength() < 4


def test_the_editor_changes_no_byte_that_the_user_did_not(ui, workspace, add_source, handler):
    add_source()
    body = "a\r\nb\xa0c\nd\u2028\ufeff".encode() + b"\xff\x00" + b"x" * 5000
    ui.select(put(workspace, request_with(body, [("X-A", "1"), ("x-a", "é")])))
    for typed in ("", "!"):
        ui.trigger("Edit and replay…")
        ui.type("Send to", handler.url)
        editor = ui.until(lambda: ui.front().editor.isEnabled() and ui.control("Body", QPlainTextEdit))
        editor.insertPlainText(typed)
        ui.pick("Sign with", "Leave the signature as it is")
        ui.press("Replay")
        ui.until(lambda typed=typed: len(handler.received) > len(typed))
    assert [each.body for each in handler.received] == [body, b"!" + body]
    assert handler.received[0].headers[1:3] == [("X-A", "1"), ("x-a", "é".encode().decode("latin-1"))]


def test_mistakes_are_said_in_the_dialog_and_a_typed_secret_serves_again(ui, workspace, handler):
    handler.answer = vendor_handler("notta")
    ui.select(put(workspace, signed_request(notta_body(), at=1), into="import/ticket"))
    ui.trigger("Replay…")
    ui.press("Re-signed")
    ui.press("Replay")
    ui.sees("Give a whole URL")
    ui.type("Send to", handler.url)
    ui.press("Replay")
    ui.sees("The secret is empty.")
    ui.type("Secret", SECRET)
    ui.press("Replay")
    ui.until(lambda: ui.column("Handler") == ["204"])
    ui.trigger("Replay again")
    ui.until(lambda: len(handler.received) == 2)
    ui.select(put(workspace, signed_request(notta_body("another customer's")), into="import/other"))
    ui.trigger("Replay again")
    assert (ui.control("Send to").text(), ui.control("Secret").text()) == (handler.url, "")


def test_beyond_this_machine_it_asks_first(ui, workspace, add_source):
    add_source()
    ui.select(put(workspace, signed_request(notta_body())))
    ui.trigger("Replay…")
    ui.type("Send to", "https://handler.invalid/")
    ui.press("Replay")
    ui.sees("Send to handler.invalid, which is not this machine?")
    ui.press("Cancel")
    assert ui.control("Send to").text() == "https://handler.invalid/"
    assert ui.column("Handler") == [""]


def test_a_selection_is_replayed_in_arrival_order_and_again_with_one_key(ui, workspace, add_source, handler):
    add_source(forward_url=handler.url)
    sent = [notta_body(f"e{number}") for number in range(3)]
    ui.select([put(workspace, signed_request(body)) for body in sent][-1])
    ui.list.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    ui.until(lambda: ui.ids() == [3, 2, 1])
    ui.list.selectAll()
    ui.trigger("Replay…")
    ui.sees("Replay 3 deliveries")
    ui.press("Replay")
    ui.until(lambda: ui.column("Handler") == ["204"] * 3)
    ui.select(2)
    ui.trigger("Replay again")
    ui.until(lambda: [each.body for each in handler.received] == [*sent, sent[1]])


def test_failed_forwards_show_beside_their_rows_and_are_sent_again(ui, add_source, handler):
    add_source(forward_url=handler.url)
    handler.answer = lambda request: (500, b"<b>oops</b>\x1b", {}) if b"e1" in request.body else 200
    client = ui.listen()
    for event in ("e1", "e2", "e2"):
        client.deliver(notta_body(event))
    ui.until(lambda: ui.column("Handler") == ["500", "200", "Held"])
    ui.select(1)
    ui.open_tab("Replies")
    ui.until(lambda: all(each in ui.control("Reply").toPlainText() for each in ("<b>", "oops", "␛")))
    ui.sees("The destination default answered 500 Internal Server Error, so its forward failed.")
    handler.answer = lambda request: 200
    ui.press("Send again")
    ui.until(lambda: ui.column("Handler") == ["200", "200", "Held"] and "forward failed" not in ui.words())


def test_an_expired_delivery_is_replayed_re_signed_by_default(ui, workspace, add_source, handler):
    add_source(forward_url=handler.url)
    handler.answer = vendor_handler("notta")
    ui.select(put(workspace, signed_request(notta_body(), at=1_700_000_000), at=1_700_000_000_000))
    ui.trigger("Replay…")
    ui.sees("Replay #1")
    ui.press("Replay")
    ui.until(lambda: ui.column("Handler") == ["204"])


def test_the_reason_for_a_refusal_is_in_sight_below_many_headers(ui, workspace, add_source, handler):
    add_source(forward_url=handler.url)
    handler.answer = lambda request: (401, b"no such key", {f"X-{number}": 1 for number in range(60)})
    ui.select(put(workspace, signed_request(notta_body())))
    ui.trigger("Forward now")
    view = ui.control("Reply")
    ui.until(lambda: view.firstVisibleBlock().blockNumber() > 20)


def test_comparing_two_that_came_under_two_secrets(ui, workspace, add_source):
    add_secret(workspace, add_source(), "second")
    put(workspace, signed_request(notta_body(note="a b")))
    ui.select(put(workspace, signed_request(notta_body(note="<b>a  b</b>"), secret="second")))
    ui.sees("so two subscriptions send it")
    ui.trigger("Compare")
    ui.sees("The bodies differ in 1 field.")
    table = ui.control("Differences")
    assert rows_of(table) == [["Changed", "data.note", '"a b"', '"<b>a  b</b>"']]
    ui.sees("b>a··b</b>")
    ui.press("Headers (1)")
    assert [row[1] for row in rows_of(table)] == ["Notta-Signature"]
    ui.press("Show what is the same too")
    assert [row[1] for row in rows_of(table)] == ["Request line", "Content-Type", "Notta-Signature"]


def test_an_edit_is_offered_again_until_it_is_discarded(ui, workspace, add_source, handler):
    add_source(forward_url=handler.url)
    handler.answer = vendor_handler("notta")
    ui.select(put(workspace, signed_request(notta_body())))
    ui.trigger("Edit and replay…")
    ui.press("Indent the JSON")
    ui.until(lambda: ui.control("Body", QPlainTextEdit).toPlainText() == PRETTY.decode())
    ui.press("Replay")
    ui.until(lambda: ui.control("Reply").toPlainText().startswith("204"))
    assert handler.received[0].body == PRETTY
    ui.trigger("Edit and replay…")
    ui.sees("Replay #1")
    ui.until(lambda: ui.control("Body", QPlainTextEdit).toPlainText() == PRETTY.decode())
    ui.press("Discard the edits")
    ui.until(lambda: ui.control("Body", QPlainTextEdit).toPlainText() == notta_body().decode())


def test_a_secret_that_was_typed_in_another_run_is_asked_for_again(ui, workspace, add_source):
    add_source(secret="another")
    bring_in(workspace, as_curl(PRETTY, signed(notta_body())), secret=SECRET)
    ui.select(1)
    ui.press("Replay re-signed…")
    assert ui.control("Sign with").currentText() == "A typed secret"
    assert ui.control("Secret").text() == ""
