import re
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QPlainTextEdit

from hookscope.gui.widgets.table import Table
from hookscope.usecases import keys
from tests.support.desk import rows_of
from tests.support.files import as_curl, bring_in, pretty, signed
from tests.support.handlers import vendor_handler
from tests.support.seeding import put, request_with, signed_request
from tests.support.traffic import SECRET, notta_body, signature_headers

PRETTY = pretty(notta_body())


@pytest.mark.parametrize("typed", [False, True])
def test_two_actions_lead_from_a_pasted_requests_cause_to_a_handler_that_accepts(
    open_desk, add_source, handler, typed
):
    add_source(secret="another" if typed else SECRET)
    desk, handler.answer = open_desk(), vendor_handler("notta")
    [(name, value)] = signature_headers("notta", notta_body(), at=1_700_000_000)
    QApplication.clipboard().setText(f"curl {handler.url}/in -H '{name}: {value}' -d '{PRETTY.decode()}'")
    desk.trigger("Import from the clipboard…")
    desk.sees("cURL, with 1 request.")
    if typed:
        desk.pick("Check with", "A secret that I type now")
        desk.type("Secret", SECRET)
    desk.press("Import")
    desk.sees("fits the same JSON without spaces")
    desk.press("Replay re-signed…")
    desk.sees("Replay #1")
    desk.press("Replay")
    desk.until(lambda: desk.column("Handler") == ["204"])
    desk.until(lambda: desk.control("Reply").toPlainText().startswith("204 No Content"))
    assert rows_of(desk.control("Replies", Table))[0][:2] == ["204", "Re-signed"]
    assert [each.body for each in handler.received] == [PRETTY]


def test_with_no_proof_it_says_what_was_ruled_out_until_a_secret_explains_it(desk, workspace, add_source):
    add_source(secret="the wrong one")
    desk.select(put(workspace, signed_request(notta_body())))
    desk.press("What was ruled out…")
    desk.sees("No common spelling of the JSON fits")
    desk.press("Close")
    add_source(name="staging")
    desk.sees("“staging #2” of staging")


def test_the_editor_changes_no_byte_that_the_user_did_not(desk, workspace, add_source, handler):
    add_source()
    body = "a\r\nb\xa0c\nd\u2028\ufeff".encode() + b"\xff\x00" + b"x" * 5000
    desk.select(put(workspace, request_with(body, [("X-A", "1"), ("x-a", "é")])))
    for typed in ("", "!"):
        desk.trigger("Edit and replay…")
        desk.type("Send to", handler.url)
        editor = desk.until(lambda: desk.front().editor.isEnabled() and desk.control("Body", QPlainTextEdit))
        editor.insertPlainText(typed)
        desk.pick("Sign with", "Leave the signature as it is")
        desk.press("Replay")
        desk.until(lambda typed=typed: len(handler.received) > len(typed))
    assert [each.body for each in handler.received] == [body, b"!" + body]
    assert handler.received[0].headers[1:3] == [("X-A", "1"), ("x-a", "é".encode().decode("latin-1"))]


def test_mistakes_are_said_in_the_dialog_and_a_typed_secret_serves_again(desk, workspace, handler):
    handler.answer = vendor_handler("notta")
    desk.select(put(workspace, signed_request(notta_body(), at=1), into="import/ticket"))
    desk.trigger("Replay…")
    desk.press("Re-signed")
    desk.press("Replay")
    desk.sees("Give a whole URL")
    desk.type("Send to", handler.url)
    desk.press("Replay")
    desk.sees("The secret is empty.")
    desk.type("Secret", SECRET)
    desk.press("Replay")
    desk.until(lambda: desk.column("Handler") == ["204"])
    desk.trigger("Replay again")
    desk.until(lambda: len(handler.received) == 2)
    desk.select(put(workspace, signed_request(notta_body("another customer's")), into="import/other"))
    desk.trigger("Replay again")
    assert (desk.control("Send to").text(), desk.control("Secret").text()) == (handler.url, "")


def test_beyond_this_machine_it_asks_first(desk, workspace, add_source):
    add_source()
    desk.select(put(workspace, signed_request(notta_body())))
    desk.trigger("Replay…")
    desk.type("Send to", "https://handler.invalid/")
    desk.press("Replay")
    desk.sees("Send to handler.invalid, which is not this machine?")
    desk.press("Cancel")
    assert desk.control("Send to").text() == "https://handler.invalid/"
    assert desk.column("Handler") == [""]


