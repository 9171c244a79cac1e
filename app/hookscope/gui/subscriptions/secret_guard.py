"""Runs the calls that bring a secret, and keeps the window open until each secret is safe."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject

from hookscope.gui.jobs import Failed
from hookscope.gui.subscriptions.unsaved_secret_dialog import UnsavedSecretDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.subscriptions.create_rotate import ShowUnsaved, UnsavedSecret

T = TypeVar("T")


class SecretGuard(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._calls: list[threading.Event] = []
        self._pending: list[UnsavedSecret] = []
        """The first is on show."""
        self._dialog: Dialog | None = None
        self._close_wanted = False
        window.may_close.insert(0, self._may_close)  # No other question may cover a secret that is on show.
        window.on_close.append(self._wait_for_secrets)

    def run(self, work: Callable[[ShowUnsaved], T], then: Callable[[T], object], failed: Failed) -> None:
        """Runs an API call that may return a secret.

        It cannot be cancelled: the vendor may already have acted.
        """
        finished = threading.Event()
        self._calls.append(finished)

        def attempt(_progress: object) -> T:
            try:
                return work(self._pending.append)
            finally:
                finished.set()

        def settle(report: Callable[..., object], outcome: object) -> None:
            self._calls.remove(finished)
            self._close_wanted &= not self._pending and not isinstance(outcome, Exception)
            try:
                report(outcome)
            finally:
                self._advance()

        self._session.jobs.run(attempt, partial(settle, then), failed=partial(settle, failed))

    def _advance(self) -> None:
        if self._pending and self._dialog is None:
            self._next_dialog().open()
        if not self._calls:
            self._window.banners.drop("closing")
            if self._close_wanted:
                self._close_wanted = False
                self._window.close_again()

    def _next_dialog(self) -> Dialog:
        self._dialog = UnsavedSecretDialog(self._window, self._pending[0])
        self._dialog.finished.connect(self._on_dialog_finished)
        return self._dialog

    def _on_dialog_finished(self) -> None:
        self._dialog = None
        del self._pending[0]
        self._session.jobs.post(self._advance)

    def _may_close(self) -> bool:
        if self._calls:
            self._close_wanted = True
            waiting = _("Hookscope will close once the vendor has answered. Its reply may hold a secret.")
            self._window.banners.say("closing", waiting, Tone.WARNING)
        return not self._calls and not self._pending

    def _wait_for_secrets(self) -> None:
        """Waits for running calls, and shows any unsaved secret.

        A signal ends the window without `may_close`.
        """
        for finished in self._calls:
            finished.wait()
        while self._pending:
            (self._dialog or self._next_dialog()).exec()
