"""Puts the features into the window, in the order that their panes and menu entries appear."""

from hookscope.gui import receiver_status, welcome
from hookscope.gui.deliveries import marking
from hookscope.gui.detail import tabs
from hookscope.gui.reproduce import feature as reproduce
from hookscope.gui.session import Session
from hookscope.gui.sources import actions as source_actions
from hookscope.gui.sources.secrets_pane import SecretsPane
from hookscope.gui.subscriptions import feature as subscriptions
from hookscope.gui.theme import apply_theme
from hookscope.gui.transfer import feature as transfer
from hookscope.gui.window import MainWindow
from hookscope.language import _


def assemble(session: Session) -> MainWindow:
    apply_theme(session.preferences.appearance)
    window = MainWindow(session)
    receiver_status.install(window)
    source_actions.install(window)
    tabs.install(window)
    reproduce.install(window)
    transfer.install(window)
    subscriptions.install(window)
    marking.install(window)
    window.add_pane(_("Secrets"), lambda: SecretsPane(window))
    welcome.install(window)
    return window
