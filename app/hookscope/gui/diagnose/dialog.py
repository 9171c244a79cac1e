"""The Diagnose dialog: it says what will be sent, sends it, and names the handler's mistake."""

from functools import partial

from hookscope.errors import HookscopeError
from hookscope.gui.customer_reply import CustomerReplyDialog
from hookscope.gui.diagnose.exchanges import ExchangesDialog
from hookscope.gui.handlers.starter import StarterDialog
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button, field
from hookscope.gui.widgets.dialogs import Dialog, ask_before_sending
from hookscope.gui.widgets.layout import STRETCH, clear_layout, column, row
from hookscope.gui.widgets.notices import IconLabel, Notice
from hookscope.gui.window import MainWindow
from hookscope.i18n import _, ngettext
from hookscope.model.progress import Progress
from hookscope.text import visible
from hookscope.usecases.customer_reply.handler import diagnosis_reply
from hookscope.usecases.diagnosis.causes import cause_title
from hookscope.usecases.diagnosis.diagnose import DiagnosisPlan, diagnose, plan_diagnosis
from hookscope.usecases.diagnosis.handler_search import Diagnosis, DiagnosisOutcome
from hookscope.usecases.replay.replay import replay_defaults
from hookscope.usecases.snippets.handlers import HandlerPart, parts_that_fix

_WIDTH = 720
_TONES = {
    DiagnosisOutcome.ACCEPTED: Tone.GOOD,
    DiagnosisOutcome.ACCEPTS_ANY_SIGNATURE: Tone.BAD,
    DiagnosisOutcome.CAUSE_FOUND: Tone.ACCENT,
    DiagnosisOutcome.NOTHING_PROVED: Tone.WARNING,
}


def open_diagnosis(window: MainWindow, delivery_id: int, url: str | None = None) -> None:
    """Opens the dialog for a delivery. `url` defaults to where its source's deliveries are sent."""
    workspace = window.session.workspace

    def prepare(_progress: Progress) -> tuple[DiagnosisPlan, str]:
        return plan_diagnosis(workspace, delivery_id), url or replay_defaults(workspace, delivery_id).url

    window.session.jobs.run(prepare, lambda prepared: DiagnoseDialog(window, *prepared).open(), owner=window)


class DiagnoseDialog(Dialog):
    """Diagnoses one delivery's handler. It stays open, so that a fix can be tried at once."""

    def __init__(self, window: MainWindow, plan: DiagnosisPlan, url: str) -> None:
        title = _("Why does the handler refuse #{id}?").format(id=plan.inspection.delivery.id)
        super().__init__(window, title, plan.warning, _("Diagnose"))
        self._session, self._plan = window.session, plan
        self.url = field(_("Handler"), url, "http://127.0.0.1:3000/webhooks", mono=True)
        self.add_row(_("Handler"), self.url)
        self._summary, self._findings = Notice(), column(spacing=8)
        if plan.doubt:
            self.body.addWidget(IconLabel("warning", Tone.WARNING, "", plan.doubt))
        self.body.addLayout(column(self._summary, self._findings, STRETCH, spacing=12))
        self.resize(_WIDTH, self.heightForWidth(_WIDTH))

    def submit(self) -> None:
        url = self.url.text().strip()
        try:
            ask_before_sending(self, url, partial(self._begin, url))
        except HookscopeError as error:
            self.show_error(error)

    def _begin(self, url: str) -> None:
        self.problem.hide()
        clear_layout(self._findings)
        self._summary.say(_("Sending variants…"))
        self.submit_button.setEnabled(False)
        self.fit()
        work = partial(diagnose, self._session.workspace, self._plan, url)
        self._job = self._session.jobs.run(
            work, self._show, failed=self.show_error, always=self._finish, owner=self
        )

    def _finish(self) -> None:
        self._summary.hide()
        self.submit_button.setEnabled(True)

    def _show(self, diagnosis: Diagnosis) -> None:
        self._summary.say(diagnosis.summary, _TONES[diagnosis.outcome])
        for cause in diagnosis.causes:
            self._findings.addWidget(
                IconLabel("idea", Tone.WARNING, cause_title(cause), visible(cause.message))
            )
        for part in parts_that_fix(diagnosis, self._plan.profile):
            link = button(_("Show the lines that fix it…"), partial(self._show_fix, part), "link")
            self._findings.addLayout(row(link, STRETCH))
        for sentence in diagnosis.untried:
            self._findings.addWidget(IconLabel("unknown", Tone.MUTED, _("Not tried"), visible(sentence)))
        count = len(diagnosis.exchanges)
        caption = ngettext(
            "Show the request and its reply…", "Show the {count} requests and their replies…", count
        )
        requests = button(caption.format(count=count), partial(self._show_exchanges, diagnosis), "link")
        text = "\n".join(
            [diagnosis.summary, *(cause.message for cause in diagnosis.causes), *diagnosis.untried]
        )
        copy = button(_("Copy"), partial(self._session.copy, text), "link")
        reply = button(_("Reply to the customer…"), partial(self._offer_reply, diagnosis), "link")
        self._findings.addLayout(row(requests, copy, reply, STRETCH, spacing=16))
        self.submit_button.setText(_("Diagnose again"))
        self.cancel_button.setText(_("Close"))
        self._session.jobs.post(self.fit, self)  # By then the new rows are laid out.

    def _show_fix(self, part: HandlerPart) -> None:
        if profile := self._plan.profile:
            StarterDialog(self, self._session, profile.name, part).open()

    def _offer_reply(self, diagnosis: Diagnosis) -> None:
        writer = partial(diagnosis_reply, diagnosis, self._plan.profile)
        CustomerReplyDialog(self, self._session, lambda _progress: writer).open()

    def _show_exchanges(self, diagnosis: Diagnosis) -> None:
        title = _("Requests and replies")
        ExchangesDialog(self, self._session.jobs, title, diagnosis.exchanges, diagnosis.decisive).open()
