"""The editor of one expectation. It tries each change on the log's documents as the user types."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import editor, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.usecases.expectations.check import check_expectations, failures
from hookscope.usecases.expectations.definition import Expectation, validate
from hookscope.usecases.expectations.drafting import read_sequence_lines, sequence_lines
from hookscope.usecases.expectations.saved import save_expectation

_TYPING_MS = 250


class ExpectationDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, draft: Expectation, *, saved: bool = False) -> None:
        """`saved` says that the draft is an expectation in the log, which saving replaces."""
        title = _("Edit the expectation") if saved else _("New expectation")
        super().__init__(
            parent, title, _("The board checks each document against it as events arrive."), _("Save")
        )
        self._session, self._replacing = session, draft.name if saved else None
        self._name = field(_("Name"), draft.name)
        self._documents = field(
            _("Documents"), draft.documents, _("All of them, or those that match a filter")
        )
        self._sequence = editor(
            _("Sequence"), sequence_lines(draft), "dte.emitted\ndte.accepted|dte.rejected", mono=True
        )
        self._within = field(_("Within"), draft.within or "", _("Any time, or such as 90s, 10m or 2h"))
        self._count = field(_("Count"), "" if draft.count is None else str(draft.count), _("Any number"))
        self._sequence.setMinimumHeight(self.fontMetrics().height() * 7)
        legend = _(
            "One step a line. a|b is either type. End with + for one or more, * for any number, or ? for "
            'optional. To require a value, add: where data.status = "OK"'
        )
        self.add_row(_("Name"), self._name)
        self.add_row(_("Documents"), self._documents)
        self.add_row(_("Sequence"), self._sequence, legend)
        self.add_row(_("Within"), self._within)
        self.add_row(_("Count"), self._count)
        self.setMinimumWidth(640)
        (self._sequence if draft.name else self._name).setFocus()

        self._trials, typing = (
            LatestJob(session.jobs, self),
            QTimer(self, singleShot=True, interval=_TYPING_MS),
        )
        typing.timeout.connect(self._try)
        for control in (self._documents, self._sequence, self._within, self._count):
            control.textChanged.connect(lambda *_text: typing.start())
        self.finished.connect(lambda _code: self._trials.cancel())
        if draft.sequence or saved:
            self._try()

    def submit(self) -> None:
        try:
            expectation = self._written()
        except HookscopeError as error:
            self.show_error(error)
            return
        self._trials.cancel()
        workspace, replacing = self._session.workspace, self._replacing
        self.run_and_close(
            self._session.jobs, lambda _progress: save_expectation(workspace, expectation, replacing)
        )

    def _written(self, name: str | None = None) -> Expectation:
        count = self._count.text().strip()
        if count and not (count.isdecimal() and len(count) < 10):
            raise HookscopeError(_("The count is a whole number, such as 200."))
        expectation = Expectation(
            name or self._name.text().strip(),
            self._documents.text().strip(),
            read_sequence_lines(self._sequence.toPlainText()),
            self._within.text().strip() or None,
            int(count) if count else None,
        )
        validate(expectation)
        return expectation

    def _try(self) -> None:
        workspace = self._session.workspace

        def attempt(progress: Progress) -> tuple[str, Tone]:
            [result] = check_expectations(workspace, [expectation], progress=progress)
            sentence = _("In the log now: {summary}.").format(summary=result.summary)
            if first := next(failures(workspace, result), None):
                about = first.name or first.document_id
                sentence += f"\n{about}: {first.message}" if about else f"\n{first.message}"
            return sentence, Tone.GOOD if result.passed else Tone.ACCENT

        try:
            expectation = self._written("?")
        except HookscopeError as error:
            self._trials.cancel()
            self._say(str(error), Tone.WARNING)
        else:
            self._trials.run(attempt, lambda said: self._say(*said), failed=self.show_error)

    def _say(self, sentence: str, tone: Tone) -> None:
        self.problem.say(sentence, tone)
        self.fit()
