"""One destination's forwards, beside the handler's answer to the chosen one."""

from functools import partial

from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from hookscope.gui.deliveries.columns import time_run
from hookscope.gui.diagnose.dialog import open_diagnosis
from hookscope.gui.handlers.actions import HandlerActions
from hookscope.gui.handlers.appearance import forward_cell
from hookscope.gui.handlers.response_times import ResponseTimes
from hookscope.gui.jobs import LatestJob
from hookscope.gui.replay.response_view import ResponseView
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import (
    Slot,
    action,
    button,
    button_group,
    label,
    on_context_menu,
    paragraph,
)
from hookscope.gui.widgets.layout import STRETCH, clear_layout, column, panel, row, rule, split
from hookscope.gui.widgets.notices import EmptyState
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import N_, _, ngettext
from hookscope.model.send_attempt import HELD, ForwardState, SendAttempt
from hookscope.model.verdict import Verdict
from hookscope.text import format_count, format_duration, shortened, visible
from hookscope.usecases.forwarding.listing import LISTED, QueueListing, QueueRow, last_attempt, list_queue
from hookscope.usecases.forwarding.status import DestinationStatus
from hookscope.usecases.replay.responses import forward_note, resigning_note

_VIEWS = (
    (
        N_("Latest"),
        tuple(ForwardState),
        N_("Verified deliveries are forwarded as they arrive, and show here."),
    ),
    (N_("Waiting"), (ForwardState.DUE,), N_("Deliveries wait here while the handler is away or paused.")),
    (
        N_("Failed"),
        (ForwardState.FAILED,),
        N_("What the handler refuses stays here until it accepts the event."),
    ),
    (N_("Held"), HELD, N_("Repeats, and deliveries that you skip, show here.")),
)


