"""The dialog that chooses the field by which a source's documents are named."""

from PySide6.QtWidgets import QWidget

from hookscope.gui.session import Session
from hookscope.gui.widgets.controls import combo_box, set_options
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.i18n import _
from hookscope.text import shortened, visible
from hookscope.usecases.timeline.documents import Document
from hookscope.usecases.timeline.naming import name_choices, name_documents_by, name_field


class NameDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, document: Document) -> None:
        words = _("Every document of {source} will go by this field, such as an invoice's number.")
        super().__init__(
            parent, _("Name documents by a field"), words.format(source=document.source), _("Save")
        )
        self._session, self._source, workspace = session, document.source, session.workspace
        self._field = combo_box(_("Field"))
        self.add_row(_("Field"), self._field)
        self.submit_button.setEnabled(False)
        session.jobs.run(
            lambda _progress: (name_choices(workspace, document), name_field(workspace, document.source)),
            lambda found: self._offer(*found),
            failed=self.show_error,
            owner=self,
        )

    def submit(self) -> None:
        field, workspace = self._field.currentData() or None, self._session.workspace
        self.run_and_close(
            self._session.jobs, lambda _progress: name_documents_by(workspace, self._source, field)
        )

    def _offer(self, choices: dict[str, str], current: str | None) -> None:
        choices = ({current: ""} if current else {}) | choices
        options = [
            (field, visible(shortened(f"{field}  =  {value}" if value else field, 70)))
            for field, value in choices.items()
        ]
        set_options(self._field, [("", _("As the vendor's profile says")), *options], current)
        self.submit_button.setEnabled(True)
