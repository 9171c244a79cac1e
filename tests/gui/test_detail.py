import gzip

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QLabel, QPlainTextEdit, QTreeWidget

from tests.support.logs import flags
from tests.support.traffic import apifact_body, cufy_body, notta_body
from tests.support.window_driver import rows_of

TOKENS = b'{"id":1152921506151679042,"total":1180.00,"e":1e400,"a":1,"a":2}'


@pytest.fixture
def show(ui, receiver):
    def post(body, headers=()):
        receiver.post("/x", body, headers)
        ui.select(1)

    return post


def body_text(ui):
    return ui.until(ui.control("Body", QPlainTextEdit).toPlainText)


def test_json_keeps_its_tokens_in_tree_text_and_copy(ui, show):
    show(TOKENS)
    tree = ui.control("Body", QTreeWidget)
    expected = [["id", "1152921506151679042"], ["total", "1180.00"], ["e", "1e400"], ["a", "1"], ["a", "2"]]
    assert ui.until(lambda: rows_of(tree)) == expected
    ui.press("Text")
    assert "".join(body_text(ui).split()) == TOKENS.decode()
    ui.press("Copy the body")
    assert QApplication.clipboard().text() == TOKENS.decode()


def test_binary_is_shown_in_hex(ui, show):
    show(bytes.fromhex("00fffe0d0a80"))
    assert body_text(ui).startswith("00000000  00 ff fe 0d 0a 80")


@pytest.mark.parametrize(("cut", "said"), [(None, "Decompressed from"), (-12, "cannot be decoded")])
def test_a_compressed_body(ui, show, cut, said):
    show(gzip.compress(TOKENS)[:cut], [("Content-Encoding", "gzip")])
    ui.sees(said)


def test_five_megabytes_on_one_line_is_a_labelled_preview_that_can_be_saved_whole(ui, show, tmp_path):
    body = b"[" + b'{"n":1180.00},' * 380_000 + b"0]"
    show(body)
    ui.sees("A preview of the first 32 KiB of 5.1 MiB.")
    tree = ui.control("Body", QTreeWidget)
    assert tree.topLevelItem(200).text(1) == "at least 2,141 more"
    tree.topLevelItem(200).setExpanded(True)
    assert tree.topLevelItem(201).text(0) == "200"
    ui.press("Save all…")
    ui.choose_file(tmp_path / "all.json")
    assert ui.until(lambda: (tmp_path / "all.json").exists() and (tmp_path / "all.json").read_bytes()) == body


def test_headers_keep_their_order_and_case(ui, show):
    show(b"", [("X-A", "1"), ("x-a", "2"), ("X_Ruc", "\xe9")])
    ui.open_tab("Headers")
    assert rows_of(ui.control("Headers"))[1:4] == [["X-A", "1"], ["x-a", "2"], ["X_Ruc", "\\xe9"]]
    ui.open_tab("Raw")
    assert ui.control("Raw").toPlainText().startswith("POST /x HTTP/1.1\nHost: test\nX-A: 1\nx-a: 2\n")


def test_the_signature_check_step_by_step(add_source, ui, receiver):
    add_source("apifact")
    receiver.deliver(apifact_body(), "apifact", at=1_700_000_000)
    ui.select(1)
    ui.open_tab("Signature")
    ui.sees('apifact:webhook:v1‹NUL›1700000000‹NUL›{"schemaVersion"')
    ui.sees("gives this digest")
    ui.sees("days before it arrived. The tolerance is 300 s.")


def test_markup_stays_text(add_source, ui, receiver):
    add_source(environment="cert")
    markup = "<img src=x><b>a long stretch of bold text</b>"
    receiver.deliver(notta_body(kind=markup, sii_env=markup), headers=[("X-A", markup)])
    ui.select(1)
    for tab in range(ui.detail.tabs.count()):
        ui.detail.tabs.setCurrentIndex(tab)
    holders = [each for each in ui.window.findChildren(QLabel) if "<img" in each.text()]
    assert len(holders) >= 2
    assert {each.textFormat() for each in holders} == {Qt.TextFormat.PlainText}
    assert "&lt;img" in ui.list.model().index(0, 3).data(Qt.ItemDataRole.ToolTipRole)


def test_picking_a_body_field_flags_the_rows_again(add_source, ui, receiver, workspace):
    add_source("cufy")
    for event, version in (("a", 2), ("b", 1)):
        receiver.deliver(cufy_body(event, version, document=None, invoice="F-7"), "cufy")
    ui.select(2)
    ui.sees("Order cannot be checked")
    tree = ui.control("Body", QTreeWidget)
    tree.setCurrentItem(ui.until(lambda: tree.findItems("invoice", Qt.MatchFlag.MatchExactly))[0])
    entries = ui.context_menu(tree)
    assert not entries["Use as the order field of cufy"].isEnabled()
    entries["Use as the document id of cufy"].trigger()
    ui.sees("Its place in the order is 1, but it arrived after #1")
    assert flags(workspace) == ["", "out_of_order"]


def test_xml_has_a_tree_and_formatted_text(ui, show):
    show('<?xml version="1.0" encoding="ISO-8859-1"?><DTE><RznSoc>Peña</RznSoc></DTE>'.encode("latin-1"))
    tree = ui.control("Body", QTreeWidget)
    assert ui.until(lambda: tree.topLevelItem(1)).child(0).text(1) == "Peña"
    ui.press("Text")
    assert body_text(ui).endswith("<DTE>\n  <RznSoc>Peña</RznSoc>\n</DTE>")