class QueueView(QWidget):
    def __init__(self, window: MainWindow, actions: HandlerActions) -> None:
        super().__init__()
        self._window, self._session, self._actions = window, window.session, actions
        self._listing, self._reading = (
            LatestJob(self._session.jobs, self),
            LatestJob(self._session.jobs, self),
        )
        self._status: DestinationStatus | None = None
        self._shown: QueueRow | None = None
        self._followed: int | None = None
        """The delivery that was selected for the user. The selection moves on until they make their own."""
        self._views, self._times = button_group(self, *(_(view[0]) for view in _VIEWS)), ResponseTimes()
        self._again = button(_("Send the failed again"), self._send_failed_again, icon="refresh")
        self._more = label(tone=Tone.MUTED)
        headings = ["#", _("Arrived"), _("Event"), _("State"), _("Answer"), _("Took"), _("Signature")]
        self.table: Table[QueueRow] = Table(_("Forwards"), headings, _cells, lambda each: each.delivery.id)
        self._title, self._note, self._buttons = paragraph(role="strong"), paragraph(), row()
        self._response, self._empty_state = ResponseView(self._session), EmptyState("send")
        heading = column(self._title, self._note, self._buttons, margins=12, spacing=6)
        self._pages = QStackedWidget()
        self._pages.addWidget(self._empty_state)
        answer = panel(column(heading, rule(), (self._response, 1), spacing=0))
        self._pages.addWidget(split(self.table, answer, (1150, 850)))
        bar = row(
            row(*self._views.buttons(), spacing=2),
            self._again,
            self._more,
            STRETCH,
            self._times,
            margins=(12, 6),
        )
        self.setLayout(column(bar, rule(), (self._pages, 1), spacing=0))
        self._views.idClicked.connect(lambda: self._load())
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self.table.itemPressed.connect(self._stop_following)
        self.table.itemActivated.connect(lambda: self._shown and window.reveal(self._shown.delivery.id))
        on_context_menu(self.table, self._fill_menu)

    def show_destination(self, status: DestinationStatus) -> None:
        if self._status and self._status.destination.id != status.destination.id:
            self.table.show_all([])
        self._status = status
        totals = (0, status.waiting, status.failed, status.held)
        for switch, view, total in zip(self._views.buttons(), _VIEWS, totals, strict=True):
            switch.setText(f"{_(view[0])} ({format_count(total)})" if total else _(view[0]))
        self._again.setVisible(status.failed > 0)
        self._load()

    def _load(self) -> None:
        if self._status:
            states = _VIEWS[self._views.checkedId()][1]
            read = partial(list_queue, self._session.workspace, self._status.destination, states)
            self._listing.run(lambda _progress: read(), self._show, failed=lambda _error: None)

    def _show(self, listing: QueueListing) -> None:
        self._times.show_replies(listing.reply_times)
        self._more.setText(
            _("{count} are listed").format(count=LISTED) if len(listing.rows) == LISTED else ""
        )
        self._empty_state.say(_("Nothing here"), self._advice())
        self._pages.setCurrentIndex(bool(listing.rows))
        if listing.rows != self.table.records:
            following = self.table.chosen is None or self.table.chosen.delivery.id == self._followed
            self.table.show_all(listing.rows)
            if listing.rows and (following or self.table.chosen is None):
                self._follow(listing.rows)

    def _follow(self, rows: list[QueueRow]) -> None:
        """Selects the newest failure, or else the first row."""
        failed = (place for place, each in enumerate(rows) if each.forward.state is ForwardState.FAILED)
        self.table.choose(place := next(failed, 0))
        self._followed = rows[place].delivery.id

    def _stop_following(self) -> None:
        self._followed = None

    def _advice(self) -> str:
        """Says what the empty view is for, and whether deliveries came that were not verified."""
        view, source = self._views.checkedId(), self._status and self._status.destination.source
        unverified = self._session.overview.count(
            lambda each: each.source == source and each.verdict is not Verdict.VERIFIED
        )
        if view or not unverified:
            return _(_VIEWS[view][2])
        text = ngettext(
            "{count} delivery of {source} is not verified. The Deliveries pane says why.",
            "{count} deliveries of {source} are not verified. The Deliveries pane says why.",
            unverified,
        )
        return f"{_(_VIEWS[view][2])} {text.format(count=format_count(unverified), source=source)}"

    def _show_chosen(self) -> None:
        chosen = self.table.chosen
        if chosen is None or chosen == self._shown:  # New buttons under the pointer would swallow a click.
            self._shown = chosen
            return
        self._shown, forward = chosen, chosen.forward
        self._title.setText(visible(f"#{chosen.delivery.id}  {shortened(chosen.delivery.title, 80)}"))
        notes = [forward_note(forward) or _("The handler accepted it."), resigning_note(forward.resigning)]
        self._note.setText(visible(" ".join(filter(None, notes))))
        clear_layout(self._buttons)
        for text, slot in self._offers(chosen):
            self._buttons.addWidget(button(text, slot, "primary" if text == _("Diagnose…") else None))
        self._buttons.addStretch()
        read = partial(last_attempt, self._session.workspace, forward)
        self._reading.run(lambda _progress: read(), self._show_attempt, failed=lambda _error: None)

    def _show_attempt(self, attempt: SendAttempt | None) -> None:
        self._response.show_response(attempt.response if attempt else None)

    def _offers(self, chosen: QueueRow) -> list[tuple[str, Slot]]:
        assert self._status
        destination, state, own = self._status.destination, chosen.forward.state, chosen.delivery.id
        queue = partial(self._actions.send_again, destination, [own])
        failed, waiting = state is ForwardState.FAILED, state is ForwardState.DUE
        offers: list[tuple[bool, str, Slot]] = [
            (failed, _("Diagnose…"), partial(open_diagnosis, self._window, own, chosen.forward.url)),
            (not waiting, _("Send again") if chosen.forward.url else _("Send anyway"), queue),
            (failed or waiting, _("Skip"), partial(self._actions.skip, destination, [own])),
            (True, _("Show"), partial(self._window.reveal, own)),
        ]
        return [(text, slot) for applies, text, slot in offers if applies]

    def _fill_menu(self, menu: QMenu) -> None:
        if chosen := self.table.chosen:
            menu.addActions([action(menu, text, slot) for text, slot in self._offers(chosen)])

    def _send_failed_again(self) -> None:
        if self._status:
            self._actions.send_again(self._status.destination)


def _cells(each: QueueRow) -> list[Cell | str]:
    delivery, forward = each.delivery, each.forward
    answer = str(forward.status or _("No reply")) if forward.url else ""
    return [
        Cell(str(delivery.id), Tone.MUTED, mono=True),
        Cell(time_run(delivery.received_at).text, Tone.MUTED, mono=True),
        shortened(delivery.title, 40),
        forward_cell(forward.state),
        answer,
        Cell("" if forward.seconds is None else format_duration(forward.seconds), Tone.MUTED),
        Cell(_("Re-signed"), Tone.MUTED, "key") if forward.resigning else "",
    ]
