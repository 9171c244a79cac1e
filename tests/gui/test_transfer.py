import json

from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QFileDialog

from tests.support.files import as_curl, as_har, bring_in, pretty, signed
from tests.support.logs import logged, request_of
from tests.support.traffic import SECRET, notta_body

BODY = notta_body()


def paste(desk, data):
    QApplication.clipboard().setText(data.decode())
    desk.trigger("Import from the clipboard…")


def drop(desk, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    how = Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(desk.window, kind(QPointF(400, 300), *how))


def test_a_request_pasted_into_the_filter_box_is_imported(desk):
    QApplication.clipboard().setText(as_curl(BODY, signed(BODY)).decode())
    desk.qtbot.keyClick(desk.window.filter_box, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    desk.sees("cURL, with 1 request.")


def test_a_filter_pasted_into_the_filter_box_stays_a_filter(desk):
    QApplication.clipboard().setText("doc:1 is:duplicate")
    desk.qtbot.keyClick(desk.window.filter_box, Qt.Key.Key_V, Qt.KeyboardModifier.ControlModifier)
    assert (desk.front(), desk.window.filter_box.text()) == (desk.window, "doc:1 is:duplicate")


def test_a_pasted_request_is_checked_with_a_typed_secret(desk, keyring):
    paste(desk, as_curl(BODY, signed(BODY)))
    desk.sees("cURL, with 1 request.")
    desk.press("Import")
    desk.sees("Type the secret")
    desk.type("Secret", SECRET)
    desk.press("Import")
    desk.sees("Signed with the secret that was typed")
    assert desk.window.sidebar.entry.source == "import/pasted"
    assert not keyring.values()


def test_bad_text_says_where_it_is_bad_and_can_be_mended_in_place(desk, workspace):
    paste(desk, b"curl https://a.example/ -d '<b>x")
    desk.sees("Request 1, at line 1: A quote is never closed")
    assert not desk.front().main.isEnabled()
    desk.qtbot.keyClick(desk.control("Request"), Qt.Key.Key_End)
    desk.qtbot.keyClicks(desk.control("Request"), "'")
    desk.press("Import")
    desk.until(desk.ids)
    assert request_of(workspace, 1).body == b"<b>x"


def test_a_body_pasted_apart_keeps_its_line_ends_and_spaces(add_source, open_desk, workspace):
    add_source()
    desk, body = (
        open_desk(),
        pretty(notta_body(name="a b")).replace(b"\n", b"\r\n").replace(b"a b", "a\u00a0b".encode()),
    )
    desk.trigger("Import headers and body…")
    desk.type("Headers", "\n".join(f"{name}: {value}" for name, value in signed(body)))
    desk.type("Body", body.decode())
    desk.press("Import")
    desk.until(lambda: desk.column("Verdict") == ["Verified"])
    assert request_of(workspace, 1).body == body


def test_a_body_pasted_alone_leads_to_the_form_for_its_headers(desk):
    paste(desk, BODY)
    desk.press("Use it as the body")
    desk.sees("Paste the headers too")
    assert desk.control("Body").text == BODY.decode()


def test_a_long_paste_is_shown_in_part_and_imported_whole(desk, workspace):
    body = b"x" * 3_000_000
    paste(desk, as_curl(body, []))
    desk.qtbot.keyClicks(desk.control("Request"), "y")
    assert len(desk.control("Request").toPlainText()) < 5000
    desk.press("Import")
    desk.until(desk.ids)
    assert request_of(workspace, 1).body == body


def test_each_dropped_file_becomes_a_group(desk, tmp_path):
    paths = [tmp_path / "one.har", tmp_path / "two.har"]
    for path in paths:
        path.write_bytes(as_har(BODY, []))
    drop(desk, *paths)
    for path in paths:
        desk.sees(path.name)
        desk.press("Import")
    desk.until(lambda: desk.session.overview.imports == ["import/one", "import/two"])


def test_an_import_is_checked_again_and_removed(add_source, open_desk, workspace):
    add_source()
    bring_in(workspace, as_har(BODY, signed(BODY)))
    desk = open_desk()
    desk.select(1)
    desk.press("Check with a secret…")
    desk.until(lambda: desk.control("Check with").currentData() == "notta")
    desk.press("Check")
    desk.until(lambda: desk.column("Verdict") == ["Verified"])
    desk.window.sidebar.choose("import/ticket")
    desk.trigger("Remove the import…")
    desk.press("Remove")
    desk.until(lambda: not logged(workspace))


def test_a_selection_or_all_that_match_are_exported(open_desk, workspace, tmp_path):
    bring_in(workspace, as_curl(BODY, signed(BODY)) * 3)
    desk = open_desk()
    desk.select(2)
    for scope, ids in (("The 1 that is selected", [2]), ("All 3 that match the filter", [1, 2, 3])):
        path = tmp_path / f"{len(ids)}.hookcase"
        desk.trigger("Export…")
        desk.until(lambda: desk.control("Deliveries").count() == 2)
        desk.pick("Deliveries", scope)
        desk.press("Export…")
        chooser = desk.until(lambda: isinstance(desk.front(), QFileDialog) and desk.front())
        chooser.fileSelected.emit(str(path))
        chooser.reject()
        desk.until(lambda: desk.front() is desk.window)
        assert [each["id"] for each in json.loads(path.read_text())["deliveries"]] == ids


def test_copying_for_a_shell_and_for_a_ticket(open_desk, workspace):
    bring_in(workspace, as_curl(pretty(BODY), [*signed(BODY), ("Cookie", "private")]), secret=SECRET)
    desk, clipboard = open_desk(), QApplication.clipboard()
    desk.select(1)
    for entry, expected in (
        ("Copy as cURL", "curl -X POST 'https://shop"),
        ("Copy for a ticket", "**Rewritten"),
    ):
        clipboard.clear()
        desk.trigger(entry)
        copied = desk.until(clipboard.text)
        assert expected in copied and "Cookie: REDACTED" in copied
