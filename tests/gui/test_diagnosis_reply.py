from PySide6.QtWidgets import QPlainTextEdit

from tests.support.handlers import vendor_handler
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


def test_a_diagnosis_becomes_a_reply_for_the_customer(workspace, add_source, ui, handler, cli):
    add_source()
    ui.select(put(workspace, signed_request(notta_body() + b"\n")))
    handler.answer = vendor_handler("notta", "reserializes")
    ui.trigger("Diagnose…")
    ui.type("Handler", handler.url)
    ui.press("Diagnose")
    ui.sees("Verify the raw bytes")
    ui.press("Reply to the customer…")
    reply = ui.until(ui.control("Reply for the customer", QPlainTextEdit).toPlainText)
    assert "checks the signature on something other than the content" in reply
    assert "It may have processed the event" in reply
    assert cli("diagnose", "1", "--to", handler.url, "--customer-reply", "en").stdout.strip() == reply
