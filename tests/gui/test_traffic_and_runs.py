from PySide6.QtCore import QPoint, Qt

from hookscope.gui.traffic.strip import TrafficStrip
from hookscope.usecases.runs.manage import add_run, all_runs
from hookscope.usecases.sources.secrets import add_secret
from tests.support.documents import invoice
from tests.support.outcomes import NEXT_SECRET, deliver
from tests.support.window_driver import rows_of


def strip_of(ui, total):
    strip = ui.window.findChild(TrafficStrip)
    ui.until(lambda: sum(strip.bars.chart.totals.values()) == total)
    return strip


def test_dragging_chooses_a_period_which_can_be_named(workspace, add_source, ui, qtbot):
    add_source()
    deliver(workspace, "vvv", at=1_780_000_197_000)
    assert not strip_of(ui, 3).isVisible()
    deliver(workspace, "v" * 97)
    bars = strip_of(ui, 100).bars
    ui.until(lambda: bars.isVisible() and bars.width() > 400)
    qtbot.wait(20)
    start, end = (QPoint(int(bars.width() * share), 9) for share in (0.195, 0.105))
    qtbot.mousePress(bars, Qt.MouseButton.LeftButton, pos=start)
    qtbot.mouseRelease(bars, Qt.MouseButton.LeftButton, pos=end)
    ui.until(lambda: ui.ids() == list(range(11, 21)))

    ui.press("Name as a run")
    ui.type("Name", "Ten")
    ui.press("Save")
    ui.until(lambda: ui.window.sidebar.entry.text == "Ten" and not ui.window.filter_box.text())
    assert ui.window.sidebar.entry.total == 10
    ui.until(lambda: ui.list.model().query.text == "run:Ten" and ui.ids() == list(range(11, 21)))

    ui.open_pane("Timeline")
    assert strip_of(ui, 10).isVisible()
    ui.trigger("Traffic over time")
    assert not bars.isVisible()
    ui.context_menu(ui.window.sidebar)["Remove…"].trigger()
    ui.press("Remove")
    ui.until(lambda: ui.window.sidebar.entry.text == "All deliveries")
    assert all_runs(workspace) == []


def test_the_keyboard_chooses_a_period_and_goes_back(workspace, add_source, ui, qtbot):
    add_source()
    deliver(workspace, "v" * 100)
    bars = strip_of(ui, 100).bars
    qtbot.keyClick(bars, Qt.Key.Key_Left)
    qtbot.keyClick(bars, Qt.Key.Key_Left, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(bars, Qt.Key.Key_Return)
    ui.until(lambda: ui.ids() == [99, 100])
    qtbot.keyClick(bars, Qt.Key.Key_Escape)
    ui.until(lambda: len(ui.ids()) == 100)


def test_an_incident_is_told_and_leads_to_its_deliveries(workspace, add_source, ui):
    source = add_source()
    deliver(workspace, "sssvrrr")
    ui.sees("Every Notta delivery was refused")
    add_secret(workspace, source, NEXT_SECRET)
    ui.sees("(3), until a secret was added.")
    ui.press("Show its deliveries")
    ui.until(lambda: ui.ids() == [5, 6, 7])
    ui.window.show_only("")
    ui.press("All incidents")
    table = ui.front().table
    assert [row[1] for row in ui.until(lambda: rows_of(table))][1] == "Stale."
    table.choose(1)
    ui.press("Show its deliveries")
    ui.until(lambda: ui.ids() == [1, 2, 3])


def test_an_import_is_named_from_its_menu(workspace, ui):
    deliver(workspace, "vv", source="import/friday")
    ui.until(lambda: ui.session.overview.imports)
    ui.window.sidebar.choose("import/friday")
    next(each for each in ui.window.sidebar.actions() if each.text() == "Name as a run…").trigger()
    ui.type("Name", "Baseline")
    ui.press("Save")
    ui.until(lambda: ui.window.sidebar.entry.text == "Baseline")
    assert (ui.window.sidebar.entry.total, all_runs(workspace)[0].source) == (2, "import/friday")


def test_runs_are_compared_and_reported_on(workspace, add_source, ui, tmp_path):
    add_source()
    invoice(workspace, 1, age=7200)
    invoice(workspace, "2", age=600)
    add_run(workspace, "old", "since:3h until:1h")
    add_run(workspace, "new", "since:1h")
    ui.until(lambda: any(entry.text == "new" for entry in ui.window.sidebar.entries))
    ui.window.sidebar.choose_filter("run:new")
    ui.context_menu(ui.window.sidebar)["Compare runs…"].trigger()
    rows = ui.until(lambda: rows_of(ui.front().table))
    assert ["    data.folio", "number", "string", "Changed type"] in rows
    ui.press("Close")
    ui.context_menu(ui.window.sidebar)["Save a sign-off report…"].trigger()
    ui.choose_file(tmp_path / "report.html")
    ui.sees("The result is: Not checked.")
    assert "Sign-off report: new" in (tmp_path / "report.html").read_text("utf-8")


def test_the_chart_pauses_during_a_flood_and_then_catches_up(workspace, add_source, ui):
    add_source()
    deliver(workspace, "v" * 30)
    strip = strip_of(ui, 30)
    with workspace.log.writing():
        deliver(workspace, "v" * 600)
    ui.until(lambda: len(ui.ids()) == 630)
    assert sum(strip.bars.chart.totals.values()) == 30
    assert workspace.log.rows("SELECT 1 FROM traffic_blocks") == []
    strip_of(ui, 630)
