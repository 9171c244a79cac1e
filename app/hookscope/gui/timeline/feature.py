"""Puts the Timeline pane into the window."""

from collections.abc import Sequence

from hookscope.gui.navigation import show_pane, show_timeline
from hookscope.gui.timeline.events_tab import EventsTab
from hookscope.gui.timeline.pane import TimelinePane
from hookscope.gui.timeline.sidebar_counts import SidebarCounts
from hookscope.gui.window import MainWindow
from hookscope.i18n import _


def install(window: MainWindow) -> None:
    def show_document(_ids: Sequence[int]) -> None:
        inspection = window.deliveries.detail.inspection
        if inspection and len({event.document_id for event in inspection.events}) > 1:
            window.show_only(f"id:{inspection.delivery.id}")
            show_pane(window, _("Timeline"))
        elif inspection and inspection.delivery.document_id:
            show_timeline(window, inspection.delivery.source, inspection.delivery.document_id)
        else:
            window.session.show_status(_("This delivery names no document."))

    SidebarCounts(window, window.add_pane(_("Timeline"), lambda: TimelinePane(window)))
    window.deliveries.detail.first_needed.connect(lambda: EventsTab(window))
    window.deliveries.add_action(
        _("Show its timeline"), show_document, "Ctrl+I", "late", lambda count: count == 1
    )
