"""Puts the Send pane into the window, and tells of the retry that follows a refused delivery."""

from collections.abc import Sequence

from hookscope.gui.send.pane import SendPane
from hookscope.gui.send.record_dialog import RecordDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.layout import clear_layout, column
from hookscope.gui.widgets.notices import IconLabel
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.receiver.reply_rules import next_try_after


def install(window: MainWindow) -> None:
    def record(ids: Sequence[int]) -> None:
        RecordDialog(window, ids).open()

    def tell_of_retry(inspection: Inspection) -> None:
        clear_layout(retry)
        if due := next_try_after(inspection):
            retry.addWidget(IconLabel("clock", Tone.MUTED, "", due))

    retry = column()
    window.add_pane(_("Send"), lambda: SendPane(window))
    window.deliveries.add_action(_("Save as a scenario…"), record, icon="play")
    window.deliveries.detail.findings.addLayout(retry)
    window.deliveries.detail.shown.connect(tell_of_retry)