def test_a_selection_is_replayed_in_arrival_order_and_again_with_one_key(
    desk, workspace, add_source, handler
):
    add_source(forward_url=handler.url)
    sent = [notta_body(f"e{number}") for number in range(3)]
    desk.select([put(workspace, signed_request(body)) for body in sent][-1])
    desk.list.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    desk.until(lambda: desk.ids() == [3, 2, 1])
    desk.list.selectAll()
    desk.trigger("Replay…")
    desk.sees("Replay 3 deliveries")
    desk.press("Replay")
    desk.until(lambda: desk.column("Handler") == ["204"] * 3)
    desk.select(2)
    desk.trigger("Replay again")
    desk.until(lambda: [each.body for each in handler.received] == [*sent, sent[1]])


def test_failed_forwards_show_beside_their_rows_and_are_sent_again(desk, add_source, handler):
    add_source(forward_url=handler.url)
    handler.answer = lambda request: (500, b"<b>oops</b>\x1b", {}) if b"e1" in request.body else 200
    client = desk.listen()
    for event in ("e1", "e2", "e2"):
        client.deliver(notta_body(event))
    desk.until(lambda: desk.column("Handler") == ["500", "200", "Held"])
    desk.select(1)
    desk.open_tab("Replies")
    desk.until(lambda: desk.control("Reply").toPlainText().endswith("<b>oops</b>␛"))
    desk.sees("1 forward failed")
    desk.press("Show")
    desk.until(lambda: desk.ids() == [1])
    handler.answer = lambda request: 200
    desk.press("Send again")
    desk.until(lambda: desk.ids() == [] and "forward failed" not in desk.words())


def test_the_reason_for_a_refusal_is_in_sight_below_many_headers(desk, workspace, add_source, handler):
    add_source(forward_url=handler.url)
    handler.answer = lambda request: (401, b"no such key", {f"X-{number}": 1 for number in range(60)})
    desk.select(put(workspace, signed_request(notta_body())))
    desk.trigger("Forward now")
    view = desk.control("Reply")
    desk.until(lambda: view.firstVisibleBlock().blockNumber() > 20)


def test_comparing_two_that_came_under_two_secrets(desk, workspace, add_source):
    keys.add_secret(workspace, add_source(), "second")
    put(workspace, signed_request(notta_body(note="a b")))
    desk.select(put(workspace, signed_request(notta_body(note="<b>a  b</b>"), secret="second")))
    desk.sees("so two subscriptions send it")
    desk.trigger("Compare")
    desk.sees("The bodies differ in 1 field.")
    table = desk.control("Differences")
    assert rows_of(table) == [["Changed", "data.note", '"a b"', '"<b>a  b</b>"']]
    desk.sees("b>a··b</b>")
    desk.press("Headers (1)")
    assert [row[1] for row in rows_of(table)] == ["Notta-Signature"]
    desk.press("Show what is the same too")
    assert [row[1] for row in rows_of(table)] == ["Request line", "Content-Type", "Notta-Signature"]


def test_an_edit_is_offered_again_until_it_is_discarded(desk, workspace, add_source, handler):
    add_source(forward_url=handler.url)
    handler.answer = vendor_handler("notta")
    desk.select(put(workspace, signed_request(notta_body())))
    desk.trigger("Edit and replay…")
    desk.press("Indent the JSON")
    desk.until(lambda: desk.control("Body", QPlainTextEdit).toPlainText() == PRETTY.decode())
    desk.press("Replay")
    desk.until(lambda: desk.column("Handler") == ["204"])
    assert handler.received[0].body == PRETTY
    desk.trigger("Edit and replay…")
    desk.sees("Replay #1")
    desk.until(lambda: desk.control("Body", QPlainTextEdit).toPlainText() == PRETTY.decode())
    desk.press("Discard the edits")
    desk.until(lambda: desk.control("Body", QPlainTextEdit).toPlainText() == notta_body().decode())


def test_a_secret_that_was_typed_in_another_run_is_asked_for_again(desk, workspace, add_source):
    add_source(secret="another")
    bring_in(workspace, as_curl(PRETTY, signed(notta_body())), secret=SECRET)
    desk.select(1)
    desk.press("Replay re-signed…")
    assert desk.control("Sign with").currentText() == "A typed secret"
    assert desk.control("Secret").text() == ""


def test_opening_a_pane_does_not_wait_for_the_http_client():
    panes = "hookscope.gui.send.pane, hookscope.gui.subscriptions.pane, hookscope.gui.timeline.pane"
    subprocess.run(
        [sys.executable, "-c", f"import sys, {panes}; assert 'httpx' not in sys.modules"], check=True
    )


def test_the_first_screen_needs_no_dialog_parser_or_search():
    code = "import sys, hookscope.gui.reproduce.feature, hookscope.gui.transfer.feature; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not re.findall(r"\S*(?:replaying|explaining|comparing|importing|exporting|httpx)\b", loaded)
