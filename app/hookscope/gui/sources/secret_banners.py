"""The banners about secrets that are not safely kept, are gone, or may never have arrived."""

from functools import partial

from PySide6.QtCore import QObject, QTimer

from hookscope.gui.jobs import LatestJob
from hookscope.gui.sources.secret_dialogs import AddSecretDialog
from hookscope.gui.theme import Tone
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Purpose, Secret, Source, Storage
from hookscope.usecases.sources.secret_problems import (
    dismiss_interruptions,
    gone_secrets,
    interrupted_requests,
    interruption_text,
    unreadable_text,
)

_POLL_MS = 3000  # A process that is killed during a rotation tells nobody.
_KEYRING_AFTER_MS = 400  # Importing the keyring would compete with the first frame.


class SecretBanners(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session, self._banners = window, window.session, window.banners
        self._requests_job = LatestJob(self._session.jobs, self)
        self._keyring_job = LatestJob(self._session.jobs, self)
        self._interruption: tuple[str, str] | None = None
        self._session.settings_changed.connect(self._warn_of_memory)
        self._session.settings_changed.connect(self._look_for_interruptions)
        self._session.settings_changed.connect(self._look_for_gone)
        timer = QTimer(self, interval=_POLL_MS)
        timer.timeout.connect(self._look_for_interruptions)
        timer.start()
        self._warn_of_memory()
        self._look_for_interruptions()
        QTimer.singleShot(_KEYRING_AFTER_MS, self, self._look_for_gone)

    def _look_for_interruptions(self) -> None:
        def first(_progress: object) -> tuple[str, str] | None:
            requests = interrupted_requests(self._session.workspace)
            own = [each for each in requests if each.source == requests[0].source]
            return (own[0].source, "\n".join(map(interruption_text, own))) if own else None

        # The receiver's status reports a log that cannot be read.
        self._requests_job.run(first, self._show_interruption, failed=lambda _error: None)

    def _show_interruption(self, found: tuple[str, str] | None) -> None:
        if found is None:
            self._banners.drop("interrupted")
        elif found != self._interruption:
            source, text = found
            self._banners.say(
                "interrupted", text, Tone.WARNING, [(_("Dismiss"), partial(self._dismiss, source))]
            )
        self._interruption = found

    def _dismiss(self, source: str) -> None:
        self._session.jobs.run(
            lambda _progress: dismiss_interruptions(self._session.workspace, source),
            lambda _none: self._look_for_interruptions(),
        )

    def _look_for_gone(self) -> None:
        workspace = self._session.workspace
        signing = [each for each in self._real_secrets() if each.purpose is Purpose.SIGNING]
        live = [each for each in signing if each.retired_at is None]
        self._keyring_job.run(lambda _progress: gone_secrets(workspace, live), self._show_gone)

    def _show_gone(self, gone: list[Secret]) -> None:
        if gone and (source := self._session.overview.source(gone[0].source)):
            text = unreadable_text(self._session.workspace, gone[0])
            self._banners.say("gone", text, Tone.BAD, [(_("Enter it again…"), partial(self._enter, source))])
        else:
            self._banners.drop("gone")

    def _warn_of_memory(self) -> None:
        workspace, banners = self._session.workspace, self._banners
        in_memory = [each for each in self._real_secrets() if each.storage is Storage.MEMORY]
        lost = [each for each in in_memory if workspace.vault.has_lost(each)]
        name = next((each.source for each in lost if each.purpose is Purpose.SIGNING), None)
        if source := self._session.overview.source(name):
            text = _("The secret of {source} was held only until the window closed. Its deliveries get 503.")
            again = _("Enter it again…"), partial(self._enter, source)
            banners.say("memory", text.format(source=source.name), Tone.BAD, [again])
        elif in_memory != lost and not workspace.temporary:
            text = _(
                "No keyring could be used, so secrets are kept in memory only, until this window closes."
            )
            banners.say("memory", text, Tone.WARNING, [(_("Dismiss"), partial(banners.drop, "memory"))])
        else:
            banners.drop("memory")

    def _real_secrets(self) -> list[Secret]:
        """Returns the secrets of every source but the sandbox's."""
        overview = self._session.overview
        real = {source.name for source in overview.sources if not source.sandbox}
        return [each for each in overview.secrets if each.source in real]

    def _enter(self, source: Source) -> None:
        AddSecretDialog(self._window, self._session, source).open()
