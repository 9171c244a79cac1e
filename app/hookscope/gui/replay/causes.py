"""Why the selected delivery was refused, under its verdict."""

from functools import partial

from PySide6.QtWidgets import QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.jobs import LatestJob
from hookscope.gui.replay.actions import ReplayActions
from hookscope.gui.replay.compare import open_comparison
from hookscope.gui.replay.dialog import ReplayMode
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import label
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import clear_layout, column
from hookscope.gui.widgets.notices import IconLabel, NoticeActions
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.cause import Explanation
from hookscope.model.progress import Progress
from hookscope.model.verdict import Verdict
from hookscope.text import shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.causes import EXPLAINABLE, cause_title, explain
from hookscope.usecases.diagnosis.double_subscription import double_subscription_remark
from hookscope.usecases.diagnosis.verdict_text import Remark

# A case file can hold any number of causes, of any length.
_MAX_SHOWN = 8
_MAX = 600


class CausesView(QWidget):
    def __init__(self, window: MainWindow, sending: ReplayActions) -> None:
        super().__init__()
        self._window, self._sending, self._latest_job = window, sending, LatestJob(window.session.jobs, self)
        self._lines = column(spacing=5)
        self.setLayout(self._lines)
        self._shown_id: int | None = None
        self.hide()
        window.deliveries.detail.shown.connect(self.search)
        window.session.settings_changed.connect(self.search)  # Any source's new secret may explain it.

    def search(self) -> None:
        workspace, inspection = self._window.session.workspace, self._window.deliveries.detail.inspection
        if inspection is None:
            return
        delivery = inspection.delivery
        if delivery.id != self._shown_id:
            self._shown_id = delivery.id
            self._clear()
            if delivery.verdict in EXPLAINABLE:
                self._say("search", Tone.MUTED, "", _("Looking for the cause…"))

        def search(progress: Progress) -> tuple[Explanation, Remark | None]:
            explanation = explain(workspace, inspection, progress)
            return explanation, double_subscription_remark(workspace, delivery, explanation)

        self._latest_job.run(search, lambda found: self._show(inspection, *found), failed=self._fail)

    def _show(self, inspection: Inspection, explanation: Explanation, twice: Remark | None) -> None:
        self._clear()
        own = inspection.delivery.id
        buttons: NoticeActions = [
            (_("Replay re-signed…"), partial(self._sending.offer_replay, [own], ReplayMode.RESIGNED))
        ]
        for cause in explanation.causes[:_MAX_SHOWN]:
            self._say("idea", Tone.WARNING, cause_title(cause), cause.message, buttons)
            buttons = []
        if explanation.ruled_out and not explanation.causes:
            text = _("Most likely a secret that is not held here signed it, or its content was changed.")
            if inspection.delivery.verdict is Verdict.INCONCLUSIVE:
                text = _("This copy cannot show whether the secret or the body is at fault.")
            details = (_("What was ruled out…"), partial(self._list_ruled_out, explanation))
            self._say("search", Tone.MUTED, _("No cause proved"), text, [details])
        elif explanation.untried and not explanation.causes:
            self._say("search", Tone.MUTED, _("No cause proved"), " ".join(explanation.untried))
        if twice and twice.link:
            compare = partial(open_comparison, self._window, twice.link, own)
            offered = twice.link == inspection.delivery.first_id  # Beside the verdict.
            buttons = [] if offered else [(_("Compare with #{id}").format(id=twice.link), compare)]
            self._say("repeat", Tone.REPEAT, _("Sent twice"), twice.text, buttons)

    def _fail(self, error: HookscopeError) -> None:
        self._clear()
        self._say("warning", Tone.WARNING, _("No cause proved"), str(error))

    def _clear(self) -> None:
        clear_layout(self._lines)
        self.hide()

    def _say(self, icon: str, tone: Tone, word: str, text: str, buttons: NoticeActions = ()) -> None:
        self._lines.addWidget(IconLabel(icon, tone, word, _fit_to_show(text), buttons))
        self.show()

    def _list_ruled_out(self, explanation: Explanation) -> None:
        words = _("Each of these was tried against the signature, and none gave its digest.")
        dialog = Dialog(self, _("What was ruled out"), words)
        for sentence in explanation.ruled_out[:_MAX_SHOWN]:
            dialog.body.addWidget(IconLabel("close", Tone.MUTED, "", _fit_to_show(sentence)))
        if explanation.untried:
            dialog.body.addWidget(label(_("Not tried"), "strong"))
        for sentence in explanation.untried[:_MAX_SHOWN]:
            dialog.body.addWidget(IconLabel("unknown", Tone.WARNING, "", _fit_to_show(sentence)))
        dialog.resize(680, dialog.heightForWidth(680))
        dialog.open()


def _fit_to_show(text: str) -> str:
    return visible(shortened(text, _MAX))
