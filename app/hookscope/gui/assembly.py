"""Puts the features into the window, in the order that their panes and menu entries appear."""

from hookscope.gui import receiver_status, welcome
from hookscope.gui.deliveries import marking
from hookscope.gui.desktop import feature as desktop
from hookscope.gui.reproduce import feature as reproduce
from hookscope.gui.send import feature as send
from hookscope.gui.session import Session
from hookscope.gui.sources import actions as source_actions
from hookscope.gui.subscriptions import feature as subscriptions
from hookscope.gui.theme import apply_theme
from hookscope.gui.timeline import feature as timeline
from hookscope.gui.transfer import feature as transfer
from hookscope.gui.vendors import feature as vendors
from hookscope.gui.window import MainWindow


def assemble(session: Session) -> MainWindow:
    apply_theme(session.preferences.appearance)
    window = MainWindow(session)
    receiver_status.install(window)
    source_actions.install(window)
    window.deliveries.detail.first_needed.connect(lambda: _install_detail_tabs(window))
    reproduce.install(window)
    transfer.install(window)
    timeline.install(window)
    subscriptions.install(window)
    source_actions.add_secrets_pane(window)
    send.install(window)
    vendors.install(window)
    window.deliveries.menu.addSeparator()
    marking.install(window)
    desktop.install(window)
    welcome.install(window)
    window.deliveries.list.setFocus()
    return window


def _install_detail_tabs(window: MainWindow) -> None:
    from hookscope.gui.detail import tabs

    tabs.install(window)
