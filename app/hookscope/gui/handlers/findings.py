"""Says in the detail's heading when a handler refused the delivery on show, or has yet to get it."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hookscope.gui.diagnose.dialog import open_diagnosis
from hookscope.gui.handlers.actions import HandlerActions
from hookscope.gui.handlers.monitor import HandlerMonitor
from hookscope.gui.jobs import LatestJob
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.widgets.layout import clear_layout, column
from hookscope.gui.widgets.notices import IconLabel
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.send_attempt import ForwardState
from hookscope.text import visible
from hookscope.usecases.forwarding.listing import OpenForward, open_forwards


class HandlerFindings(QWidget):
    def __init__(self, window: MainWindow, monitor: HandlerMonitor, actions: HandlerActions) -> None:
        super().__init__()
        self._window, self._monitor, self._actions = window, monitor, actions
        self._latest_job = LatestJob(window.session.jobs, self)
        self._shown: list[OpenForward] = []
        self._lines = column(spacing=5)
        self.setLayout(self._lines)
        self.hide()
        window.deliveries.detail.shown.connect(self._load)
        monitor.changed.connect(self._load)

    def _load(self) -> None:
        if inspection := self._window.deliveries.detail.inspection:
            if self._shown and self._shown[0].forward.delivery_id != inspection.delivery.id:
                self._show([])
            read = partial(open_forwards, self._window.session.workspace, inspection.delivery.id)
            self._latest_job.run(lambda _progress: read(), self._show, failed=lambda _error: None)

    def _show(self, found: list[OpenForward]) -> None:
        if found == self._shown:
            return
        self._shown = found
        clear_layout(self._lines)
        for forward, sentence in found:
            links: list[tuple[str, Slot]] = []
            if failed := forward.state is ForwardState.FAILED:
                links.append(
                    (_("Diagnose…"), partial(open_diagnosis, self._window, forward.delivery_id, forward.url))
                )
            if failed and (status := self._monitor.status_of(forward.destination_id)):
                links.append(
                    (
                        _("Send again"),
                        partial(self._actions.send_again, status.destination, [forward.delivery_id]),
                    )
                )
            icon, tone = ("bad", Tone.BAD) if failed else ("clock", Tone.WARNING)
            self._lines.addWidget(IconLabel(icon, tone, _("Handler"), visible(sentence), links))
        self.setVisible(bool(found))
