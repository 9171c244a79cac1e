from hookscope.usecases.handler_check import state
from tests.support.handlers import vendor_handler
from tests.support.runtimes import express
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body
from tests.support.window_driver import rows_of

__all__ = ["express"]


def test_it_warns_names_the_mistake_and_shows_the_fix_working(workspace, add_source, ui, handler):
    add_source()
    ui.select(put(workspace, signed_request(notta_body() + b"\n")))
    handler.answer = vendor_handler("notta", "reserializes")
    ui.trigger("Diagnose…")
    ui.sees("The handler may then apply the event.")
    ui.type("Handler", "ftp://nowhere")
    ui.press("Diagnose")
    ui.sees("Give a whole URL")
    assert handler.received == []

    ui.type("Handler", handler.url)
    ui.press("Diagnose")
    ui.sees("Verify the raw bytes")
    ui.press("Show the 15 requests and their replies…")
    assert rows_of(ui.control("Requests"))[1:3] == [
        ["A wrong signature", "401 Unauthorized", ""],
        ["Rewritten JSON", "204 No Content", f"“{notta_body()[:59].decode()}…”"],
    ]
    ui.until(lambda: handler.received[2].header("Notta-Signature") in ui.control("Request").toPlainText())
    ui.press("Close")
    ui.session.refresh()
    assert ui.column("Handler") == [""]

    handler.answer = vendor_handler("notta")
    ui.press("Diagnose again")
    ui.sees("The handler accepts this delivery.")
    assert "Verify the raw bytes" not in ui.words()
    ui.until(lambda: ui.column("Handler") == ["204"])


def test_it_says_when_it_would_sign_what_is_not_verified(workspace, add_source, ui):
    add_source()
    ui.select(put(workspace, signed_request(notta_body(), secret="a stranger's")))
    ui.trigger("Diagnose…")
    ui.sees("signing it makes it look as if the vendor had sent it")


def test_the_check_reads_the_state_and_each_row_opens_its_requests(add_source, ui, express, monkeypatch):
    monkeypatch.setattr(state, "SETTLE_SECONDS", 0.02)
    add_source()
    ui.open_pane("Send")
    ui.press("Check a handler")
    ui.type("Send to", f"{express}/stores-blindly")
    ui.type("State field", "status")
    ui.press("Run the check")
    ui.sees("Give the state's URL as well")
    ui.type("State URL", f"{express}/documents/{{document}}")
    ui.press("Run the check")
    ui.sees("Failed: 1.")
    ui.sees('A late event changes nothing ("EPR" → "-11")')
    ui.press("Request and reply…")
    assert [row[0] for row in rows_of(ui.control("Requests"))][-2:] == [
        "dte.status_changed, late",
        "The state",
    ]
    ui.until(lambda: '"-11"' in ui.control("Reply").toPlainText())
