"""Puts the Handlers pane into the window, and keeps its troubles in sight from every other pane."""

from collections.abc import Iterator

from PySide6.QtWidgets import QToolButton

from hookscope.gui.handlers.actions import HandlerActions
from hookscope.gui.handlers.appearance import queue_cell
from hookscope.gui.handlers.findings import HandlerFindings
from hookscope.gui.handlers.monitor import HandlerMonitor
from hookscope.gui.handlers.pane import HandlersPane
from hookscope.gui.icons import load_icon
from hookscope.gui.sidebar import Entry, SidebarSection
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, tool, tooltip
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.text import format_count
from hookscope.usecases.forwarding.status import DestinationStatus, QueueState

_MOST_PRESSING_FIRST = (QueueState.STOPPED, QueueState.WAITING, QueueState.PAUSED, QueueState.SLOW)


def install(window: MainWindow) -> None:
    monitor, actions = HandlerMonitor(window.session), HandlerActions(window)
    show_pane = window.add_pane(_("Handlers"), lambda: HandlersPane(window, monitor, actions))
    indicator = tool(action(window, _("Handlers"), show_pane))
    indicator.hide()
    window.header.addWidget(indicator)
    window.deliveries.detail.findings.addWidget(HandlerFindings(window, monitor, actions))

    def send_failed_again() -> None:
        for status in monitor.statuses:
            actions.send_again(status.destination)

    def problems(_overview: object) -> Iterator[Entry]:
        if monitor.statuses or monitor.failed:
            tone, menu = (
                Tone.BAD if monitor.failed else Tone.MUTED,
                [(_("Send the failed again"), send_failed_again)],
            )
            yield Entry(_("Handler"), "is:forward_failed", "send", tone, monitor.failed, actions=menu)

    window.sidebar.add_entries(SidebarSection.PROBLEMS, problems)
    monitor.changed.connect(window.sidebar.refill)
    monitor.changed.connect(lambda: _indicate(indicator, monitor.statuses))


def _indicate(indicator: QToolButton, statuses: list[DestinationStatus]) -> None:
    """Shows the most pressing trouble of any destination in the top bar, or nothing while all is well."""
    held_up = [each for state in _MOST_PRESSING_FIRST for each in statuses if each.state is state]
    troubled = held_up or [each for each in statuses if each.failed]
    indicator.setVisible(bool(troubled))
    if not troubled:
        return
    status, cell = troubled[0], queue_cell(troubled[0])
    if held_up:
        text = _("Handler: {state}").format(state=cell.text.lower())
        text += f" ({format_count(status.waiting)})" * bool(status.waiting)
        indicator.setIcon(load_icon(cell.icon or "info", cell.tone or Tone.MUTED))
    else:
        text = _("Handler: failures ({count})").format(
            count=format_count(sum(each.failed for each in troubled))
        )
        indicator.setIcon(load_icon("warning", Tone.BAD))
    indicator.setText(text)
    indicator.setAccessibleName(text)
    indicator.setToolTip(
        tooltip("\n".join(f"{each.destination.title}: {each.reason or each.label}" for each in troubled))
    )
