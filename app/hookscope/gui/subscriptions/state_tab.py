"""The detail tab that asks the vendor what has become of a delivery's document."""

from functools import partial

from PySide6.QtWidgets import QStackedWidget, QWidget

from hookscope.content import json_tokens
from hookscope.gui.jobs import LatestJob
from hookscope.gui.subscriptions.api_dialog import ApiDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.code import CodeView, json_spans
from hookscope.gui.widgets.controls import button
from hookscope.gui.widgets.layout import clear_layout, column, panel, row
from hookscope.gui.widgets.notices import EmptyState, IconLabel
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Purpose
from hookscope.model.verdict import Flag
from hookscope.text import visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.subscriptions.vendor_state import VendorState, current_state, document_history

_MAX_SHOWN = 200_000


class StateTab(QStackedWidget):
    """Shows a document's state at its vendor. It calls the vendor only when the user asks."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__()
        self._window, self._session, self._latest_job = (
            window,
            window.session,
            LatestJob(window.session.jobs, self),
        )
        self._inspection: Inspection | None = None
        self._connect = button(_("Enter the API key…"), self._ask_for_key)
        self._reason = EmptyState("globe", "", "", self._connect)
        self._history = button(_("Fetch its history"), partial(self._fetch, history=True), icon="clock")
        fetch = button(_("Fetch the current state"), partial(self._fetch, history=False), icon="refresh")
        self._remark, self._reply = column(), CodeView(_("The vendor's reply"))
        bar = row(fetch, self._history, (self._remark, 1), margins=(12, 8, 12, 0))
        self._content: QWidget = panel(column(bar, (self._reply, 1), spacing=0))
        self.addWidget(self._reason)
        self.addWidget(self._content)
        self._session.settings_changed.connect(self._find_reason)

    def show_delivery(self, inspection: Inspection) -> None:
        if self._inspection is None or self._inspection.delivery.id != inspection.delivery.id:
            self._latest_job.cancel()
            self._reply.show_text("")
            self._say("info", Tone.MUTED, _("A delivery tells of one moment. The vendor knows the present."))
        self._inspection = inspection
        self._find_reason()

    def _find_reason(self) -> None:
        if self._inspection is None:
            return
        delivery, profile = self._inspection.delivery, self._inspection.profile
        overview = self._session.overview
        source, api = overview.source(delivery.source), profile.api if profile else None
        keyed = any(
            each.source == delivery.source and each.purpose is Purpose.API for each in overview.secrets
        )
        self._connect.hide()
        self.setCurrentWidget(self._reason)
        if api is None or not api.calls.state:
            self._reason.say(_("Nothing to ask"), _("Hookscope knows no API for this delivery's vendor."))
        elif delivery.document_id is None or Flag.TEST in delivery.flags:
            self._reason.say(_("Nothing to ask"), _("This delivery is about no document."))
        elif source is None:
            self._reason.say(_("No source"), _("Only a source has an API key to ask the vendor with."))
        elif not source.sandbox and not keyed:
            self._reason.say(_("No API key yet"), _("With one, Hookscope can fetch this document's state."))
            self._connect.show()
        else:
            self._history.setVisible(bool(api.calls.history))
            self.setCurrentWidget(self._content)

    def _ask_for_key(self) -> None:
        if self._inspection:
            ApiDialog(self._window, self._inspection.source).open()

    def _fetch(self, *, history: bool) -> None:
        workspace, inspection = self._session.workspace, self._inspection
        assert inspection is not None

        def read(_progress: object) -> tuple[VendorState, str]:
            fetched = (document_history if history else current_state)(workspace, inspection)
            text = json_tokens.indented(fetched.body[:_MAX_SHOWN].decode("utf-8-sig", "replace"))
            return fetched, visible(text, keep_lines=True) + "\n…" * (len(fetched.body) > _MAX_SHOWN)

        def show(result: tuple[VendorState, str]) -> None:
            fetched, text = result
            self._say(
                *(("warning", Tone.WARNING) if fetched.differs else ("info", Tone.ACCENT)), fetched.summary
            )
            self._reply.show_text(text, json_spans)

        self._say("clock", Tone.MUTED, _("Asking the vendor…"))
        self._reply.show_text("")
        self._latest_job.run(read, show, failed=lambda error: self._say("bad", Tone.BAD, str(error)))

    def _say(self, icon: str, tone: Tone, text: str) -> None:
        clear_layout(self._remark)
        self._remark.addStretch()
        self._remark.addWidget(IconLabel(icon, tone, "", visible(text)))
        self._remark.addStretch()
