"""Runs the calls that bring a secret, and keeps the window open until each secret is safe."""

import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, TypeVar

from PySide6.QtCore import QObject

from hookscope.gui.jobs import Failed
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.code import CodeView
from hookscope.gui.widgets.controls import button, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import STRETCH, row, styled
from hookscope.gui.window import MainWindow
from hookscope.language import _
from hookscope.text import visible

if TYPE_CHECKING:
    from hookscope.usecases.granting import HandOver, Handover

T = TypeVar("T")


class SecretGuard(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._window, self._session = window, window.session
        self._calls: list[threading.Event] = []
        self._owed: list[Handover] = []
        """The first is on show."""
        self._dialog: HandoverDialog | None = None
        self._close_wanted = False
        window.may_close.append(self._may_close)
        window.on_close.append(self._see_through)

    def run(self, work: Callable[["HandOver"], T], then: Callable[[T], object], failed: Failed) -> None:
        """It cannot be cancelled: the vendor may already have acted."""
        over = threading.Event()
        self._calls.append(over)

        def attempt(_progress: object) -> T:
            try:
                return work(self._owed.append)
            finally:
                over.set()

        def settle(report: Callable[..., object], outcome: object) -> None:
            self._calls.remove(over)
            self._close_wanted &= not self._owed and not isinstance(outcome, Exception)
            try:
                report(outcome)
            finally:
                self._go_on()

        self._session.jobs.run(attempt, partial(settle, then), failed=partial(settle, failed))

    def _go_on(self) -> None:
        if self._owed and self._dialog is None:
            self._next_dialog().open()
        if not self._calls:
            self._window.banners.drop("closing")
            if self._close_wanted:
                self._close_wanted = False
                self._window.close()

    def _next_dialog(self) -> "HandoverDialog":
        self._dialog = HandoverDialog(self._window, self._owed[0])
        self._dialog.finished.connect(self._taken)
        return self._dialog

    def _taken(self) -> None:
        self._dialog = None
        del self._owed[0]
        self._session.jobs.post(self._go_on)

    def _may_close(self) -> bool:
        if self._calls:
            self._close_wanted = True
            waiting = _("Hookscope will close once the vendor has answered. Its reply may hold a secret.")
            self._window.banners.say("closing", waiting, Tone.WARNING)
        return not self._calls and not self._owed

    def _see_through(self) -> None:
        """A signal ends the window without asking `may_close`."""
        for over in self._calls:
            over.wait()
        while self._owed:
            (self._dialog or self._next_dialog()).exec()


class HandoverDialog(Dialog):
    """There is no way to close it before its text has been copied or saved."""

    def __init__(self, window: MainWindow, given: "Handover") -> None:
        title = _("Copy this secret now") if given.is_secret else _("Copy this reply now")
        super().__init__(window, title, given.reason, _("I have it safe"))
        self._session, self._given, self._safe = window.session, given, False
        shown = styled(CodeView(_("Secret") if given.is_secret else _("Reply")), role="input")
        shown.show_text(visible(given.text, keep_lines=True))
        shown.setFixedHeight(shown.fontMetrics().height() * (2 if given.is_secret else 9) + 34)
        offers = row(button(_("Copy"), self._copy, glyph="copy"))
        if given.is_secret:
            offers.addWidget(button(_("Try the keyring again"), self._save))
        advice = _("Paste it somewhere that lasts, such as a password manager, before you go on.")
        self.body.addWidget(shown)
        self.body.addLayout(row(offers, STRETCH))
        self.body.addWidget(paragraph(advice, tone=Tone.MUTED))
        self.dismiss.hide()
        self.main.setEnabled(False)

    def done(self, result: int) -> None:
        if self._safe:
            super().done(result)

    def _copy(self) -> None:
        self._session.copy(self._given.text)
        self._safe = True
        self.main.setEnabled(True)

    def _save(self) -> None:
        from hookscope.usecases.granting import save_handed_over

        def saved(_none: None) -> None:
            self._safe = True
            self.accept()

        self._session.jobs.run(
            lambda _progress: save_handed_over(self._session.workspace, self._given),
            saved,
            failed=self.complain,
            owner=self,
            label=_("Saving the secret"),
        )
