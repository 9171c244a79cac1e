from collections.abc import Sequence
from functools import partial

from hookscope.gui.reproduce.causes import CausesView
from hookscope.gui.reproduce.compare import open_comparison
from hookscope.gui.reproduce.failures import FailedForwards
from hookscope.gui.reproduce.replies import RepliesView
from hookscope.gui.reproduce.sending import Sending
from hookscope.gui.widgets.controls import Slot
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.usecases.inspecting import Inspection


def install(window: MainWindow) -> None:
    pane, sending = window.deliveries, Sending(window)
    replay = pane.add_action(_("Replay…"), sending.offer_replay, "Ctrl+R", "play")
    pane.add_action(_("Replay again"), sending.replay_again, "Ctrl+Shift+R")
    pane.add_action(_("Edit and replay…"), sending.offer_edit, glyph="edit", needs=lambda count: count == 1)
    pane.add_action(_("Forward now"), sending.forward, "Ctrl+Shift+K", "send")
    pane.add_action(
        _("Compare"), partial(_compare, window), "Ctrl+K", "compare", lambda count: count in (1, 2)
    )
    pane.menu.addSeparator()
    pane.detail.add_tool(replay)
    pane.detail.findings.addWidget(CausesView(window, sending))
    pane.detail.ways_forward.append(partial(_offer_comparison, window))
    replies = RepliesView(window, sending)
    pane.detail.add_tab(_("Replies"), replies, replies.show_delivery)
    sending.answered.connect(lambda: pane.detail.tabs.setCurrentWidget(replies))
    FailedForwards(window, sending)


def _compare(window: MainWindow, ids: Sequence[int]) -> None:
    """One delivery alone is compared with the first of its event."""
    shown = window.deliveries.detail.inspection
    if len(ids) == 2:
        open_comparison(window, *ids)
    elif shown and shown.delivery.first_id:
        open_comparison(window, shown.delivery.first_id, shown.delivery.id)
    else:
        window.session.tell(_("Select a second delivery to compare it with."))


def _offer_comparison(window: MainWindow, inspection: Inspection) -> list[tuple[str, Slot]]:
    own, first = inspection.delivery.id, inspection.delivery.first_id
    if first is None:
        return []
    return [(_("Compare with #{id}").format(id=first), partial(open_comparison, window, first, own))]
