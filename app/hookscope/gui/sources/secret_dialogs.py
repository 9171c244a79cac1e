"""Adding, describing and revealing a secret."""

from PySide6.QtWidgets import QWidget

from hookscope.gui.session import Session
from hookscope.gui.widgets.controls import button, choice, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import row
from hookscope.language import _
from hookscope.model.progress import Progress
from hookscope.model.source import Secret, Source, Storage
from hookscope.usecases import keys


class _DescribingDialog(Dialog):
    def add_description(self, session: Session, source: Source, label: str = "", key_id: str = "") -> None:
        self.label, self.key_id = (
            field(_("Label"), label, _("Optional")),
            field(_("Key id"), key_id, _("Any")),
        )
        profile = session.workspace.vendors.get(source.vendor)
        if profile and profile.signature.key_id_header:
            advice = _("It is tried only for deliveries whose {header} is this.")
            self.add_row(_("Key id"), self.key_id, advice.format(header=profile.signature.key_id_header[0]))
        self.add_row(_("Label"), self.label)


class AddSecretDialog(_DescribingDialog):
    def __init__(self, parent: QWidget, session: Session, source: Source) -> None:
        title = _("Add a secret to {source}").format(source=source.name)
        words = _(
            "Deliveries that are unverified or failed are judged again with it. Other secrets stay live."
        )
        super().__init__(parent, title, words, _("Add secret"))
        self._session, self._source = session, source
        places = [
            (Storage.KEYRING.value, _("The system keyring")),
            (Storage.ENVIRONMENT.value, _("An environment variable")),
        ]
        self.place = choice(_("Kept in"), places)
        self.value, self.variable = (
            field(_("Secret"), secret=True),
            field(_("Variable"), hint="WEBHOOK_SECRET", mono=True),
        )
        self.add_row(_("Kept in"), self.place)
        self.add_row(_("Secret"), self.value)
        self.add_row(_("Variable"), self.variable)
        self.add_description(session, source)
        self.place.currentIndexChanged.connect(self._fit_place)
        self._fit_place()
        self.value.setFocus()

    def proceed(self) -> None:
        named = self.place.currentData() == Storage.ENVIRONMENT
        add, typed = (
            (keys.add_secret_variable, self.variable.text())
            if named
            else (keys.add_secret, self.value.text())
        )
        key_id, label = self.key_id.text(), self.label.text()

        def save(progress: Progress) -> None:
            add(self._session.workspace, self._source, typed, progress, key_id=key_id, label=label)

        self.attempt(self._session.jobs, save)

    def _fit_place(self) -> None:
        named = self.place.currentData() == Storage.ENVIRONMENT
        self.form.setRowVisible(self.value, not named)
        self.form.setRowVisible(self.variable, named)


class EditSecretDialog(_DescribingDialog):
    def __init__(self, parent: QWidget, session: Session, source: Source, secret: Secret) -> None:
        super().__init__(parent, _("Edit “{label}”").format(label=secret.label), verb=_("Save"))
        self._session, self._secret = session, secret
        self.add_description(session, source, secret.label, secret.key_id or "")

    def proceed(self) -> None:
        workspace, label, key_id = self._session.workspace, self.label.text(), self.key_id.text()
        self.attempt(
            self._session.jobs,
            lambda progress: keys.describe_secret(workspace, self._secret, label, key_id, progress),
        )


def show_value(parent: QWidget, session: Session, secret: Secret, value: str) -> None:
    dialog = Dialog(
        parent, secret.label, _("Whoever holds this can sign deliveries that your handler will trust.")
    )
    shown = field(_("Secret"), value, mono=True)
    shown.setReadOnly(True)
    dialog.body.addLayout(row((shown, 1), button(_("Copy"), lambda: session.copy(value), glyph="copy")))
    dialog.open()
