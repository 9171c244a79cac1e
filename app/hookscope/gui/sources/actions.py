"""The Source menu, and what the window says of secrets that are not safely kept."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices

from hookscope.gui.send.reply_rules import RuleDialog
from hookscope.gui.sources.close_guard import guard_secrets_in_memory
from hookscope.gui.sources.dialog import SourceDialog
from hookscope.gui.sources.secret_banners import SecretBanners
from hookscope.gui.sources.secret_dialogs import AddSecretDialog
from hookscope.gui.widgets.controls import Slot, action, check_box, tool
from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import INBOX, NO_VENDOR, Source, named_source, source_url
from hookscope.model.verdict import Flag, Verdict
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.handshake_text import confirmation_link
from hookscope.usecases.sources.manage import remove_source, reverify_source


def install(window: MainWindow) -> None:
    add = action(window, _("Add a source…"), partial(add_source, window), "Ctrl+N", "add")
    edit = _on_chosen(window, _("Edit the source…"), _edit, "edit", "F2")
    window.source_menu.addActions(
        [
            add,
            edit,
            _on_chosen(window, _("Add a secret…"), add_secret, "key"),
            _on_chosen(window, _("Copy its URL"), _copy_url, "copy"),
            _on_chosen(window, _("Reply rule…"), set_rule, "refresh"),
            _on_chosen(window, _("Judge its deliveries again"), _reverify, "check"),
            _on_chosen(window, _("Remove the source…"), _ask_to_remove, "delete"),
        ]
    )
    window.sidebar_foot.addWidget(tool(add))
    window.sidebar.doubleClicked.connect(lambda: edit.trigger())
    window.deliveries.detail.link_providers.append(partial(_verdict_links, window))
    SecretBanners(window)
    guard_secrets_in_memory(window)


def add_source(
    window: MainWindow, name: str = "", vendor: str | None = None, candidates: Sequence[str] = ()
) -> None:
    SourceDialog(window, Source(name, vendor), new=True, candidates=candidates).open()


def add_secret(window: MainWindow, source: Source) -> None:
    AddSecretDialog(window, window.session, source).open()


def set_rule(window: MainWindow, source: Source) -> None:
    RuleDialog(window, source).open()


def _on_chosen(
    window: MainWindow,
    text: str,
    act: Callable[[MainWindow, Source], object],
    icon: str,
    shortcut: str | None = None,
) -> QAction:
    """Creates an action on the source that is selected in the sidebar. It is disabled while none is."""

    def chosen() -> Source | None:
        return window.session.overview.source(window.sidebar.entry.source)

    def enable() -> None:
        entry.setEnabled(chosen() is not None)

    entry = action(window, text, lambda: (source := chosen()) and act(window, source), shortcut, icon)
    window.sidebar.chosen.connect(enable)
    window.session.settings_changed.connect(enable)
    enable()
    return entry


def _edit(window: MainWindow, source: Source) -> None:
    SourceDialog(window, source, new=False).open()


def _copy_url(window: MainWindow, source: Source) -> None:
    window.session.copy(source_url(window.session.url or "", source.name))


def _reverify(window: MainWindow, source: Source) -> None:
    session, done = window.session, _("Judged the deliveries of {name} again.").format(name=source.name)
    work = partial(reverify_source, session.workspace, source.name)
    session.jobs.run(work, lambda _none: session.show_status(done), label=_("Judging again"))


def _ask_to_remove(window: MainWindow, source: Source) -> None:
    session, box = window.session, check_box(_("Delete its deliveries too"))

    def remove() -> None:
        work = partial(remove_source, session.workspace, source.name, with_deliveries=box.isChecked())
        session.jobs.run(work, label=_("Deleting"))

    words = _("Its secrets and API key are deleted for good. Subscriptions at the vendor stay as they are.")
    ask(window, _("Remove {source}?").format(source=source.name), words, _("Remove"), remove, option=box)


def _ask_to_open(window: MainWindow, link: str) -> None:
    url = QUrl(link)
    title = _("Open {host} in your browser?").format(host=url.host())
    words = _(
        "The sender chose this link. Open it only if that host is the vendor's, and you asked to subscribe."
    )
    ask(window, title, words, _("Open"), lambda: QDesktopServices.openUrl(url), danger=False)


def _verdict_links(window: MainWindow, inspection: Inspection) -> list[tuple[str, Slot]]:
    delivery, profile = inspection.delivery, inspection.profile
    name = named_source(inspection.arrival.request.target) or ""
    if delivery.source == INBOX.name and (
        delivery.vendor
        or (name and delivery.method in ("POST", "PUT", "PATCH") and not inspection.probable_source)
    ):
        candidates = [each.name for each in inspection.candidates]
        return [
            (_("Make a source…"), partial(add_source, window, name, delivery.vendor or NO_VENDOR, candidates))
        ]
    links: list[tuple[str, Slot]] = []
    if link := confirmation_link(inspection):
        links.append((_("Open its link…"), partial(_ask_to_open, window, link)))
    if not (profile and (source := window.session.overview.source(delivery.source))):
        return links
    handshake = Flag.HANDSHAKE in delivery.flags
    if delivery.verdict is Verdict.BAD_SIGNATURE or (
        delivery.verdict is Verdict.UNVERIFIED and not (handshake and inspection.secrets)
    ):
        links.append((_("Add a secret…"), partial(add_secret, window, source)))
    if delivery.verdict is Verdict.BAD_SIGNATURE and profile.signature.signs_url:
        links.append((_("Set the signed URL…"), partial(_edit, window, source)))
    elif handshake and delivery.status == 403:
        links.append((_("Edit the source…"), partial(_edit, window, source)))
    return links
