"""The dialog that checks an import again, with another secret."""

from hookscope.errors import HookscopeError
from hookscope.gui.import_export.progress_dialog import ProgressDialog
from hookscope.gui.import_export.verify_form import VerifyWithForm
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.usecases.import_export.import_preview import suggest_reverify_with
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import reverify_import


class ReverifyDialog(ProgressDialog):
    def __init__(self, window: MainWindow, group: str, focus: int | None = None) -> None:
        words = _("Its deliveries are judged anew, each at its capture time. No source is affected.")
        super().__init__(window, _("Check {group} again").format(group=group), words, _("Check"))
        self._session, self._group, self._focus = window.session, group, focus
        self._form = VerifyWithForm(self, window, optional=False)
        self.body.insertStretch(1, 1)
        self._session.jobs.run(
            lambda _progress: suggest_reverify_with(self._session.workspace, group, focus),
            self._suggest,
            owner=self,
        )

    def _suggest(self, likely: VerifyWith) -> None:
        self._form.suggest(likely)
        (self._form.missing_field or self.submit_button).setFocus()

    def submit(self) -> None:
        try:
            session, check = self._session, self._form.choice()
        except HookscopeError as error:
            self.show_error(error)
            return

        def reverify(progress: Progress) -> str:
            result = reverify_import(session.workspace, self._group, check, progress, focus=self._focus)
            return result.summary

        self.run_and_close(session.jobs, reverify, session.show_status)
