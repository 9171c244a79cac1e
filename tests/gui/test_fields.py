"""Columns from fields, completion, suggestions, saved filters, and the marker of new rows."""

import pytest
from PySide6.QtCore import QSettings, Qt
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QApplication, QTableView, QTreeWidget

from hookscope.model.list_settings import ColumnSetting, SavedFilter
from hookscope.usecases.deliveries.columns import list_columns, save_columns
from hookscope.usecases.deliveries.saved_filters import save_filter, saved_filters
from tests.support.seeding import put, signed_request
from tests.support.traffic import notta_body


def deliver(workspace, folio):
    return put(workspace, signed_request(notta_body(f"e{folio}", document=f"d{folio}", folio=folio)))


@pytest.fixture
def ui(workspace, add_source, open_ui):
    add_source()
    for folio in (336, 1000, 47):
        deliver(workspace, folio)
    opened = open_ui()
    opened.until(lambda: opened.ids() == [1, 2, 3])
    return opened


def menu_of(ui, view, name):
    tree = ui.control(view, QTreeWidget)
    (item,) = ui.until(lambda: tree.findItems(name, Qt.MatchFlag.MatchRecursive))
    tree.setCurrentItem(item)
    return ui.context_menu(tree)


def headings(ui):
    header, columns = ui.list.horizontalHeader(), ui.list.model().columns
    sections = map(header.logicalIndex, range(header.count()))
    return [columns[each].heading for each in sections if not header.isSectionHidden(each)]


def test_a_field_becomes_a_column_that_sorts_moves_hides_and_is_remembered(ui, open_ui, workspace):
    ui.select(1)
    menu_of(ui, "Body", "folio")["Add as a column"].trigger()
    ui.until(lambda: ui.column("folio") == ["336", "1000", "47"])
    assert headings(ui)[4:7] == ["Document", "folio", "Reply"]
    header = ui.list.horizontalHeader()
    header.setSortIndicator(header.logicalIndex(5), Qt.SortOrder.DescendingOrder)
    ui.until(lambda: ui.ids() == [2, 1, 3])
    deliver(workspace, 500)
    ui.until(lambda: ui.column("folio") == ["1000", "500", "336", "47"])
    header.moveSection(5, 1)
    ui.open_tab("Headers")
    menu_of(ui, "Headers", "Content-Type")["Add as a column"].trigger()
    ui.context_menu(header)["Time"].trigger()
    assert header.logicalIndex(1) == header.sortIndicatorSection()
    ui.window.close()

    again = open_ui()
    assert " ".join(headings(again)) == "# folio Source Event Document content-type Reply Verdict Flags"
    again.until(lambda: again.column("content-type") == ["application/json"] * 4)
    again.select(1)
    again.trigger("Copy rows")
    again.until(lambda: QApplication.clipboard().text().endswith("\t336\tapplication/json"))


def test_removing_the_sorted_column_goes_back_to_the_order_of_arrival(ui, workspace):
    ui.trigger("Add a column…")
    ui.type("Field", "folio")
    ui.press("Add")
    ui.sees("folio is not a field")
    ui.type("Field", "body.data.folio")
    ui.press("Add")
    ui.list.horizontalHeader().setSortIndicator(9, Qt.SortOrder.AscendingOrder)
    ui.until(lambda: ui.ids() == [3, 1, 2] and len(list_columns(workspace)) == 10)
    ui.trigger("Reset the columns")
    ui.until(lambda: ui.ids() == [1, 2, 3] and len(list_columns(workspace)) == 9)


def test_settings_from_another_process_show(ui, workspace):
    save_columns(workspace, [ColumnSetting("body.data.folio")])
    save_filter(workspace, "Small", "body.data.folio:<100")
    ui.until(lambda: headings(ui)[0] == "folio")
    ui.until(lambda: "Small" in [entry.text for entry in ui.window.sidebar.entries])


def test_widths_in_the_windows_own_file_are_kept(workspace, open_ui, qtbot):
    old = QTableView()
    old.setModel(QStandardItemModel(0, 9, old))
    old.setColumnWidth(2, 177)
    layout = QSettings(str(workspace.folders.config / "window.ini"), QSettings.Format.IniFormat)
    layout.setValue("columns", old.horizontalHeader().saveState())
    layout.sync()
    ui = open_ui()
    assert ui.list.columnWidth(2) == 177
    ui.until(lambda: list_columns(workspace)[2] == ColumnSetting("source", width=177))


