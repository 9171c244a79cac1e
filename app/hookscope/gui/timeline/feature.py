from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.store.filters import term


def install(window: MainWindow) -> None:
    def build() -> QWidget:
        from hookscope.gui.timeline.pane import TimelinePane

        return TimelinePane(window)

    def show_document(_ids: Sequence[int]) -> None:
        inspection = window.deliveries.detail.inspection
        if inspection and inspection.delivery.document_id:
            window.show_only(term("doc", inspection.delivery.document_id))
            show_pane()
        else:
            window.session.tell(_("This delivery names no document."))

    show_pane = window.add_pane(_("Timeline"), build)
    window.deliveries.add_action(
        _("Show its timeline"), show_document, "Ctrl+I", "late", lambda count: count == 1
    )
