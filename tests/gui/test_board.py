import csv
import json
from xml.etree import ElementTree

import pytest
from PySide6.QtCore import QPoint, Qt

from hookscope.usecases.expectations.definition import read_expectations
from hookscope.usecases.expectations.saved import saved_expectations
from tests.support.batches import put_batch
from tests.support.documents import invoice
from tests.support.seeding import put, signed_request
from tests.support.traffic import cufy_body
from tests.support.window_driver import rows_of


def cells(ui, column=0, name="Documents"):
    model = ui.control(name).model()
    return [model.index(row, column).data() for row in range(model.rowCount())]


def lists(ui, *folios):
    ui.until(lambda: cells(ui) == [f"Folio {each}" for each in folios])


def choose(ui, text):
    """Chooses an entry of the Expectations menu."""
    menu = ui.control("Expectations").menu()
    menu.aboutToShow.emit()
    next(each for each in menu.actions() if each.text() == text).trigger()


@pytest.fixture
def board(add_source, workspace, ui):
    add_source()
    for folio, events in {1: "esca", 2: "escaxr", 3: "eesca", 4: "ESCA"}.items():
        invoice(workspace, folio, events, order=f"PO-{folio}")
    ui.open_pane("Timeline")
    lists(ui, 2, 4, 3, 1)
    return ui.control("Documents")


def test_home_and_end_go_to_the_first_and_last_documents(board, qtbot):
    board.selectRow(1)
    qtbot.keyClick(board, Qt.Key.Key_End)
    assert board.chosen_row == 3
    qtbot.keyClick(board, Qt.Key.Key_Home)
    assert board.selected_rows() == [range(1)]


def test_each_pane_shows_only_its_own_tools(ui, board):
    report, follow = ui.control("Report"), ui.window.deliveries.tools
    for pane, shown in {"Deliveries": [follow], "Secrets": [], "Timeline": [report]}.items():
        ui.open_pane(pane)
        assert [each for each in (report, follow) if each.isVisible()] == shown


def test_totals_filter_columns_sort_and_the_selection_stays(ui, board, qtbot, tmp_path):
    board.selectRow(2)
    qtbot.mouseClick(board.horizontalHeader().viewport(), Qt.MouseButton.LeftButton, pos=QPoint(20, 8))
    lists(ui, 1, 2, 3, 4)
    ui.press("2 Accepted")
    lists(ui, 1, 3)
    assert ui.control("Timeline").drawing.document.name == "3"
    ui.trigger("Export the list as CSV…")
    ui.choose_file(tmp_path / "list.csv")
    ui.until((tmp_path / "list.csv").exists)
    assert [row["name"] for row in csv.DictReader((tmp_path / "list.csv").read_text().splitlines())] == [
        "1",
        "3",
    ]
    ui.press("2 Accepted")
    lists(ui, 1, 2, 3, 4)


def test_a_sequence_leads_to_its_documents_and_the_sidebar_to_a_problem(ui, board, qtbot):
    ui.press("Sequences")
    ui.until(lambda: cells(ui, 0, "Sequences") == ["2", "1", "1"])
    ui.control("Sequences").sortByColumn(2, Qt.SortOrder.AscendingOrder)
    assert cells(ui, 0, "Sequences") == ["1", "2", "1"]
    ui.control("Sequences").selectRow(1)
    ui.context_menu(ui.control("Sequences"))["List its documents"].trigger()
    lists(ui, 3, 1)
    ui.open_pane("Deliveries")
    sidebar = ui.window.sidebar
    [item] = ui.until(lambda: sidebar.findItems("Contradictory 1", Qt.MatchFlag.MatchExactly))
    qtbot.mouseClick(sidebar.viewport(), Qt.MouseButton.LeftButton, pos=sidebar.visualItemRect(item).center())
    lists(ui, 2)


def test_an_expectation_is_drafted_edited_kept_live_and_saved(ui, board, workspace, tmp_path):
    board.selectRow(3)
    ui.press("Expect others to go like this one")
    ui.sees("2 of 4 as expected")
    ui.type("Within", "soon")
    ui.press("Save")
    ui.sees("such as 90s")
    ui.type("Within", "10m")
    ui.press("Save")
    ui.press("Like Folio 1 2 of 4 as expected, 1 failed, 1 under way")
    lists(ui, 2, 4)
    invoice(workspace, 5, age=9000, pace=30)
    lists(ui, 2, 4, 5)
    assert cells(ui, 6)[2] == "Took over 10m"
    choose(ui, "Save as a file…")
    ui.choose_file(tmp_path / "e.toml")
    ui.until((tmp_path / "e.toml").exists)
    kept = saved_expectations(workspace)
    assert read_expectations(tmp_path / "e.toml") == kept
    choose(ui, "Delete “Like Folio 1”…")
    ui.press("Delete")
    lists(ui, 2, 4, 3, 5, 1)
    choose(ui, "Add from a file…")
    ui.choose_file(tmp_path / "e.toml")
    ui.until(lambda: saved_expectations(workspace) == kept)


