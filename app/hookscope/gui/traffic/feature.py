"""Puts the strip of traffic, the runs and the report into the window."""

from hookscope.gui.runs.sidebar_runs import SidebarRuns
from hookscope.gui.traffic.strip import TrafficStrip
from hookscope.gui.window import MainWindow


def install(window: MainWindow) -> None:
    runs = SidebarRuns(window)
    strip = TrafficStrip(window, runs.name_filtered)
    window.file_menu.addActions([runs.name_action, runs.compare_action, runs.report_action])
    window.file_menu.addSeparator()
    first_separator = next(each for each in window.view_menu.actions() if each.isSeparator())
    window.view_menu.insertActions(first_separator, [strip.wanted, strip.list_incidents])
    window.sidebar.addAction(runs.name_action)  # An import's context menu.
