"""Adds Diagnose to the Delivery menu."""

from hookscope.gui.diagnose.dialog import open_diagnosis
from hookscope.gui.window import MainWindow
from hookscope.i18n import _


def install(window: MainWindow) -> None:
    window.deliveries.add_action(
        _("Diagnose…"),
        lambda ids: open_diagnosis(window, ids[0]),
        icon="idea",
        needs=lambda count: count == 1,
    )
