"""The form that adds or changes a destination."""

from functools import partial

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.gui.widgets.controls import button, check_box, combo_box, editor, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import column, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.destination import Destination
from hookscope.model.source import Storage
from hookscope.usecases.forwarding.credentials import DestinationSecrets, header_lines, own_key
from hookscope.usecases.forwarding.destinations import chosen_name, save_destination
from hookscope.vendors.signing.signature import random_secret

_VENDOR, _OWN, _VARIABLE = "vendor", "own", "variable"


class DestinationDialog(Dialog):
    def __init__(self, window: MainWindow, destination: Destination) -> None:
        new = not destination.id
        title = _("Add a destination") if new else _("Edit {name}").format(name=destination.title)
        super().__init__(window, title, verb=_("Add destination") if new else _("Save"))
        self._session, self._destination = window.session, destination
        overview = self._session.overview
        held = next((each for each in overview.secrets if each.id == destination.secret_id), None)
        variable = held.entry if held and held.storage is Storage.ENVIRONMENT else ""
        self._keeps_secret = bool(held and not variable)

        self.source = combo_box(
            _("Source"), ((each.name,) * 2 for each in overview.sources), destination.source
        )
        self.url = field(_("URL"), destination.url, "localhost:3000/webhooks", mono=True)
        self.name = field(_("Name"), chosen_name(destination), _("By default, its host and port"))
        self.filter = field(
            _("Only these"), destination.filter, _("Everything, or a filter such as type:dte.*")
        )
        signers = [
            (_VENDOR, _("The vendor's secret")),
            (_OWN, _("A secret of its own, kept in the keyring")),
            (_VARIABLE, _("A secret of its own, from a variable")),
        ]
        self.signer = combo_box(_("Signed with"), signers, _VARIABLE if variable else _OWN if held else None)
        hint = _("Unchanged") if self._keeps_secret else _("The one that the handler checks")
        self.secret = field(_("Secret"), hint=hint, secret=True)
        self._secret_row = row(
            self.secret, button(_("Generate"), self._generate), button(_("Copy"), self._copy)
        )
        self.variable = field(_("Variable"), variable, "WEBHOOK_SECRET", mono=True)
        self.key_id = field(_("Key id"), destination.key_id or "", _("Optional"))
        self.headers = editor(
            _("Headers"),
            "\n".join(header_lines(destination)),
            _("Such as Authorization: Bearer …"),
            mono=True,
        )
        self.headers.setFixedHeight(self.fontMetrics().height() * 4)
        timeout = f"{destination.timeout:g}" if destination.timeout else ""
        self.timeout = field(_("Timeout"), timeout, _("Seconds: 600 on this machine, 30 elsewhere"))
        self.switches = {
            name: check_box(text, getattr(destination, name))
            for name, text in (
                ("proxy", _("Give the sender the handler's own reply")),
                ("keep_path", _("Keep the path below the source")),
                ("stop_on_failure", _("Stop at the first failure")),
                ("repeats", _("Forward repeats too")),
                ("unverified", _("Forward what does not verify too, forgeries included")),
            )
        }
        self.add_row(_("Source"), self.source)
        self.add_row(_("URL"), self.url)
        self.add_row(_("Signed with"), self.signer)
        self.add_row(_("Secret"), self._secret_row)
        self.add_row(_("Variable"), self.variable)
        self.add_row(_("Key id"), self.key_id)
        advice = _("One a line. The keyring keeps those that are credentials.")
        self._rare_rows = [
            self.add_row(_("Name"), self.name),
            self.add_row(_("Only these"), self.filter),
            self.add_row(_("Headers"), self.headers, advice),
            self.add_row(_("Timeout"), self.timeout),
            self.add_row("", column(*self.switches.values(), spacing=5)),
        ]
        self._more = self.add_row("", button(_("More settings"), partial(self._unfold, True), "link"))
        self._unfold(not new)
        self.form.setRowVisible(self.source, new)
        self.signer.currentIndexChanged.connect(self._fit_signer)
        self.source.currentIndexChanged.connect(self._fit_signer)
        self.setMinimumWidth(600)
        self._fit_signer()
        self.url.setFocus()

    def submit(self) -> None:
        try:
            typed = self._typed_secrets()
            destination = replace(
                self._destination,
                source=self.source.currentData(),
                name=self.name.text(),
                url=self.url.text(),
                filter=self.filter.text(),
                key_id=self.key_id.text(),
                timeout=self._seconds(),
                **{name: box.isChecked() for name, box in self.switches.items()},
            )
        except HookscopeError as error:
            self.show_error(error)
        else:
            workspace = self._session.workspace
            self.run_and_close(
                self._session.jobs, lambda _progress: save_destination(workspace, destination, typed)
            )

    def _unfold(self, everything: bool) -> None:
        self.show_rows([(self._more, not everything), *((each, everything) for each in self._rare_rows)])

    def _seconds(self) -> float | None:
        text = self.timeout.text().strip().removesuffix("s").replace(",", ".")
        try:
            return float(text) if text else None
        except ValueError:
            raise HookscopeError(_("A timeout is a number of seconds, such as 30.")) from None

    def _typed_secrets(self) -> DestinationSecrets:
        lines, signer = self.headers.toPlainText().splitlines(), self.signer.currentData()
        if signer == _VENDOR:
            return DestinationSecrets(lines, secret="")
        if signer == _VARIABLE and self.variable.text():
            return DestinationSecrets(lines, variable=self.variable.text())
        if signer == _OWN and (self.secret.text() or self._keeps_secret):
            return DestinationSecrets(lines, secret=self.secret.text() or None)
        raise HookscopeError(_("Give the secret that the handler checks, or choose the vendor's."))

    def _fit_signer(self) -> None:
        signer, source = self.signer.currentData(), self._session.overview.source(self.source.currentData())
        self._profile = self._session.workspace.vendors.get(source.vendor if source else None)
        has_key_ids = bool(self._profile and self._profile.signature.key_id_header)
        self.show_rows(
            [
                (self._secret_row, signer == _OWN),
                (self.variable, signer == _VARIABLE),
                (self.key_id, signer != _VENDOR and has_key_ids),
            ]
        )

    def _generate(self) -> None:
        if self._profile:
            self.secret.setText(random_secret(self._profile.signature))
            self._copy()

    def _copy(self) -> None:
        session = self._session
        if self.secret.text():
            session.copy(self.secret.text())
        elif self._keeps_secret:
            session.jobs.run(
                lambda _progress: own_key(session.workspace, self._destination),
                lambda key: session.copy((key and key.value) or ""),
                failed=self.show_error,
                owner=self,
            )
