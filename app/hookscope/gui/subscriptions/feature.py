"""Puts subscriptions, the public URL, the sandbox and the vendor's state into the window."""

from functools import cache

from PySide6.QtWidgets import QWidget

from hookscope.gui.subscriptions.pane import SubscriptionsPane
from hookscope.gui.subscriptions.public_url import PublicUrl, show_in_top_bar
from hookscope.gui.subscriptions.public_url_dialog import PublicUrlDialog
from hookscope.gui.subscriptions.sandbox_host import SandboxHost
from hookscope.gui.subscriptions.secret_guard import SecretGuard
from hookscope.gui.subscriptions.services import SubscriptionServices
from hookscope.gui.subscriptions.stale_urls import StaleUrlWatcher
from hookscope.gui.subscriptions.state_tab import StateTab
from hookscope.gui.widgets.controls import action, tool
from hookscope.gui.widgets.layout import column, panel
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.public_url import PublicUrlPhase
from hookscope.usecases.deliveries.inspection import Inspection


def install(window: MainWindow) -> None:
    def build_pane() -> QWidget:
        return SubscriptionsPane(window, SubscriptionServices(guard, public, sandbox, go_public.trigger))

    def open_public_dialog() -> None:
        PublicUrlDialog(window, public, stale_urls.confirm_stop).open()

    def name_action() -> None:
        go_public.setIconText(_("Go public…") if public.state.phase is PublicUrlPhase.OFF else _("Change…"))

    public, guard = PublicUrl(window), SecretGuard(window)
    stale_urls = StaleUrlWatcher(window, public, guard)
    sandbox = SandboxHost(window, window.add_pane(_("Subscriptions"), build_pane))
    go_public = action(window, _("Public URL…"), open_public_dialog, "Ctrl+P", "globe")
    public.changed.connect(name_action)
    name_action()
    show_in_top_bar(window, public)
    window.header.addWidget(tool(go_public))
    window.header.addWidget(sandbox.badge)
    window.source_menu.addSeparator()
    window.source_menu.addActions([go_public, sandbox.open_action, sandbox.stop_action])
    _add_state_tab(window)


def _add_state_tab(window: MainWindow) -> None:
    """Adds the tab for the vendor's state, which shows only for a vendor that can be asked."""

    @cache
    def tab() -> StateTab:
        holder.addWidget(built := StateTab(window))
        return built

    def offer(shown: Inspection) -> None:
        api = shown.profile and shown.profile.api
        detail.offer_tab(page, bool(api and api.calls.state and not shown.provenance))

    detail, holder = window.deliveries.detail, column()
    page = panel(holder)
    detail.add_tab(_("Vendor's state"), page, lambda shown: tab().show_delivery(shown))
    detail.shown.connect(offer)
