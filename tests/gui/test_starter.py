from PySide6.QtWidgets import QApplication

from hookscope.usecases.snippets.handlers import write_handler
from tests.support.handlers import vendor_handler
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


def test_the_handlers_pane_offers_the_handler_to_copy_and_to_save(ui, workspace, add_source, tmp_path):
    add_source("cufy")
    ui.until(lambda: ui.session.overview.sources)
    ui.open_pane("Handlers")
    ui.press("A handler to start from…")
    ui.press("Copy")
    cufy = workspace.vendors.require("cufy")
    assert QApplication.clipboard().text() == write_handler(cufy, "express").text

    ui.press("A handler to start from…")
    ui.until(lambda: ui.control("Handler").toPlainText())
    ui.pick("Vendor", "GitHub")
    ui.pick("Written for", "Java")
    ui.sees("late events cannot be skipped")
    ui.press("Save…")
    ui.choose_file(tmp_path / "Handler.java")
    ui.until(lambda: ui.front() is ui.window)
    assert (tmp_path / "Handler.java").read_text() == write_handler(
        workspace.vendors.get("github"), "java"
    ).text


def test_a_vendor_that_signs_in_another_way_is_refused(ui, add_source):
    add_source("twilio")
    ui.until(lambda: ui.session.overview.sources)
    ui.open_pane("Handlers")
    ui.press("A handler to start from…")
    ui.sees("Twilio signs in another way")
    assert not ui.front().submit_button.isEnabled()


def test_a_diagnosis_marks_the_lines_that_fix_it(ui, workspace, add_source, handler):
    add_source()
    ui.select(put(workspace, signed_request(notta_body() + b"\n")))
    handler.answer = vendor_handler("notta", "reserializes")
    ui.trigger("Diagnose…")
    ui.type("Handler", handler.url)
    ui.press("Diagnose")
    ui.press("Show the lines that fix it…")
    ui.sees("The fix is in lines")
    code = ui.control("Handler")
    assert "express.raw(" in "".join(each.cursor.block().text() for each in code.extraSelections())
    assert 0 <= code.extraSelections()[0].cursor.blockNumber() - code.firstVisibleBlock().blockNumber() < 15


def test_the_export_dialog_saves_a_test(ui, workspace, add_source, tmp_path):
    add_source()
    ui.select(put(workspace, signed_request(notta_body())))
    ui.trigger("Export…")
    ui.pick("Format", "Test for pytest")
    ui.press("Export…")
    ui.choose_file(tmp_path / "out")
    ui.until(lambda: ui.front() is ui.window)
    assert (tmp_path / "out" / "bodies" / "0001-dte.emitted.json").read_bytes() == notta_body()
