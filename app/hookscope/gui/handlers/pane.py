"""The Handlers pane: every destination with its state, and the queue of the chosen one."""

from collections.abc import Callable

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QMenu, QStackedWidget

from hookscope.gui.handlers.actions import HandlerActions
from hookscope.gui.handlers.appearance import queue_cell
from hookscope.gui.handlers.monitor import HandlerMonitor
from hookscope.gui.handlers.queue_view import QueueView
from hookscope.gui.sources.actions import add_source
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, button, on_context_menu, tool
from hookscope.gui.widgets.layout import STRETCH, column, panel, row, rule
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.destination import Destination
from hookscope.text import format_count, shortened
from hookscope.usecases.forwarding.status import DestinationStatus, QueueState

_MAX_ROWS_IN_SIGHT = 5


class HandlersPane(QStackedWidget):
    def __init__(self, window: MainWindow, monitor: HandlerMonitor, actions: HandlerActions) -> None:
        super().__init__()
        self._session, self._monitor = window.session, monitor
        headings = [
            _("Destination"),
            _("State"),
            _("Waiting"),
            _("Failed"),
            _("Accepted"),
            _("URL"),
            _("Settings"),
        ]
        self.table: Table[DestinationStatus] = Table(
            _("Destinations"), headings, _cells, lambda each: each.destination.id
        )
        self._notice, self._queue = Notice("banner"), QueueView(window, actions)

        def on_chosen(work: Callable[[Destination], object]) -> Callable[[], object]:
            return lambda: self.table.chosen and work(self.table.chosen.destination)

        self._pause = action(self, _("Pause"), on_chosen(actions.pause), icon="pause")
        self._resume = action(self, _("Resume"), on_chosen(actions.resume), icon="play")
        self._step = action(self, _("Step"), on_chosen(actions.step), icon="arrow")
        self._skip = action(self, _("Skip the next"), on_chosen(actions.skip), icon="close")
        edit = action(self, _("Edit…"), on_chosen(actions.edit), icon="edit")
        remove = action(
            self,
            _("Remove…"),
            lambda: actions.remove(self.table.chosen) if self.table.chosen else None,
            icon="delete",
        )
        self._starter = action(
            self,
            _("A handler to start from…"),
            lambda: actions.show_starter(self.table.chosen.destination.source if self.table.chosen else None),
            icon="idea",
        )
        self._starter.setIconText(_("Starter code"))
        self._menu = [self._pause, self._resume, self._step, self._skip, edit, remove]
        tools = [tool(each) for each in self._menu]
        add = button(_("Add a destination…"), actions.add, icon="add")
        toolbar = row(
            add,
            row(*tools[:4], spacing=2),
            STRETCH,
            row(tool(self._starter), *tools[4:], spacing=2),
            margins=(12, 10),
        )

        self._first = button(_("Add a destination…"), actions.add, "primary")
        self._first_source = button(_("Add a source…"), lambda: add_source(window), "primary")
        starter = button(self._starter.text(), actions.show_starter)
        purpose = _(
            "Hookscope passes each verified delivery on to your own code, in order. While that restarts "
            "or sits at a breakpoint, deliveries wait for it. When it refuses one, you can find out why."
        )
        self.addWidget(
            EmptyState("send", _("No handler yet"), purpose, self._first, self._first_source, starter)
        )
        self.addWidget(panel(column(toolbar, self.table, rule(), self._notice, (self._queue, 1), spacing=0)))
        self.table.itemSelectionChanged.connect(self._show_chosen)
        self.table.itemActivated.connect(lambda: edit.trigger())
        on_context_menu(self.table, self._fill_menu)
        monitor.changed.connect(self._reload)
        self._session.receiver_changed.connect(self._show_chosen)
        window.sidebar.chosen.connect(lambda: self._choose_source(window.sidebar.entry.source))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._reload()
        self._choose_among(self.table.records)

    def _reload(self) -> None:
        if not self.isVisible():
            return
        statuses, known = self._monitor.statuses, {each.destination.id for each in self.table.records}
        self._first.setVisible(bool(self._session.overview.sources))
        self._first_source.setVisible(not self._session.overview.sources)
        self.setCurrentIndex(bool(statuses))
        if statuses == self.table.records:
            self._show_chosen()
            return
        self.table.show_all(statuses)
        rows = min(len(statuses), _MAX_ROWS_IN_SIGHT) * self.table.sizeHintForRow(0)
        spare = self.table.horizontalScrollBar().sizeHint().height() + 2
        self.table.setFixedHeight(self.table.header().sizeHint().height() + rows + spare)
        if known and statuses and statuses[-1].destination.id not in known:
            self.table.choose(len(statuses) - 1)
        elif self.table.chosen is None:
            self._choose_among(statuses)

    def _choose_source(self, source: str | None) -> None:
        self._choose_among([each for each in self.table.records if each.destination.source == source])

    def _choose_among(self, statuses: list[DestinationStatus]) -> None:
        """Selects a destination that needs looking at, or else any. The selected one stays if it will do."""
        best = [each for each in statuses if each.failed or each.waiting] or statuses
        if best and self.table.chosen not in best:
            self.table.choose(self.table.records.index(best[0]))

    def _show_chosen(self) -> None:
        if (status := self.table.chosen) is None:
            return
        halted = status.destination.paused or status.stopped_at is not None
        self._pause.setVisible(not halted)
        self._resume.setVisible(halted)
        for of in (self._step, self._skip):
            of.setEnabled(bool(status.waiting or status.stopped_at))
        if status.waiting and self._session.url is None:
            self._notice.say(_("Nothing is forwarded until the receiver runs."), Tone.WARNING)
        elif status.reason:
            self._notice.say(status.reason, queue_cell(status).tone or Tone.ACCENT)
        else:
            self._notice.hide()
        self._queue.show_destination(status)

    def _fill_menu(self, menu: QMenu) -> None:
        if status := self.table.chosen:
            menu.addActions([*self._menu, self._starter])
            menu.addAction(
                action(menu, _("Copy the URL"), lambda: self._session.copy(status.destination.url))
            )


def _cells(status: DestinationStatus) -> list[Cell | str]:
    destination = status.destination
    settings = [
        (destination.filter, destination.filter),
        (destination.proxy, _("answers the sender")),
        (destination.secret_id, _("own secret")),
        (destination.headers, ", ".join(each.name for each in destination.headers)),
        (destination.keep_path, _("keeps the path")),
        (destination.stop_on_failure, _("stops at a failure")),
        (destination.repeats, _("repeats too")),
        (destination.unverified, _("unverified too")),
    ]
    waiting = Tone.MUTED if status.state in (QueueState.IDLE, QueueState.QUEUED) else Tone.WARNING
    return [
        destination.title,
        queue_cell(status),
        Cell(format_count(status.waiting), waiting if status.waiting else Tone.MUTED),
        Cell(format_count(status.failed), Tone.BAD if status.failed else Tone.MUTED),
        Cell(format_count(status.accepted), Tone.MUTED),
        Cell(shortened(destination.url, 200), Tone.MUTED, mono=True),
        Cell(" · ".join(text for applies, text in settings if applies), Tone.MUTED),
    ]
