import threading

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QAbstractSlider, QApplication, QPlainTextEdit

from hookscope.model.send_attempt import ForwardState
from hookscope.store import forwards
from hookscope.usecases.deliveries import query
from hookscope.usecases.deliveries.delete import delete_deliveries
from tests.support.forwarding import add_destination
from tests.support.logs import flags, logged
from tests.support.seeding import put, request_with
from tests.support.traffic import notta_body


@pytest.fixture
def traffic(add_source, receiver, open_ui):
    """A late event, its duplicate, and a forgery."""
    add_source()
    for body in (
        notta_body("b", "dte.accepted", at="2026-08-25T16:12:14Z"),
        notta_body("a"),
        notta_body("a"),
    ):
        receiver.deliver(body)
    receiver.deliver(notta_body("c", "=cmd()"), secret="guess")
    ui = open_ui()
    ui.until(lambda: ui.ids() == [1, 2, 3, 4])
    return ui


def test_rows_say_their_state_in_words(traffic, qtmodeltester):
    assert traffic.column("Verdict") == ["Verified"] * 3 + ["Bad signature"]
    assert traffic.column("Flags") == ["", "Out of order · #1", "Duplicate · #2", ""]
    counts = {entry.text: entry.total for entry in traffic.window.sidebar.entries}
    assert counts.items() >= {"notta": 4, "inbox": 0, "Refused": 1, "Repeats": 1, "Out of order": 1}.items()
    qtmodeltester.check(traffic.list.model())


def test_a_flag_links_to_the_row_that_caused_it_even_when_filtered_out(traffic, qtbot):
    traffic.type("Filter", "is:out_of_order")
    traffic.until(lambda: traffic.ids() == [2])
    model = traffic.list.model()
    chip = traffic.list.visualRect(model.index(0, [each.heading for each in model.columns].index("Flags")))
    qtbot.mouseClick(traffic.list.viewport(), Qt.MouseButton.LeftButton, pos=chip.topLeft() + QPoint(30, 10))
    traffic.until(lambda: traffic.list.current_id() == 1)
    traffic.select(2)
    traffic.sees("Happened 40 s before #1, but arrived after it.")


def test_one_toggle_folds_repeats(traffic):
    traffic.press("Fold repeats")
    traffic.until(lambda: traffic.ids() == [1, 2, 4])
    assert traffic.column("Event")[1] == "dte.emitted ×2"
    traffic.type("Filter", "is:duplicate")
    traffic.until(lambda: traffic.ids() == [3])


def test_a_bad_filter_is_explained_and_an_empty_result_offers_a_way_back(traffic):
    traffic.type("Filter", "verdict:<b>good</b>")
    traffic.sees("not <b>good</b>")
    traffic.type("Filter", "nothing-has-this")
    traffic.press("Show all deliveries")
    traffic.until(lambda: len(traffic.ids()) == 4)


def test_sorting_keeps_the_selection_and_takes_in_new_rows(traffic, receiver):
    traffic.select(1)
    traffic.list.horizontalHeader().setSortIndicator(3, Qt.SortOrder.DescendingOrder)
    traffic.until(lambda: traffic.ids() == [3, 2, 1, 4])
    receiver.deliver(notta_body("d", "dte.b"))
    traffic.until(lambda: traffic.ids() == [3, 2, 5, 1, 4])
    assert list(traffic.list.selected_ids()) == [1]


def test_the_list_follows_until_the_user_scrolls(traffic, receiver):
    bar = traffic.list.verticalScrollBar()

    def more(count):
        expected = len(traffic.ids()) + count
        for _each in range(count):
            receiver.post("/x")
        traffic.until(lambda: len(traffic.ids()) == expected)

    more(40)
    assert bar.value() == bar.maximum() > 0
    bar.triggerAction(QAbstractSlider.SliderAction.SliderSingleStepSub)
    place = bar.value()
    more(5)
    assert bar.value() == place
    traffic.press("Follow")
    assert bar.value() == bar.maximum()


def test_a_long_log_opens_at_its_end_and_then_holds_every_row(workspace, open_ui):
    with workspace.log.writing():
        for _each in range(230):
            put(workspace, request_with(b""), "inbox")
    ui = open_ui()
    ui.until(lambda: ui.ids() == list(range(1, 231)))
    assert ui.list.verticalScrollBar().value() == ui.list.verticalScrollBar().maximum()


