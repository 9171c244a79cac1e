"""The Source menu, and what the window says of secrets that are not safely kept."""

from collections.abc import Callable
from functools import partial

from hookscope.gui.sources.dialog import SourceDialog
from hookscope.gui.sources.secret_dialogs import AddSecretDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import Slot, action, on_context_menu, tick_box, tool
from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.model.source import INBOX, Purpose, Source, Storage, addressee
from hookscope.model.verdict import Verdict
from hookscope.usecases import keys, sources
from hookscope.usecases.inspecting import Inspection


def install(window: MainWindow) -> None:
    session = window.session

    def chosen() -> Source | None:
        return session.overview.source(window.sidebar.entry.source)

    add = action(window, _("Add a source…"), lambda: add_source(window), "Ctrl+N", "add")

    def for_chosen(act: Callable[[Source], object]) -> Slot:
        return lambda: (source := chosen()) and act(source)

    edit = for_chosen(lambda source: SourceDialog(window, source, new=False).open())
    add_secret = for_chosen(lambda source: AddSecretDialog(window, session, source).open())
    copy_url = for_chosen(lambda source: session.copy(f"{session.url or ''}/{source.name}"))
    on_chosen = [
        action(window, _("Edit the source…"), edit, "F2", "edit"),
        action(window, _("Add a secret…"), add_secret, glyph="key"),
        action(window, _("Copy its URL"), copy_url, glyph="copy"),
        action(window, _("Remove the source…"), for_chosen(partial(_ask_to_remove, window)), glyph="delete"),
    ]

    def enable() -> None:
        for each in on_chosen:
            each.setEnabled(chosen() is not None)

    window.source_menu.addActions([add, *on_chosen])
    window.sidebar_foot.addWidget(tool(add))
    on_context_menu(window.sidebar, lambda menu: menu.addActions(window.source_menu.actions()))
    window.sidebar.doubleClicked.connect(lambda: edit())
    window.sidebar.chosen.connect(enable)
    window.deliveries.detail.ways_forward.append(partial(_ways_forward, window))
    session.settings_changed.connect(enable)
    session.settings_changed.connect(partial(_warn_of_memory, window))
    enable()
    _warn_of_memory(window)


def add_source(window: MainWindow, name: str = "", vendor: str | None = None) -> None:
    SourceDialog(window, Source(name, vendor), new=True).open()


def _ways_forward(window: MainWindow, inspection: Inspection) -> list[tuple[str, Slot]]:
    delivery, session = inspection.delivery, window.session
    if delivery.source == INBOX.name and delivery.vendor:
        name = addressee(delivery.method, inspection.arrival.request.target) or ""
        return [(_("Make a source…"), partial(add_source, window, name, delivery.vendor))]
    source = session.overview.source(delivery.source)
    if source and delivery.verdict in (Verdict.UNVERIFIED, Verdict.BAD_SIGNATURE):
        return [(_("Add a secret…"), lambda: AddSecretDialog(window, session, source).open())]
    return []


def _ask_to_remove(window: MainWindow, source: Source) -> None:
    session, with_deliveries = window.session, tick_box(_("Delete its deliveries too"))

    def remove() -> None:
        work = partial(
            sources.remove_source, session.workspace, source.name, with_deliveries=with_deliveries.isChecked()
        )
        session.jobs.run(work, label=_("Deleting"))

    words = _("Its secrets and API key are deleted for good. Subscriptions at the vendor stay as they are.")
    dialog = ask(window, _("Remove {source}?").format(source=source.name), words, _("Remove"), remove)
    dialog.body.addWidget(with_deliveries)


def _warn_of_memory(window: MainWindow) -> None:
    session = window.session
    real = {source.name for source in session.overview.sources if not source.sandbox}
    in_memory = [
        each for each in session.overview.secrets if each.storage is Storage.MEMORY and each.source in real
    ]
    lost = [
        each for each in keys.lost_secrets(session.workspace, in_memory) if each.purpose is Purpose.SIGNING
    ]
    if lost and (source := session.overview.source(lost[0].source)):
        text = _("The secret of {source} was held only until the window closed. Its deliveries get 503.")
        again = (_("Enter it again…"), lambda: AddSecretDialog(window, session, source).open())
        window.banners.say("memory", text.format(source=source.name), Tone.BAD, [again])
    elif (
        any(secret.entry in session.workspace.vault.memory for secret in in_memory)
        and not session.workspace.throwaway
    ):
        text = _("No keyring could be used, so secrets are kept in memory only, until this window closes.")
        window.banners.say(
            "memory", text, Tone.WARNING, [(_("Dismiss"), partial(window.banners.drop, "memory"))]
        )
    else:
        window.banners.drop("memory")
