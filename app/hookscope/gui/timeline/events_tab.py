"""The detail's tab that lists the events of a batch. It shows only for a delivery that holds several."""

from functools import partial

from PySide6.QtWidgets import QMenu

from hookscope.gui.icons import appearance_of
from hookscope.gui.navigation import show_timeline
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, on_context_menu
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.widgets.text_runs import state_run
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.model.filter_text import filter_term
from hookscope.text import format_count
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.timeline.batch_events import cause_of

_MAX_ROWS = 500
"""More would hold up the window. Flagged events are listed first where there are more."""


class EventsTab(Table[Delivery]):
    def __init__(self, window: MainWindow) -> None:
        headings = ["#", _("Event"), _("Event id"), _("Document"), _("Flags")]
        super().__init__(_("Events in this delivery"), headings, _cells, lambda event: event.event_key)
        self._window, self._detail = window, window.deliveries.detail
        self._detail.add_tab(_("Events"), self, lambda shown: self.show_all(_listed(shown)))
        self._detail.shown.connect(self._offer)
        self.itemActivated.connect(self._show_timeline)
        on_context_menu(self, self._fill_menu)

    def _offer(self, shown: Inspection) -> None:
        tabs, count = self._detail.tabs, len(shown.events)
        title = _("Events ({count})") if count <= _MAX_ROWS else _("Events ({listed} of {count})")
        tabs.setTabText(tabs.indexOf(self), title.format(listed=_MAX_ROWS, count=format_count(count)))
        self._detail.offer_tab(self, bool(count))

    def _show_timeline(self) -> None:
        if (event := self.chosen) and event.document_id:
            show_timeline(self._window, event.source, event.document_id)

    def _fill_menu(self, menu: QMenu) -> None:
        if (event := self.chosen) is None:
            return
        if event.document_id:
            menu.addAction(action(menu, _("Show its timeline"), self._show_timeline, icon="late"))
        if event.event_id:
            show = partial(self._window.show_only, filter_term("event", event.event_id))
            menu.addAction(action(menu, _("Show every delivery of this event"), show))
        for link in dict.fromkeys(filter(None, (cause_of(event, flag) for flag in event.flags))):
            menu.addAction(
                action(menu, _("Go to #{id}").format(id=link), partial(self._detail.linked.emit, link))
            )


def _listed(shown: Inspection) -> list[Delivery]:
    kept = sorted(shown.events, key=lambda event: not event.flag_bits)[:_MAX_ROWS]
    return sorted(kept, key=lambda event: event.place)


def _cells(event: Delivery) -> list[Cell]:
    flags = Cell("")
    if own := list(event.flags):
        icon, tone = appearance_of(own[-1])
        flags = Cell(", ".join(state_run(flag, cause_of(event, flag)).text for flag in own), tone, icon)
    return [
        Cell(str(event.place + 1), Tone.MUTED, mono=True),
        Cell(event.event_type or ""),
        Cell(event.event_id or "", mono=True),
        Cell(event.document_id or "", mono=True),
        flags,
    ]
