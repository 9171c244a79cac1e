"""Adding, describing and revealing a secret."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from hookscope.gui.session import Session
from hookscope.gui.widgets.controls import button, combo_box, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import row
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.source import Secret, Source, Storage
from hookscope.usecases.sources.secrets import add_secret, add_secret_variable, edit_secret, reveal_secret


class StorageRows:
    """The rows of a form that take either a value for the keyring or the name of a variable."""

    def __init__(self, dialog: Dialog, name: str, example_variable: str) -> None:
        places = [
            (Storage.KEYRING.value, _("The system keyring")),
            (Storage.ENVIRONMENT.value, _("An environment variable")),
        ]
        self._form, self._place = dialog.form, combo_box(_("Kept in"), places)
        self.value = field(name, secret=True)
        self._variable = field(_("Variable"), hint=example_variable, mono=True)
        dialog.add_row(_("Kept in"), self._place)
        dialog.add_row(name, self.value)
        dialog.add_row(_("Variable"), self._variable)
        self._place.currentIndexChanged.connect(lambda: self._fit())
        self._fit()

    @property
    def names_variable(self) -> bool:
        return bool(self._place.currentData() == Storage.ENVIRONMENT)

    def text(self) -> str:
        return (self._variable if self.names_variable else self.value).text()

    def name_variable(self, variable: str) -> None:
        self._variable.setText(variable)
        self._place.setCurrentIndex(self._place.findData(Storage.ENVIRONMENT.value))

    def _fit(self) -> None:
        self._form.setRowVisible(self.value, not self.names_variable)
        self._form.setRowVisible(self._variable, self.names_variable)


class _DescribingDialog(Dialog):
    def add_description(self, session: Session, source: Source, label: str = "", key_id: str = "") -> None:
        self.label = field(_("Label"), label, _("Optional"))
        self.key_id = field(_("Key id"), key_id, _("Any"))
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
        self._secret = StorageRows(self, _("Secret"), "WEBHOOK_SECRET")
        self.add_description(session, source)
        self._secret.value.setFocus()

    def submit(self) -> None:
        add = add_secret_variable if self._secret.names_variable else add_secret
        typed, key_id, label = self._secret.text(), self.key_id.text(), self.label.text()

        def save(progress: Progress) -> None:
            add(self._session.workspace, self._source, typed, progress, key_id=key_id, label=label)

        self.run_and_close(self._session.jobs, save)


class EditSecretDialog(_DescribingDialog):
    def __init__(self, parent: QWidget, session: Session, source: Source, secret: Secret) -> None:
        super().__init__(parent, _("Edit “{label}”").format(label=secret.label), verb=_("Save"))
        self._session, self._secret = session, secret
        self.add_description(session, source, secret.label, secret.key_id or "")
        self.label.setFocus()

    def submit(self) -> None:
        workspace, label, key_id = self._session.workspace, self.label.text(), self.key_id.text()
        self.run_and_close(
            self._session.jobs,
            lambda progress: edit_secret(workspace, self._secret, label, key_id, progress),
        )


def with_value(session: Session, secret: Secret, then: Callable[[str], object]) -> None:
    """Reads a secret's value in the background, and passes it to `then`."""
    session.jobs.run(
        lambda _progress: reveal_secret(session.workspace, secret), then, label=_("Reading the keyring")
    )


def copy_secret(session: Session, secret: Secret) -> None:
    with_value(session, secret, session.copy)


def show_value(parent: QWidget, session: Session, secret: Secret, value: str) -> None:
    dialog = Dialog(
        parent, secret.label, _("Whoever holds this can sign deliveries that your handler will trust.")
    )
    shown = field(_("Secret"), value, mono=True)
    shown.setReadOnly(True)
    dialog.body.addLayout(row((shown, 1), button(_("Copy"), lambda: session.copy(value), icon="copy")))
    dialog.open()
