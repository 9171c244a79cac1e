"""The Secrets pane: a source's signing secrets, and when each last verified a delivery."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QStackedWidget

from hookscope.gui.jobs import LatestJob
from hookscope.gui.sources.actions import add_secret
from hookscope.gui.sources.base_pane import SourcePane
from hookscope.gui.sources.secret_dialogs import (
    EditSecretDialog,
    copy_secret,
    secret_hint,
    show_public_key,
    show_value,
    with_value,
)
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, button, on_context_menu, paragraph, tool
from hookscope.gui.widgets.dialogs import ask
from hookscope.gui.widgets.layout import column
from hookscope.gui.widgets.notices import EmptyState
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Secret, Source, Storage
from hookscope.text import local_time
from hookscope.usecases.sources.key_pairs import is_test_key, make_test_key_pair
from hookscope.usecases.sources.secret_problems import gone_secrets
from hookscope.usecases.sources.secrets import (
    last_verified_at,
    remove_secret,
    retire_secret,
    revive_secret,
    secrets_of,
)
from hookscope.vendors.signing.key_kinds import public_key_scheme


def install(window: MainWindow) -> None:
    window.add_pane(_("Secrets"), lambda: SecretsPane(window))


class SecretRow(NamedTuple):
    secret: Secret
    last_verified_at: int | None
    lost: bool
    test_key: bool


class SecretsPane(SourcePane):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window, "key", _("A source holds the secrets that its deliveries are checked with."))
        self._latest_job = LatestJob(self.session.jobs, self)
        headings = [
            _("Label"),
            _("State"),
            _("Key id"),
            _("Kept in"),
            _("Added"),
            _("Last verified"),
            _("Subscription"),
        ]
        self.table: Table[SecretRow] = Table(_("Secrets"), headings, _cells, lambda held: held.secret.id)
        self._retire = action(self, _("Retire"), self._on_chosen(self._ask_to_retire), icon="pause")
        self._revive = action(self, _("Make live"), self._on_chosen(self._make_live), icon="play")
        self._actions = [
            action(self, _("Reveal"), self._on_chosen(self._reveal), icon="eye"),
            action(self, _("Copy"), self._on_chosen(partial(copy_secret, self.session)), icon="copy"),
            action(self, _("Edit…"), self._on_chosen(self._edit), icon="edit"),
            self._retire,
            self._revive,
            action(self, _("Delete…"), self._on_chosen(self._ask_to_delete), icon="delete"),
        ]
        self.toolbar.addWidget(button(_("Add a secret…"), self._add, "primary"))
        self.make_key = button(_("Make a test key pair"), self._make_test_key)
        self.toolbar.addWidget(self.make_key)
        self.toolbar.addStretch()
        for each in self._actions:
            self.toolbar.addWidget(tool(each))
        advice = _(
            "Until it has one, its deliveries are logged as unverified. Add the one that the vendor gave you."
        )
        self._pages, self._rotation = QStackedWidget(), paragraph(tone=Tone.MUTED)
        self._pages.addWidget(EmptyState("key", _("This source has no secret"), advice))
        self._pages.addWidget(self.table)
        self.body.addWidget(self._pages, 1)
        self.body.addLayout(column(self._rotation, margins=(14, 10)))
        on_context_menu(self.table, lambda menu: menu.addActions(self._actions))
        self.table.itemSelectionChanged.connect(self._enable)
        self._soon = QTimer(self, singleShot=True, interval=500)
        self._soon.timeout.connect(self._load)
        self.session.changed.connect(lambda: self._soon.isActive() or self._soon.start())

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        profile = self.session.workspace.vendors.get(source.vendor)
        self.make_key.setVisible(public_key_scheme(profile) is not None)
        if profile is None:
            advice = _("A source with no vendor checks no signature. Choose its vendor first.")
        elif profile.signature.key_id_header:
            advice = _(
                "To rotate: make the new key at {vendor}, and add it here with its key id. Both stay live. "
                "Retire the old one once it no longer verifies deliveries."
            ).format(vendor=profile.title)
        else:
            advice = _("A retired secret verifies only what was signed before it was retired.")
        self._rotation.setText(f"{secret_hint(profile)} {advice}".strip())
        if source_changed:
            self.table.show_all([])
        self._load()

    def _load(self) -> None:
        workspace, source = self.session.workspace, self.source
        if source is None or not self.isVisible():
            return

        def read(_progress: object) -> list[SecretRow]:
            secrets = secrets_of(workspace, source)
            gone_secrets(workspace, secrets)  # So that `has_lost` knows.
            return [
                SecretRow(
                    each,
                    last_verified_at(workspace, each),
                    workspace.vault.has_lost(each),
                    is_test_key(workspace, each),
                )
                for each in reversed(secrets)
            ]

        self._latest_job.run(read, self._show)

    def _show(self, held: list[SecretRow]) -> None:
        if held != self.table.records:
            self.table.show_all(held)
        if self.table.chosen is None:
            self.table.choose(0)
        self._pages.setCurrentIndex(int(bool(held)))

    def _enable(self) -> None:
        held = self.table.chosen
        for each in self._actions:
            each.setEnabled(held is not None)
        retired = held is not None and held.secret.retired_at is not None
        self._retire.setVisible(not retired)
        self._revive.setVisible(retired)

    def _on_chosen(self, act: Callable[[Secret], object]) -> Callable[[], object]:
        return lambda: self.table.chosen and act(self.table.chosen.secret)

    def _add(self) -> None:
        if self.source:
            add_secret(self.main_window, self.source)

    def _edit(self, secret: Secret) -> None:
        if self.source:
            EditSecretDialog(self, self.session, self.source, secret).open()

    def _reveal(self, secret: Secret) -> None:
        public = secret.storage is Storage.LOG or bool(self.table.chosen and self.table.chosen.test_key)
        with_value(
            self.session,
            secret,
            partial(show_public_key if public else show_value, self, self.session, secret),
        )

    def _make_test_key(self) -> None:
        def show(secret: Secret) -> None:
            with_value(self.session, secret, partial(show_public_key, self, self.session, secret))

        if source := self.source:
            self.session.jobs.run(lambda _progress: make_test_key_pair(self.session.workspace, source), show)

    def _make_live(self, secret: Secret) -> None:
        self.session.jobs.run(
            partial(revive_secret, self.session.workspace, secret), label=_("Judging again")
        )

    def _ask_to_retire(self, secret: Secret) -> None:
        words = _("Deliveries that it signs from now on are refused. You can make it live again.")
        retire = partial(
            self.session.jobs.run, lambda _progress: retire_secret(self.session.workspace, secret)
        )
        ask(self, _("Retire “{label}”?").format(label=secret.label), words, _("Retire"), retire, danger=False)

    def _ask_to_delete(self, secret: Secret) -> None:
        words = _("The vendor will not show it again. Deliveries that it has verified stay verified.")
        delete = partial(
            self.session.jobs.run, lambda _progress: remove_secret(self.session.workspace, secret)
        )
        ask(self, _("Delete “{label}” for good?").format(label=secret.label), words, _("Delete"), delete)


def _cells(held: SecretRow) -> list[Cell | str]:
    secret = held.secret
    if held.lost and secret.retired_at is None:
        state = Cell(_("Enter it again"), Tone.BAD, "warning")
    elif secret.retired_at is None:
        state = (
            Cell(_("For tests"), Tone.ACCENT, "test") if held.test_key else Cell(_("Live"), Tone.GOOD, "good")
        )
    else:
        state = Cell(_("Retired {time}").format(time=_when(secret.retired_at)), Tone.MUTED, "pause")
    storage = {
        Storage.KEYRING: Cell(_("Gone from the keyring"), Tone.BAD) if held.lost else Cell(_("Keyring")),
        Storage.ENVIRONMENT: Cell(f"${secret.entry}", mono=True),
        Storage.LOG: Cell(_("The log: it is public")),
        Storage.MEMORY: Cell(_("Memory, until the window closes"), Tone.WARNING),
    }[secret.storage]
    verified = _when(held.last_verified_at) if held.last_verified_at else Cell(_("Never"), Tone.MUTED)
    subscription = Cell(secret.subscription_id or "", Tone.MUTED, mono=True)
    return [
        secret.label,
        state,
        Cell(secret.key_id or "", mono=True),
        storage,
        _when(secret.created_at),
        verified,
        subscription,
    ]


def _when(epoch_ms: int) -> str:
    return local_time(epoch_ms, precision="seconds")
