from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from hookscope.gui.send.rules import RuleDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action
from hookscope.gui.widgets.layout import column, empty
from hookscope.gui.widgets.notices import Statement
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.usecases.inspecting import Inspection
from hookscope.usecases.rules import next_try
from hookscope.vendors.timeline import attempt_number


def install(window: MainWindow) -> None:
    def build() -> QWidget:
        from hookscope.gui.send.pane import SendPane

        return SendPane(window)

    def record(ids: Sequence[int]) -> None:
        from hookscope.gui.send.recording import RecordDialog

        RecordDialog(window, ids).open()

    def set_rule() -> None:
        if source := window.session.overview.source(window.sidebar.entry.source):
            RuleDialog(window, source).open()

    window.add_pane(_("Send"), build)
    window.deliveries.add_action(_("Save as a scenario…"), record, glyph="play")
    rule = action(window, _("Reply rule…"), set_rule, glyph="refresh")
    rule.setEnabled(False)
    window.source_menu.addAction(rule)
    window.sidebar.chosen.connect(
        lambda: rule.setEnabled(bool(window.session.overview.source(window.sidebar.entry.source)))
    )
    _say_when_retries_are_due(window)


def _say_when_retries_are_due(window: MainWindow) -> None:
    place = column()

    def show(inspection: Inspection) -> None:
        empty(place)
        profile = inspection.profile
        attempt = profile and attempt_number(profile.transport, inspection.arrival.request, 0)
        if attempt and (due := next_try(profile, inspection.delivery, attempt)):
            place.addWidget(Statement("clock", Tone.MUTED, "", due))

    window.deliveries.detail.findings.addLayout(place)
    window.deliveries.detail.shown.connect(show)