def test_a_value_filters_or_excludes(ui):
    ui.select(2)
    menu_of(ui, "Body", "folio")["Exclude this value"].trigger()
    ui.until(lambda: ui.ids() == [1, 3])
    ui.select(3)
    ui.until(lambda: ui.control("Body", QTreeWidget).findItems("47", Qt.MatchFlag.MatchRecursive, 1))
    menu_of(ui, "Body", "folio")["Filter by this value"].trigger()
    ui.until(lambda: ui.ids() == [3])
    assert ui.window.filter_box.text() == "-body.data.folio:1000 body.data.folio:47"


def test_terms_complete_as_they_are_typed(ui, qtbot):
    box = ui.window.filter_box

    def offered(*terms):
        ui.until(
            lambda: QApplication.activePopupWidget() and tuple(each.term for each in box.offers) == terms
        )

    ui.until(ui.list.hasFocus)
    box.setFocus()
    qtbot.keyClicks(box, "-fol")
    offered("body.data.folio:")
    qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Tab)
    offered("body.data.folio:47", "body.data.folio:1000", "body.data.folio:336")
    for key in (Qt.Key.Key_Down, Qt.Key.Key_Down, Qt.Key.Key_Return):
        qtbot.keyClick(QApplication.activePopupWidget(), key)
    assert box.text() == "-body.data.folio:1000"
    ui.until(lambda: ui.ids() == [1, 3])
    qtbot.keyClicks(box, " dte")
    offered("body.data.dte_id:")
    qtbot.keyClick(QApplication.activePopupWidget(), Qt.Key.Key_Return)
    assert (box.text(), QApplication.activePopupWidget()) == ("-body.data.folio:1000 dte", None)


@pytest.mark.parametrize("typed", ["data.folio:336", "folio:336", "body.folio:336"])
def test_a_term_that_looks_like_a_field_gets_a_suggestion(ui, typed):
    ui.type("Filter", typed)
    ui.sees("body.data.folio:336")
    ui.press("Use it")
    ui.until(lambda: ui.ids() == [1] and "folio:" not in ui.words())


def test_a_filter_is_saved_edited_and_removed(ui, workspace):
    ui.type("Filter", "body.data.folio:>100")
    ui.trigger("Save this filter…")
    ui.press("Save")
    ui.sees("Give the filter a name")
    ui.type("Name", "Large")
    ui.press("Save")
    ui.until(lambda: ui.window.sidebar.entry.text == "Large" and ui.ids() == [1, 2])
    assert ui.window.filter_box.text() == ""
    ui.context_menu(ui.window.sidebar)["Edit…"].trigger()
    ui.type("Filter", "body.data.folio:>500")
    ui.press("Save")
    ui.until(lambda: ui.ids() == [2])
    assert saved_filters(workspace) == [SavedFilter("Large", "body.data.folio:>500")]
    ui.context_menu(ui.window.sidebar)["Remove…"].trigger()
    ui.press("Remove")
    ui.until(lambda: ui.ids() == [1, 2, 3])
    assert saved_filters(workspace) == []


@pytest.mark.parametrize(("section", "order"), [(0, 0), (0, 1), (4, 0)])
def test_a_marker_counts_the_matching_rows_that_come_while_the_list_stands_still(
    ui, workspace, section, order
):
    marker = ui.window.deliveries.new_rows
    ui.list.horizontalHeader().setSortIndicator(section, Qt.SortOrder(order))
    ui.window.show_only("body.data.folio:>10")
    deliver(workspace, 11)
    ui.until(lambda: len(ui.ids()) == 4)
    ui.select(2)
    assert not marker.isVisible()
    for folio in (12, 5, 13):
        deliver(workspace, folio)
    ui.until(lambda: marker.isVisible() and marker.text().endswith("2 new deliveries"))
    marker.click()
    assert (ui.list.following, marker.isVisible()) == (True, False)


def test_beside_the_detail_lesser_columns_give_way_to_the_verdict(ui, workspace):
    every, header = headings(ui), ui.list.horizontalHeader()
    verdict = ui.list.model().keys.index("verdict")

    ui.trigger("Detail beside the list")
    ui.until(lambda: "Source" not in headings(ui))
    assert header.sectionPosition(verdict) + header.sectionSize(verdict) <= ui.list.viewport().width()
    assert {"#", "Event", "Verdict"} <= set(headings(ui))

    ui.trigger("Detail beside the list")
    ui.until(lambda: headings(ui) == every)
    ui.window.close()
    assert not any(each.hidden or each.width for each in list_columns(workspace))


def test_the_detail_stands_beside_the_list_and_stays_there(ui, open_ui):
    ui.list.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    ui.trigger("Detail beside the list")
    ui.until(lambda: ui.detail.x() >= ui.list.width() and ui.detail.y() == 0)
    ui.window.close()
    again = open_ui()
    again.until(lambda: again.detail.x() > 0 and again.ids() == [3, 2, 1])
    assert again.window.deliveries.beside.isChecked()
