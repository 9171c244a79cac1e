"""Adding, describing and revealing a secret."""

from collections.abc import Callable

from PySide6.QtGui import QFontMetrics
from PySide6.QtWidgets import QDialogButtonBox, QFormLayout, QLabel, QLayout, QLineEdit, QWidget

from hookscope.gui.session import Session
from hookscope.gui.theme import mono_font
from hookscope.gui.widgets.controls import button, combo_box, editor, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import named, row
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.source import Secret, Source, Storage
from hookscope.text import visible
from hookscope.usecases.sources.key_pairs import handler_key
from hookscope.usecases.sources.manage import source_named
from hookscope.usecases.sources.secrets import add_secret, add_secret_variable, edit_secret
from hookscope.vendors.profile import Profile

_WIDEST_SECRET = 100


class StorageRows:
    """The rows of a form that take either a value for the keyring or the name of a variable."""

    def __init__(self, dialog: Dialog, name: str, example_variable: str, *, public: bool = False) -> None:
        places = [
            (Storage.KEYRING.value, _("The log: it is public") if public else _("The system keyring")),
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


def secret_hint(profile: Profile | None) -> str:
    """Says where the user finds a vendor's secret or key."""
    return visible(_(profile.secret_hint)) if profile and profile.secret_hint else ""


def fit_secret_field(
    form: QFormLayout, handle: QWidget | QLayout, line: QLineEdit, profile: Profile | None
) -> None:
    """Names a row for what the vendor gives out. A public key is not hidden as it is typed."""
    public = profile is not None and profile.signature.uses_public_key
    name = _("Public key") if public else _("Secret")
    if isinstance(caption := form.labelForField(handle), QLabel):
        caption.setText(name)
    named(line, name).setEchoMode(QLineEdit.EchoMode.Normal if public else QLineEdit.EchoMode.Password)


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
        profile = session.workspace.vendors.get(source.vendor)
        super().__init__(parent, title, f"{secret_hint(profile)} {words}".strip(), _("Add secret"))
        self._session, self._source = session, source
        self._secret = StorageRows(
            self, _("Secret"), "WEBHOOK_SECRET", public=bool(profile and profile.signature.uses_public_key)
        )
        fit_secret_field(self.form, self._secret.value, self._secret.value, profile)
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
    """Reads what a handler needs of a secret in the background, and passes it to `then`."""

    def read(_progress: Progress) -> str:
        return handler_key(session.workspace, source_named(session.workspace, secret.source), secret)

    session.jobs.run(read, then, label=_("Reading the keyring"))


def copy_secret(session: Session, secret: Secret) -> None:
    with_value(session, secret, session.copy)


def show_value(parent: QWidget, session: Session, secret: Secret, value: str) -> None:
    dialog = Dialog(
        parent, secret.label, _("Whoever holds this can sign deliveries that your handler will trust.")
    )
    shown = field(_("Secret"), value, mono=True)
    shown.setReadOnly(True)
    shown.setCursorPosition(0)
    shown.setMinimumWidth(
        QFontMetrics(mono_font()).horizontalAdvance("0" * (min(len(value), _WIDEST_SECRET) + 4))
    )
    dialog.body.addLayout(row((shown, 1), button(_("Copy"), lambda: session.copy(value), icon="copy")))
    dialog.open()


def show_public_key(parent: QWidget, session: Session, secret: Secret, key: str) -> None:
    """Shows a vendor's public key, or the public half of a test key pair."""
    words = _("This public key is no secret.")
    if secret.storage is not Storage.LOG:
        words = _(
            "Give this public key to your handler while you test, and the vendor's own in production. "
            "Hookscope signs with the private half."
        )
    dialog, shown = Dialog(parent, secret.label, words), editor(_("Public key"), key, mono=True)
    shown.setReadOnly(True)
    dialog.body.addWidget(shown, 1)
    dialog.buttons.addButton(
        button(_("Copy"), lambda: session.copy(key), icon="copy"), QDialogButtonBox.ButtonRole.ActionRole
    )
    dialog.resize(620, 340)
    dialog.open()
