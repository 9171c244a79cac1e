"""The Replies tab: what handlers answered to the forwards and replays of the selected delivery."""

from functools import partial

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from hookscope.gui.deliveries.columns import status_run, time_run
from hookscope.gui.diagnose.dialog import open_diagnosis
from hookscope.gui.jobs import LatestJob
from hookscope.gui.replay.actions import ReplayActions
from hookscope.gui.replay.response_view import ResponseView
from hookscope.gui.sources.dialog import SourceDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, button, on_context_menu
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.widgets.layout import STRETCH, column, panel, row, scrolling, split
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.send_attempt import ForwardState, SendAttempt, SendMode
from hookscope.model.source import Source
from hookscope.text import format_duration
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.replay.responses import SendHistory, attempt_label, send_history

_MAX_LISTED = 50


class RepliesView(QWidget):
    def __init__(self, window: MainWindow, sending: ReplayActions) -> None:
        super().__init__()
        self._window, self._session, self._sending = window, window.session, sending
        self._listing = LatestJob(self._session.jobs, self)
        self._ids: list[int] = []
        self._source: Source | None = None
        self._history: SendHistory | None = None
        self._seen = self._session.overview.counters.replies
        headings = [_("Answer"), _("How"), _("Sent"), _("Took"), _("To")]
        self.table: Table[SendAttempt] = Table(_("Replies"), headings, _cells)
        self.text, self.notice, self._pages = ResponseView(self._session), Notice("banner"), QStackedWidget()
        self._forward = button(_("Forward now"), lambda: sending.forward(self._ids))
        self._set_up = button(_("Set up forwarding…"), self._edit_source)
        replay = button(_("Replay…"), lambda: sending.offer_replay(self._ids), "primary")
        self._empty_state = EmptyState(
            "send", _("Not sent to a handler yet"), "", replay, self._forward, self._set_up
        )
        # It scrolls, or it would set the whole pane's least height.
        self._pages.addWidget(scrolling(column(self._empty_state)))
        self._diagnose = panel(
            row(button(_("Diagnose…"), self._open_diagnosis, icon="idea"), STRETCH, margins=(8, 4))
        )
        listed = panel(column((self.table, 1), self._diagnose, spacing=0))
        self._pages.addWidget(split(listed, self.text, (1300, 1000)))
        self.setLayout(column(self.notice, (self._pages, 1), spacing=0))
        self.table.itemSelectionChanged.connect(self._read_chosen)
        on_context_menu(self.table, self._fill_menu)
        self._session.changed.connect(self._sync)

    def show_delivery(self, inspection: Inspection) -> None:
        self._ids, self._history = [inspection.delivery.id], None
        self._source = self._session.overview.source(inspection.delivery.source)
        self._load()

    def showEvent(self, event: QShowEvent) -> None:
        self._sync()
        super().showEvent(event)

    def _sync(self) -> None:
        stale = self._seen != self._session.overview.counters.replies
        if stale and self._ids and self.isVisible() and not self._listing.busy:
            self._load()

    def _load(self) -> None:
        self._seen = self._session.overview.counters.replies
        read = partial(send_history, self._session.workspace, self._ids[0], _MAX_LISTED)
        self._listing.run(lambda _progress: read(), self._show, failed=self.notice.fail)

    def _show(self, found: SendHistory) -> None:
        if found != self._history:
            self._history = found
            self.notice.hide()
            self._show_forward_state(found)
            self.table.show_all(reversed(found.replies))
            self.table.choose(0)
            self._pages.setCurrentIndex(bool(found.replies))
        self._sync()

    def _show_forward_state(self, found: SendHistory) -> None:
        forwards = bool(self._source and self._source.forward_url)
        self._forward.setVisible(forwards and found.forward is not ForwardState.DUE)
        self._set_up.setVisible(self._source is not None and not forwards)
        if forwards:
            advice = _("Verified deliveries are forwarded as they arrive. Any other goes only on request.")
        else:
            advice = _("Replay it to your handler, and its answer shows here.")
        self._empty_state.advice.setText(found.forward_note or advice)

    def _read_chosen(self) -> None:
        reply = self.table.chosen
        self._diagnose.setVisible(bool(reply and (reply.mode is SendMode.VARIANT or not reply.response.ok)))
        if reply:
            self.text.show_response(reply.response)

    def _open_diagnosis(self) -> None:
        if reply := self.table.chosen:
            open_diagnosis(self._window, self._ids[0], reply.url)

    def _fill_menu(self, menu: QMenu) -> None:
        if reply := self.table.chosen:
            save = partial(self._session.save, content=reply.response.body)
            copy = self._session.copy
            menu.addAction(
                action(menu, _("Copy the reply"), lambda: copy(self.text.toPlainText()), icon="copy")
            )
            menu.addAction(action(menu, _("Copy the URL"), lambda: copy(reply.url)))
            menu.addAction(
                action(menu, _("Save its body…"), lambda: choose_file_to_save(self, "reply.bin", save))
            )

    def _edit_source(self) -> None:
        if self._source:
            dialog = SourceDialog(self._window, self._source, new=False)
            dialog.forward.setFocus()
            dialog.open()


def _cells(reply: SendAttempt) -> list[Cell | str]:
    answer = status_run(reply.response.status)
    if reply.mode is SendMode.VARIANT:  # To accept a wrong signature is no success.
        answer = answer._replace(tone=Tone.WARNING, icon="warning")
    return [
        Cell(answer.text, answer.tone, answer.icon, answer.mono),
        attempt_label(reply),
        Cell(time_run(reply.sent_at).text, Tone.MUTED, mono=True),
        Cell(format_duration(reply.response.seconds), Tone.MUTED),
        Cell(reply.url, Tone.MUTED),
    ]
