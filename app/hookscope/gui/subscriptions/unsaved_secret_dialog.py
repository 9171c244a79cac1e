"""Keeps a secret that could not be stored in front of the user."""

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.code import CodeView
from hookscope.gui.widgets.controls import button, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import STRETCH, row, styled
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.usecases.subscriptions.create_rotate import UnsavedSecret, save_unsaved_secret


class UnsavedSecretDialog(Dialog):
    """Shows a secret that could not be stored. It cannot be closed until that is copied or saved."""

    def __init__(self, window: MainWindow, given: UnsavedSecret) -> None:
        title = _("Copy this secret now") if given.is_secret else _("Copy this reply now")
        super().__init__(window, title, given.reason, _("I have it safe"))
        self._session, self._given, self._safe = window.session, given, False
        shown = styled(CodeView(_("Secret") if given.is_secret else _("Reply")), role="input")
        shown.show_text(visible(given.text, keep_lines=True))
        shown.setFixedHeight(shown.fontMetrics().height() * (2 if given.is_secret else 9) + 34)
        buttons = row(copy := button(_("Copy"), self._copy, icon="copy"))
        if given.is_secret:
            buttons.addWidget(button(_("Try the keyring again"), self._save))
        advice = _("Paste it somewhere that lasts, such as a password manager, before you go on.")
        self.body.addWidget(shown)
        self.body.addLayout(row(buttons, STRETCH))
        self.body.addWidget(paragraph(advice, tone=Tone.MUTED))
        self.cancel_button.hide()
        self.submit_button.setEnabled(False)
        copy.setFocus()

    def done(self, result: int) -> None:
        if self._safe:
            super().done(result)

    def _copy(self) -> None:
        self._session.copy(self._given.text)
        self._safe = True
        self.submit_button.setEnabled(True)

    def _save(self) -> None:
        def saved(_none: None) -> None:
            self._safe = True
            self.accept()

        self._session.jobs.run(
            lambda _progress: save_unsaved_secret(self._session.workspace, self._given),
            saved,
            failed=self.show_error,
            owner=self,
            label=_("Saving the secret"),
        )
