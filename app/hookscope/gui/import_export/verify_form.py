"""The rows that ask what to judge an import against."""

from PySide6.QtWidgets import QWidget

from hookscope.gui.import_export.progress_dialog import ProgressDialog
from hookscope.gui.widgets.controls import choice, field, offer
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.text import visible
from hookscope.usecases.import_export.import_preview import suggest_reverify_with
from hookscope.usecases.import_export.import_verify import VerifyWith
from hookscope.usecases.import_export.imports import reverify_import

# No source's name holds a slash.
_TYPED, _NOTHING, _RECOGNISED = "/typed", "/nothing", "/recognised"


class VerifyWithForm:
    def __init__(self, dialog: Dialog, window: MainWindow, *, optional: bool) -> None:
        session = window.session
        self._dialog, self._optional, self._touched = dialog, optional, False
        self._sources = [
            (each.name, _("The secrets of {source}").format(source=each.name))
            for each in session.overview.sources
        ]
        vendors = [(name, visible(each.title)) for name, each in session.workspace.vendors.by_title()]
        self.basis = choice(_("Check with"))
        hint = _("Never saved, and forgotten when this window closes")
        self.secret = field(_("Secret"), hint=hint, secret=True)
        self.vendor = choice(_("Vendor"), [(_RECOGNISED, _("Recognise it from the headers")), *vendors])
        dialog.add_row(_("Check with"), self.basis)
        dialog.add_row(_("Secret"), self.secret)
        dialog.add_row(_("Vendor"), self.vendor)
        self.basis.activated.connect(self._on_choice)
        self.vendor.activated.connect(self._on_choice)
        self.secret.textEdited.connect(self._on_choice)
        self.suggest(VerifyWith())

    @property
    def check(self) -> VerifyWith:
        basis, vendor = self.basis.currentData(), self.vendor.currentData()
        if basis == _TYPED:
            return VerifyWith(secret=self.secret.text(), vendor=None if vendor == _RECOGNISED else vendor)
        return VerifyWith(None if basis == _NOTHING else basis)

    @property
    def unanswered(self) -> QWidget | None:
        """The field that must still be filled in."""
        return self.secret if self.basis.currentData() == _TYPED and not self.secret.text() else None

    def suggest(self, likely: VerifyWith, *, testified: bool = False) -> None:
        """What the user has chosen stays. `testified` is for a case file, which brings its own verdicts."""
        nothing = _("Nothing: keep the file's verdicts") if testified else _("Nothing: leave it unverified")
        options = [*self._sources, (_TYPED, _("A secret that I type now"))]
        if self._optional:
            options.append((_NOTHING, nothing))
        wanted = likely.source or (_TYPED if likely.vendor or not self._optional else _NOTHING)
        offer(self.basis, options, None if self._touched else _NOTHING if testified else wanted)
        if likely.vendor and not (self._optional or self._touched):  # Other vendors' verdicts then stay.
            self.vendor.setCurrentIndex(self.vendor.findData(likely.vendor))
        self._show_rows()

    def _on_choice(self) -> None:
        self._touched = True
        self._show_rows()
        if self.basis.hasFocus() and self.unanswered:
            self.secret.setFocus()

    def _show_rows(self) -> None:
        for control in (self.secret, self.vendor):
            self._dialog.form.setRowVisible(control, self.basis.currentData() == _TYPED)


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
        (self._form.unanswered or self.main).setFocus()

    def proceed(self) -> None:
        session, check = self._session, self._form.check

        def judge(progress: Progress) -> str:
            judged = reverify_import(session.workspace, self._group, check, progress, focus=self._focus)
            return judged.summary

        self.attempt(session.jobs, judge, session.tell)
