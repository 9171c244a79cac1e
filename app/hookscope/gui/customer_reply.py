"""The dialog that shows a reply for the customer, in the chosen language, and copies it."""

from collections.abc import Sequence

from hookscope.gui.jobs import LatestJob
from hookscope.gui.widgets.controls import Slot, combo_box, editor
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import LANGUAGES, _, current_language
from hookscope.model.progress import Progress
from hookscope.usecases.customer_reply.compose import customer_reply
from hookscope.usecases.deliveries.inspection import Inspection, inspect
from hookscope.usecases.diagnosis.causes import explain

_LAST_LANGUAGE = "customer_reply/language"


def install(window: MainWindow) -> None:
    pane = window.deliveries

    def open_dialog(ids: Sequence[int]) -> None:
        CustomerReplyDialog(window, ids[0]).open()

    def links(inspection: Inspection) -> list[tuple[str, Slot]]:
        def open_for_shown() -> None:
            CustomerReplyDialog(window, inspection.delivery.id).open()

        return [(_("Reply to the customer…"), open_for_shown)] if inspection.provenance else []

    text = _("Copy a reply for the customer…")
    pane.add_action(text, open_dialog, "Ctrl+Shift+A", "copy", lambda count: count == 1)
    pane.menu.addSeparator()
    pane.detail.link_providers.append(links)


class CustomerReplyDialog(Dialog):
    """Lets the user read and edit the reply before copying it. Each language keeps its own edits."""

    def __init__(self, window: MainWindow, delivery_id: int) -> None:
        words = _("It says only what was proved, and holds no secret. You can edit it before you copy it.")
        super().__init__(window, _("A reply for the customer"), words, _("Copy"))
        self._session = session = window.session
        self._replies: dict[str, str] = {}
        last = str(session.layout.value(_LAST_LANGUAGE, current_language()))
        self._language = combo_box(_("Language"), LANGUAGES.items(), last)
        self._text = editor(_("Reply for the customer"), hint=_("Looking for the cause…"))
        self.add_row(_("Language"), self._language)
        self.body.addWidget(self._text, 1)
        self.resize(640, 460)
        for control in (self._language, self._text, self.submit_button):
            control.setEnabled(False)

        def write(progress: Progress) -> dict[str, str]:
            inspection = inspect(session.workspace, delivery_id)
            explanation = explain(session.workspace, inspection, progress)
            return {code: customer_reply(inspection, explanation, code) for code in LANGUAGES}

        LatestJob(session.jobs, self).run(write, self._take, failed=self.show_error)

    def submit(self) -> None:
        self._session.layout.setValue(_LAST_LANGUAGE, self._language.currentData())
        self._session.copy(self._text.toPlainText())
        self.accept()

    def _take(self, replies: dict[str, str]) -> None:
        self._replies = replies
        self._show_reply()
        self._language.currentIndexChanged.connect(self._show_reply)
        self._text.textChanged.connect(self._keep_edit)
        for control in (self._language, self._text, self.submit_button):
            control.setEnabled(True)

    def _show_reply(self) -> None:
        self._text.setPlainText(self._replies[self._language.currentData()])

    def _keep_edit(self) -> None:
        self._replies[self._language.currentData()] = self._text.toPlainText()
