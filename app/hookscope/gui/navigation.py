"""Switches between panes. The source stays selected in the sidebar, which every pane follows."""

from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.filter_text import filter_term


def show_pane(window: MainWindow, title: str) -> None:
    titles = [window.panes.tabText(position) for position in range(window.panes.count())]
    window.panes.setCurrentIndex(titles.index(title))


def show_deliveries(window: MainWindow, source_name: str, document_id: str) -> None:
    window.show_only(filter_term("doc", document_id))
    window.sidebar.choose(source_name)


def show_timeline(window: MainWindow, source_name: str, document_id: str) -> None:
    show_deliveries(window, source_name, document_id)
    show_pane(window, _("Timeline"))
