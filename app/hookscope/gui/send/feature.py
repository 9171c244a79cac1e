"""Puts the Send pane into the window, and tells of the retry that follows a refused delivery."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from hookscope.gui.send.pane import SendPane
from hookscope.gui.send.record_dialog import RecordDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.layout import column, empty
from hookscope.gui.widgets.notices import IconLabel
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.receiver.reply_rules import next_try_after


def install(window: MainWindow) -> None:
    def build() -> QWidget:
        return SendPane(window)

    def record(ids: Sequence[int]) -> None:
        RecordDialog(window, ids).open()

    def tell_of_retry(inspection: Inspection) -> None:
        empty(retry)
        if due := next_try_after(inspection):
            retry.addWidget(IconLabel("clock", Tone.MUTED, "", due))

    retry = column()
    window.add_pane(_("Send"), build)
    window.deliveries.add_action(_("Save as a scenario…"), record, glyph="play")
    window.deliveries.detail.findings.addLayout(retry)
    window.deliveries.detail.shown.connect(tell_of_retry)
