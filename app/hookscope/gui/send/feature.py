"""Puts the Send pane into the window, and tells of the retry that follows a refused delivery."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.layout import column, empty
from hookscope.gui.widgets.notices import Statement
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.usecases.inspecting import Inspection


def install(window: MainWindow) -> None:
    def build() -> QWidget:
        from hookscope.gui.send.pane import SendPane

        return SendPane(window)

    def record(ids: Sequence[int]) -> None:
        from hookscope.gui.send.recording import RecordDialog

        RecordDialog(window, ids).open()

    def tell_of_retry(inspection: Inspection) -> None:
        from hookscope.usecases.rules import next_try_after

        empty(retry)
        if due := next_try_after(inspection):
            retry.addWidget(Statement("clock", Tone.MUTED, "", due))

    retry = column()
    window.add_pane(_("Send"), build)
    window.deliveries.add_action(_("Save as a scenario…"), record, glyph="play")
    window.deliveries.detail.findings.addLayout(retry)
    window.deliveries.detail.shown.connect(tell_of_retry)
