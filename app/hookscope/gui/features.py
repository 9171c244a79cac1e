"""Puts the features into the window. A feature is a module with `install(window)`.

Importing them takes longer than all the rest of the start, so the first window is drawn without them.
"""

import importlib
from collections.abc import Callable

from hookscope.gui import receiver_status
from hookscope.gui.session import Session
from hookscope.gui.theme import apply_theme
from hookscope.gui.welcome import screen as welcome_screen
from hookscope.gui.window import MainWindow

FEATURES = (  # In the order that their panes and menu entries appear.
    "sources.actions",
    "detail.feature",
    "diagnose.feature",
    "replay.feature",
    "import_export.feature",
    "customer_reply",
    "timeline.feature",
    "traffic.feature",
    "subscriptions.feature",
    "sources.secrets_pane",
    "send.feature",
    "handlers.feature",
    "vendors.feature",
    "deliveries.actions",
    "deliveries.feature",
    "desktop.feature",
    "welcome.feature",
)


def build_window(session: Session) -> MainWindow:
    """Creates a window with every feature in it."""
    window = build_first_screen(session)
    install_features(window)
    return window


def build_first_screen(session: Session) -> MainWindow:
    """Creates a window with only the sidebar, the list or the welcome, and the receiver's state."""
    apply_theme(session.preferences.appearance)
    window = MainWindow(session)
    receiver_status.install(window)
    welcome_screen.install(window)
    window.deliveries.list.setFocus()
    return window


def load_feature(feature: str) -> Callable[[MainWindow], None]:
    """Imports one of `FEATURES`, and returns its `install`."""
    install: Callable[[MainWindow], None] = importlib.import_module(f"hookscope.gui.{feature}").install
    return install


def install_features(window: MainWindow) -> None:
    for feature in FEATURES:
        load_feature(feature)(window)