def test_documents_go_by_the_field_that_the_user_picks(ui, board):
    ui.context_menu(board)["Name documents by…"].trigger()
    ui.until(ui.control("Field").count)
    ui.pick("Field", "data.order  =  PO-2")
    ui.press("Save")
    ui.until(lambda: cells(ui) == ["PO-2", "PO-4", "PO-3", "PO-1"])


def test_a_saved_expectation_is_edited_and_its_results_saved_as_junit(ui, board, workspace, tmp_path):
    board.selectRow(3)
    ui.press("Expect others to go like this one")
    ui.press("Save")
    ui.press("Like Folio 1 2 of 4 as expected, 1 failed, 1 under way")
    choose(ui, "Edit “Like Folio 1”…")
    ui.type("Name", "Verified ones")
    ui.type("Documents", "-state:unverified")
    ui.press("Save")
    ui.press("Verified ones 2 of 3 as expected, 1 failed")
    assert [(each.name, each.documents) for each in saved_expectations(workspace)] == [
        ("Verified ones", "-state:unverified")
    ]
    choose(ui, "Save the results as JUnit XML…")
    ui.choose_file(tmp_path / "results.xml")
    ui.until((tmp_path / "results.xml").exists)
    [failure] = ElementTree.parse(tmp_path / "results.xml").iter("failure")
    assert "doc-2" in ElementTree.tostring(ElementTree.parse(tmp_path / "results.xml").getroot(), "unicode")
    assert "dte.status_changed" in failure.get("message") + (failure.text or "")


def test_the_list_and_the_detail_show_a_batchs_events(add_source, workspace, ui):
    add_source("gocardless")
    put_batch(workspace, "e1 paid PM1 5")
    put_batch(workspace, "e1 paid PM1 5", "e2 created PM1 1", "e3 created PM2 1")
    ui.until(lambda: len(ui.ids()) == 2)
    ui.select(2)
    ui.sees("Received before: event 1.")
    assert "3 events payments.paid, …" in ui.column("Event")
    assert "1 repeat 1 out of order" in ui.column("Flags")
    ui.open_tab("Events (3)")
    events = ui.control("Events in this delivery")
    assert [row[2:] for row in rows_of(events)] == [
        ["e1", "PM1", "Duplicate · #1"],
        ["e2", "PM1", "Out of order · #1"],
        ["e3", "PM2", ""],
    ]
    events.choose(1)
    ui.context_menu(events)["Go to #1"].trigger()
    ui.until(lambda: not events.isVisible())
    ui.select(2)
    ui.sees("This delivery holds 3 events.")
    ui.trigger("Show its timeline")
    ui.until(lambda: cells(ui) == ["PM1", "PM2"])


def test_the_sidebar_counts_the_batches_that_hide_a_repeat(add_source, workspace, ui):
    add_source("gocardless")
    for events in ("ab", "bc", "ab", "de"):
        put_batch(workspace, *(f"{event} paid P{event} 5" for event in events))
    sidebar = ui.window.sidebar
    ui.until(lambda: len(ui.ids()) == 4)
    counts = {each.text: each.total for each in sidebar.entries}
    assert (counts["Repeats"], counts["Partial repeats"]) == (1, 1)
    sidebar.choose_filter("is:partial_repeat")
    ui.until(lambda: ui.ids() == [2])
    ui.open_pane("Timeline")
    ui.until(lambda: set(cells(ui)) == {"Pb", "Pc"})


def test_cufys_events_give_its_documents_a_state(add_source, workspace, ui):
    add_source("cufy")
    for event, kind in enumerate(("validated", "rejected", "submitted", "archived")):
        body = json.loads(cufy_body(f"e{event}")) | {"type": f"document.{kind}", "document_id": kind}
        put(workspace, signed_request(json.dumps(body).encode(), "cufy"), "cufy")
    ui.open_pane("Timeline")
    ui.until(lambda: len(cells(ui)) == 4 and all(cells(ui)))
    assert dict(zip(cells(ui), cells(ui, 1), strict=True)) == {
        "validated": "Validated",
        "rejected": "Rejected",
        "submitted": "In progress",
        "archived": "document.archived",
    }
    assert ui.control("1 Accepted")