def test_stars_notes_and_copying(traffic, workspace):
    traffic.select(4)
    traffic.trigger("Star")
    traffic.trigger("Note…")
    traffic.control("Note").setPlainText("<i>ticket</i> 77")
    traffic.press("Save")
    traffic.sees("<i>ticket</i> 77")
    assert [each.id for each in logged(workspace, "is:starred is:noted")] == [4]
    traffic.trigger("Copy rows")
    traffic.until(lambda: "\t'=cmd()\tdoc-1\tbad_signature" in QApplication.clipboard().text())


def test_deleting_asks_first_and_mends_the_flags(traffic, workspace):
    traffic.select(2)
    traffic.trigger("Delete…")
    traffic.press("Cancel")
    assert len(logged(workspace)) == 4
    traffic.trigger("Delete…")
    traffic.sees("Delete 1 delivery?")
    traffic.press("Delete")
    traffic.until(lambda: traffic.column("Flags") == ["", "Out of order · #1", ""])
    assert flags(workspace) == ["", "out_of_order", ""]


def test_a_deletion_by_another_process_clears_the_detail(traffic, workspace):
    traffic.select(2)
    delete_deliveries(workspace, [2])
    traffic.sees("No delivery selected")


def test_the_layout_is_remembered(traffic, open_ui):
    traffic.list.setColumnWidth(2, 177)
    traffic.press("Fold repeats")
    traffic.window.close()
    again = open_ui()
    again.until(lambda: again.ids() == [1, 2, 4])
    assert again.list.columnWidth(2) == 177


def test_a_cancelled_search_says_so_and_shows_no_rows_of_the_one_before(traffic):
    traffic.window.show_only("needle")
    for job in traffic.session.jobs.running:
        if job.label:
            job.cancel()
    traffic.sees("The search was cancelled")
    assert traffic.ids() == []
    traffic.window.show_only("doc-1")
    traffic.until(lambda: len(traffic.ids()) == 4 and "cancelled" not in traffic.words())


def test_the_handler_column_sorts_by_the_most_pressing_forward_and_follows_it(traffic, workspace):
    app, other = (add_destination(workspace, "http://127.0.0.1:1/", name, paused=True) for name in "ab")
    forwards.put(workspace.log, app.id, [2, 3], ForwardState.ACCEPTED)
    forwards.put(workspace.log, other.id, [3], ForwardState.FAILED)
    header = traffic.list.horizontalHeader()
    header.setSortIndicator(7, Qt.SortOrder.AscendingOrder)
    traffic.until(lambda: traffic.ids() == [3, 2, 1, 4])
    forwards.put(workspace.log, other.id, [3], ForwardState.ACCEPTED)
    traffic.until(lambda: traffic.ids() == [2, 3, 1, 4])
    header.setSortIndicator(7, Qt.SortOrder.DescendingOrder)
    traffic.type("Filter", "emitted")
    traffic.until(lambda: traffic.ids() == [3, 2])


def test_keys_act_where_the_keyboard_is(traffic, qtbot):
    def press(key, modifier=Qt.KeyboardModifier.NoModifier):
        qtbot.keyClick(traffic.window.windowHandle(), key, modifier)

    traffic.until(traffic.list.hasFocus)
    press(Qt.Key.Key_End)
    traffic.press("Text")
    body = traffic.control("Body", QPlainTextEdit)
    body.setFocus()
    body.selectAll()
    press(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    assert QApplication.clipboard().text().startswith('{\n  "id": "c"')
    press(Qt.Key.Key_Delete)
    assert traffic.front() is traffic.window
    traffic.list.setFocus()
    press(Qt.Key.Key_C, Qt.KeyboardModifier.ControlModifier)
    traffic.until(lambda: QApplication.clipboard().text().startswith("4\t"))
    press(Qt.Key.Key_Escape)
    assert (traffic.list.current_id(), traffic.list.following) == (None, True)


def test_new_deliveries_show_while_the_older_ones_are_still_being_found(
    workspace, receiver, open_ui, monkeypatch
):
    with workspace.log.writing():
        for _each in range(250):
            put(workspace, request_with(b""), "inbox")
    disk_answers, find = threading.Event(), query.find_deliveries

    def slow_disk(*arguments, **bounds):
        if bounds["up_to"] == 50:
            assert disk_answers.wait(20)
        return find(*arguments, **bounds)

    monkeypatch.setattr("hookscope.gui.deliveries.model.find_deliveries", slow_disk)
    ui = open_ui()
    model = ui.window.deliveries.model
    ui.until(lambda: len(model.ids) == 200)
    receiver.post("/x")
    ui.until(lambda: list(model.ids) == [*range(51, 252)])
    assert not model.complete
    disk_answers.set()
    ui.until(lambda: model.current)
    assert list(model.ids) == [*range(1, 252)]
