"""The dialog that shows a reply for the customer, in the chosen language, and copies it."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.widgets.controls import Slot, combo_box, editor
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import LANGUAGES, _, current_language
from hookscope.model.progress import Progress
from hookscope.usecases.customer_reply.compose import customer_reply
from hookscope.usecases.deliveries.inspection import Inspection, inspect
from hookscope.usecases.diagnosis.causes import explain

Writer = Callable[[str], str]
"""Writes a reply in the given language."""

_LAST_LANGUAGE = "customer_reply/language"


def install(window: MainWindow) -> None:
    pane, session, text = window.deliveries, window.session, _("Reply to the customer…")

    def open_dialog(ids: Sequence[int]) -> None:
        def prepare(progress: Progress) -> Writer:
            inspection = inspect(session.workspace, ids[0])
            return partial(customer_reply, inspection, explain(session.workspace, inspection, progress))

        CustomerReplyDialog(window, session, prepare).open()

    def links(inspection: Inspection) -> list[tuple[str, Slot]]:
        return [(text, partial(open_dialog, [inspection.delivery.id]))] if inspection.provenance else []

    pane.add_action(text, open_dialog, "Ctrl+Shift+A", "copy", lambda count: count == 1)
    pane.menu.addSeparator()
    pane.detail.link_providers.append(links)


class CustomerReplyDialog(Dialog):
    """Lets the user read and edit the reply before copying it. Each language keeps its own edits."""

    def __init__(self, parent: QWidget, session: Session, prepare: Callable[[Progress], Writer]) -> None:
        """Builds the dialog, and runs `prepare` in the background."""
        words = _("It says only what was proved, and holds no secret. You can edit it before you copy it.")
        super().__init__(parent, _("A reply for the customer"), words, _("Copy"))
        self._session = session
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
            writer = prepare(progress)
            return {code: writer(code) for code in LANGUAGES}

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
