"""Adds the tabs that every delivery has, once the first one is selected."""

from hookscope.gui.detail import tabs
from hookscope.gui.window import MainWindow


def install(window: MainWindow) -> None:
    window.deliveries.detail.first_needed.connect(lambda: tabs.install(window))
