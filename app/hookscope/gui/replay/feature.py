"""Adds replay, forward and compare to the Delivery menu, and their views to the detail pane."""

from collections.abc import Sequence
from functools import cache, partial

from PySide6.QtCore import Qt

from hookscope.gui.replay.actions import ReplayActions
from hookscope.gui.replay.causes import CausesView
from hookscope.gui.replay.compare import open_comparison
from hookscope.gui.replay.dialog import ReplayMode
from hookscope.gui.replay.replies import RepliesView
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.widgets.layout import column, panel
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.inspection import Inspection


def install(window: MainWindow) -> None:
    pane, sending = window.deliveries, ReplayActions(window)
    edit = partial(sending.offer_replay, mode=ReplayMode.EDITED)
    replay = pane.add_action(_("Replay…"), sending.offer_replay, "Ctrl+R", "play")
    pane.add_action(_("Replay again"), sending.replay_again, "Ctrl+Shift+R")
    pane.add_action(_("Edit and replay…"), edit, icon="edit", needs=lambda count: count == 1)
    pane.add_action(_("Forward now"), sending.forward, "Ctrl+Shift+K", "send")
    pane.add_action(
        _("Compare"), partial(_compare, window), "Ctrl+K", "compare", lambda count: count in (1, 2)
    )
    pane.menu.addSeparator()
    pane.detail.add_tool(replay)
    pane.detail.link_providers.append(partial(_offer_comparison, window))
    pane.detail.shown.connect(partial(_add_causes, window, sending), Qt.ConnectionType.SingleShotConnection)
    _add_replies_tab(window, sending)


def _add_causes(window: MainWindow, sending: ReplayActions, _first: Inspection) -> None:
    view = CausesView(window, sending)
    window.deliveries.detail.causes.addWidget(view)
    view.search()


def _add_replies_tab(window: MainWindow, sending: ReplayActions) -> None:
    """Adds the Replies tab, which is built when it is first shown."""
    detail, inside = window.deliveries.detail, column()
    tab = panel(inside)

    @cache
    def view() -> RepliesView:
        inside.addWidget(built := RepliesView(window, sending))
        return built

    detail.add_tab(_("Replies"), tab, lambda inspection: view().show_delivery(inspection))
    sending.answered.connect(lambda: detail.tabs.setCurrentWidget(tab))


def _compare(window: MainWindow, ids: Sequence[int]) -> None:
    """Compares two deliveries or, given one, compares it with the first delivery of its event."""
    shown = window.deliveries.detail.inspection
    if len(ids) == 2:
        open_comparison(window, *ids)
    elif shown and shown.delivery.first_id:
        open_comparison(window, shown.delivery.first_id, shown.delivery.id)
    else:
        window.session.show_status(_("Select a second delivery to compare it with."))


def _offer_comparison(window: MainWindow, inspection: Inspection) -> list[tuple[str, Slot]]:
    own, first = inspection.delivery.id, inspection.delivery.first_id
    if first is None:
        return []
    return [(_("Compare with #{id}").format(id=first), partial(_compare, window, [first, own]))]
