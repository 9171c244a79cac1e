import json

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from hookscope.usecases.deliveries.inspection import inspect
from hookscope.usecases.diagnosis.causes import explain
from hookscope.usecases.diagnosis.verdict_text import remarks
from tests.support import shapes
from tests.support.files import PASTE_OUTCOMES, PASTES, as_curl, as_har, bring_in, has_outcome, pretty, signed
from tests.support.logs import logged, request_of
from tests.support.traffic import SECRET, notta_body

BODY = notta_body()


def paste(ui, data):
    QApplication.clipboard().setText(data.decode())
    ui.trigger("Import from the clipboard…")


def drop(ui, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(ui.window, kind(QPointF(400, 300), *how))


def test_a_request_pasted_into_the_filter_box_is_imported(ui):
    QApplication.clipboard().setText(as_curl(BODY, signed(BODY)).decode())
    ui.qtbot.keyClick(ui.window.filter_box, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    ui.sees("cURL, with 1 request.")


def test_a_filter_pasted_into_the_filter_box_stays_a_filter(ui):
    QApplication.clipboard().setText("doc:1 is:duplicate")
    ui.qtbot.keyClick(ui.window.filter_box, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert (ui.front(), ui.window.filter_box.text()) == (ui.window, "doc:1 is:duplicate")


def test_a_pasted_request_is_checked_with_a_typed_secret(ui, keyring):
    paste(ui, as_curl(BODY, signed(BODY)))
    ui.sees("cURL, with 1 request.")
    ui.press("Import")
    ui.sees("Type the secret")
    ui.type("Secret", SECRET)
    ui.press("Import")
    ui.sees("Signed with the secret that was typed")
    assert ui.window.sidebar.entry.source == "import/dte.emitted-doc-1"
    assert not keyring.values()


def test_an_error_does_not_push_the_import_dialog_off_a_small_screen(ui):
    paste(ui, as_curl(BODY, signed(BODY)))
    ui.sees("cURL, with 1 request.")
    ui.press("Import")
    ui.sees("Type the secret")
    assert ui.front().height() <= 680


def test_a_vendor_that_is_mistyped_is_refused_on_import_and_on_checking_again(ui):
    def refuses_the_vendor(button):
        ui.type("Secret", SECRET)
        ui.control("Vendor").setEditText("no such vendor")
        ui.press(button)
        ui.sees("Choose a vendor from the list.")

    paste(ui, as_curl(BODY, signed(BODY)))
    ui.sees("cURL, with 1 request.")
    refuses_the_vendor("Import")
    ui.pick("Check with", "Nothing: leave it unverified")
    ui.press("Import")
    ui.press("Check with a secret…")
    ui.until(lambda: ui.control("Vendor").currentText() == "Notta")
    refuses_the_vendor("Check")


def test_a_short_import_leaves_the_height_to_its_detail(ui):
    paste(ui, as_curl(pretty(BODY), signed(BODY)))
    ui.type("Secret", SECRET)
    ui.press("Import")
    ui.sees("Rewritten JSON")
    ui.until(lambda: ui.detail.height() > 4 * ui.list.height())
    assert ui.list.verticalScrollBar().maximum() == 0
    ui.window.sidebar.choose(None)
    ui.until(lambda: ui.detail.height() < 2 * ui.list.height())


def test_every_paste_gives_its_outcome(ui, workspace):
    pastes = [((PASTES / name).read_bytes(), outcome) for name, outcome in PASTE_OUTCOMES.items()]
    pastes += [(text.encode(), "verified") for text in shapes.SHAPES.values()]
    for number, (text, outcome) in enumerate(pastes, 1):
        paste(ui, text)
        ui.sees("with 1 request.")
        ui.control("Secret").setText(shapes.SECRET)
        ui.press("Import")
        ui.until(lambda number=number: ui.front() is ui.window and ui.ids() == [number])
        found = inspect(workspace, number)
        causes, sentence = explain(workspace, found).causes, remarks(found)[0].text
        assert has_outcome(outcome, found.delivery.verdict, causes, sentence), text


def test_what_was_found_is_shown_and_can_be_corrected(add_source, open_ui, workspace):
    add_source()
    ui, text = open_ui(), f"Hi, it fails: {{'Notta-Signature': '{shapes.SIGNATURE}'}}"
    paste(ui, text.encode())
    ui.sees("No body was found.")
    assert ui.control("Check with").currentText() == "A secret that I type now"
    assert shapes.SIGNATURE in ui.control("Headers found").text
    ui.type("Body found", shapes.BODY.replace('"', "”"))
    ui.type("Secret", shapes.SECRET)
    ui.type("Arrived", "yesterday")
    ui.press("Import")
    ui.sees("is not a time")
    ui.control("Arrived").setText("2027-01-02T12:00:05Z")
    ui.press("Import")
    ui.sees("Straight quotes had become curly ones.")
    [delivery] = logged(workspace)
    assert (delivery.verdict, delivery.received_at) == ("verified", (shapes.SIGNED_AT + 5) * 1000)
    ui.press("As pasted…")
    ui.until(lambda: ui.front() is not ui.window)
    assert ui.control("Pasted text").text == text


def test_bad_text_says_where_it_is_bad_and_can_be_mended_in_place(ui, workspace):
    paste(ui, b"curl https://a.example/ -d '<b>x")
    ui.sees("Request 1, at line 1: A quote is never closed")
    assert not ui.front().submit_button.isEnabled()
    ui.qtbot.keyClick(ui.control("Request"), Qt.Key.Key_End)
    ui.qtbot.keyClicks(ui.control("Request"), "'")
    ui.press("Import")
    ui.until(ui.ids)
    assert request_of(workspace, 1).body == b"<b>x"


def test_a_body_pasted_apart_keeps_its_line_ends_and_spaces(add_source, open_ui, workspace):
    add_source()
    ui, body = (
        open_ui(),
        pretty(notta_body(name="a b")).replace(b"\n", b"\r\n").replace(b"a b", "a\u00a0b".encode()),
    )
    ui.trigger("Import headers and body…")
    ui.type("Headers", "\n".join(f"{name}: {value}" for name, value in signed(body)))
    ui.type("Body", body.decode())
    ui.sees("It looks like Notta.")
    ui.type("Secret", SECRET)
    ui.press("Import")
    ui.until(lambda: ui.column("Verdict") == ["Verified"])
    assert request_of(workspace, 1).body == body


def test_a_body_pasted_alone_leads_to_the_form_for_its_headers(ui):
    paste(ui, BODY)
    ui.press("Use it as the body")
    ui.sees("Paste the headers too")
    assert ui.control("Body").text == BODY.decode()


def test_a_long_paste_is_shown_in_part_and_imported_whole(ui, workspace):
    body = b"x" * 3_000_000
    paste(ui, as_curl(body, []))
    ui.qtbot.keyClicks(ui.control("Request"), "y")
    assert len(ui.control("Request").toPlainText()) < 5000
    ui.press("Import")
    ui.until(ui.ids)
    assert request_of(workspace, 1).body == body


def test_each_dropped_file_becomes_a_group(ui, tmp_path):
    paths = [tmp_path / "one.har", tmp_path / "two.har"]
    for path in paths:
        path.write_bytes(as_har(BODY, []))
    drop(ui, *paths)
    for path in paths:
        ui.sees(path.name)
        ui.press("Import")
    ui.until(lambda: sorted(ui.session.overview.imports) == ["import/one", "import/two"])


def test_an_import_is_checked_again_and_removed(add_source, open_ui, workspace):
    add_source()
    bring_in(workspace, as_har(BODY, signed(BODY)))
    ui = open_ui()
    ui.select(1)
    ui.press("Check with a secret…")
    ui.until(lambda: ui.control("Check with").currentData() == "notta")
    ui.press("Check")
    ui.until(lambda: ui.column("Verdict") == ["Verified"])
    ui.window.sidebar.choose("import/ticket")
    ui.trigger("Remove the import…")
    ui.press("Remove")
    ui.until(lambda: not logged(workspace))


def test_a_selection_or_all_that_match_are_exported(open_ui, workspace, tmp_path):
    bring_in(workspace, as_curl(BODY, signed(BODY)) * 3)
    ui = open_ui()
    ui.select(2)
    for scope, ids in (("The 1 that is selected", [2]), ("All 3 that match the filter", [1, 2, 3])):
        path = tmp_path / f"{len(ids)}.hookcase"
        ui.trigger("Export…")
        ui.until(lambda: ui.control("Deliveries").count() == 2)
        ui.pick("Deliveries", scope)
        ui.press("Export…")
        chooser = ui.until(lambda: isinstance(ui.front(), QFileDialog) and ui.front())
        chooser.fileSelected.emit(str(path))
        chooser.reject()
        ui.until(lambda: ui.front() is ui.window)
        assert [each["id"] for each in json.loads(path.read_text())["deliveries"]] == ids


def test_copying_for_a_shell_and_for_a_ticket(open_ui, workspace):
    bring_in(workspace, as_curl(pretty(BODY), [*signed(BODY), ("Cookie", "private")]), secret=SECRET)
    ui, clipboard = open_ui(), QApplication.clipboard()
    ui.select(1)
    for entry, expected in (
        ("Copy as cURL", "curl -X POST 'https://shop"),
        ("Copy as PowerShell", "Uri = 'https://shop"),
        ("Copy for a ticket", "**Rewritten"),
    ):
        clipboard.clear()
        ui.trigger(entry)
        copied = ui.until(clipboard.text)
        assert expected in copied and "REDACTED" in copied and "private" not in copied


def test_a_second_body_in_a_paste_is_pointed_out(ui):
    changed = shapes.BODY.replace('"folio":912', '"folio":913')
    paste(ui, f"{shapes.LINES}\nexpected: {shapes.BODY}\nreceived: {changed}".encode())
    ui.sees("with 1 request.")
    ui.type("Secret", shapes.SECRET)
    ui.press("Import")
    ui.sees("The text holds a later one that the signature does not fit.")
