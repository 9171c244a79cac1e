"""Puts the features into the window, in the order that their panes and menu entries appear."""

from hookscope.gui import customer_reply, receiver_status, welcome
from hookscope.gui.deliveries import actions
from hookscope.gui.deliveries import feature as deliveries
from hookscope.gui.desktop import feature as desktop
from hookscope.gui.detail import tabs
from hookscope.gui.diagnose import feature as diagnose
from hookscope.gui.handlers import feature as handlers
from hookscope.gui.import_export import feature as import_export
from hookscope.gui.replay import feature as replay
from hookscope.gui.send import feature as send
from hookscope.gui.session import Session
from hookscope.gui.sources import actions as source_actions
from hookscope.gui.sources.secrets_pane import SecretsPane
from hookscope.gui.subscriptions import feature as subscriptions
from hookscope.gui.theme import apply_theme
from hookscope.gui.timeline import feature as timeline
from hookscope.gui.traffic import feature as traffic
from hookscope.gui.vendors import feature as vendors
from hookscope.gui.window import MainWindow
from hookscope.i18n import _


def build_window(session: Session) -> MainWindow:
    """Creates the main window and installs every feature in it."""
    apply_theme(session.preferences.appearance)
    window = MainWindow(session)
    receiver_status.install(window)
    source_actions.install(window)
    window.deliveries.detail.first_needed.connect(lambda: tabs.install(window))
    diagnose.install(window)
    replay.install(window)
    import_export.install(window)
    customer_reply.install(window)
    timeline.install(window)
    traffic.install(window)
    subscriptions.install(window)
    window.add_pane(_("Secrets"), lambda: SecretsPane(window))
    send.install(window)
    handlers.install(window)
    vendors.install(window)
    window.deliveries.menu.addSeparator()
    actions.install(window)
    deliveries.install(window)
    desktop.install(window)
    welcome.install(window)
    window.deliveries.list.setFocus()
    return window
