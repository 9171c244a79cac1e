"""The form that adds or changes a source."""

from functools import partial

from msgspec.structs import replace

from hookscope.gui.navigation import show_pane
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button, check_box, combo_box, field, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import STRETCH, column, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import Source, source_url
from hookscope.usecases.sources.manage import free_source_name
from hookscope.usecases.sources.setup import Credentials, CredentialsNotSaved, set_up_source


class SourceDialog(Dialog):
    def __init__(self, window: MainWindow, source: Source, *, new: bool) -> None:
        title = _("Add a source") if new else _("Edit {source}").format(source=source.name)
        super().__init__(window, title, verb=_("Add source") if new else _("Save"))
        self._window, self._session = window, window.session
        self._source, self._saved, self._named_by_user = source, not new, bool(source.name)
        self._new = new
        vendors = self._session.workspace.vendors
        vendors.refresh()
        self.vendor = combo_box(
            _("Vendor"), ((name, each.title) for name, each in vendors.by_title()), source.vendor
        )
        self.name, self._address = field(_("Name"), source.name), paragraph(tone=Tone.MUTED)
        self.name.setEnabled(new)
        self.secret = field(_("Secret"), hint=_("Paste it here, or add it later"), secret=True)
        self.api_url = field(_("API URL"), source.api_url or "", mono=True)
        self.api_key = field(_("API key"), hint=_("Optional: lets Hookscope call the vendor"), secret=True)
        self.key_id = field(_("Key id"), hint=_("Optional"))
        self.company = field(_("Company id"), source.company_id or "", _("Any"))
        self.environment = field(_("Environment"), source.environment or "", _("Any"))
        self.forward = field(_("Forward to"), source.forward_url or "", "http://127.0.0.1:3000/webhooks")
        self.repeats = check_box(_("Repeats too"), source.forward_repeats)
        self.unverified = check_box(_("Unverified deliveries too"), source.forward_unverified)
        self.document = field(_("Document id field"), source.document_field or "", mono=True)
        self.order = field(_("Order field"), source.order_field or "", mono=True)
        self._more = button(_("More settings"), self._show_more, "link")

        self.add_row(_("Vendor"), self.vendor)
        self.add_row(_("Name"), column(self.name, self._address, spacing=3))
        self.add_row(_("Secret"), self.secret)
        self.add_row(_("Key id"), self.key_id)
        self.add_row(_("API key"), self.api_key)
        self.add_row(_("API URL"), self.api_url)
        self.add_row(_("Company id"), self.company)
        self.add_row(_("Environment"), self.environment)
        forwarding = column(self.forward, row(self.repeats, self.unverified, STRETCH), spacing=5)
        self.add_row(
            _("Forward to"), forwarding, _("The Handlers pane has its queue, and more destinations.")
        )
        self.add_row(_("Document id field"), self.document)
        self.add_row(_("Order field"), self.order)
        self.add_row("", self._more)
        self._all_settings = bool(source.document_field or source.order_field)
        self.vendor.setEnabled(not source.sandbox)
        self.vendor.currentIndexChanged.connect(self._change_vendor)
        self.name.textEdited.connect(lambda: setattr(self, "_named_by_user", True))
        self.name.textChanged.connect(self._show_address)
        self._fit_vendor()
        (self.vendor if new else self.forward).setFocus()

    def submit(self) -> None:
        api_key = self.api_key.text() if self.api_key.isVisible() else ""
        typed = replace(
            self._source,
            name=self.name.text().strip(),
            vendor=self.vendor.currentData(),
            company_id=self.company.text(),
            environment=self.environment.text(),
            document_field=self.document.text(),
            order_field=self.order.text(),
            api_url=self.api_url.text() if self.api_url.isVisible() else self._source.api_url,
            forward_url=self.forward.text(),
            forward_repeats=self.repeats.isChecked(),
            forward_unverified=self.unverified.isChecked(),
        )
        credentials, new = Credentials(self.secret.text(), self.key_id.text(), api_key), not self._saved
        save = partial(set_up_source, self._session.workspace, typed, credentials, new=new, adopt=new)
        self.run_and_close(self._session.jobs, save, self._choose)

    def show_error(self, error: Exception) -> None:
        self._saved |= isinstance(error, CredentialsNotSaved)
        self.name.setEnabled(not self._saved)
        super().show_error(error)

    def _choose(self, source: Source) -> None:
        self._session.refresh()
        self._window.sidebar.choose(source.name)
        if self.api_key.text():  # Subscribing is what comes next.
            show_pane(self._window, _("Subscriptions"))

    def _show_more(self) -> None:
        self._all_settings = True
        self._fit_vendor()

    def _change_vendor(self) -> None:
        own = self.vendor.currentData() == self._source.vendor
        self.api_url.setText((own and self._source.api_url) or "")
        self._fit_vendor()

    def _fit_vendor(self) -> None:
        workspace = self._session.workspace
        profile = workspace.vendors.require(self.vendor.currentData())
        if not self._named_by_user:
            self.name.setText(free_source_name(workspace, profile.name))
        self.document.setPlaceholderText(", ".join(profile.envelope.document_id))
        self.order.setPlaceholderText(", ".join(profile.envelope.order))
        api = None if self._source.sandbox else profile.api
        self.api_url.setPlaceholderText((api and api.url) or "https://")
        for control, shown in (
            (self.api_key, api and self._new),
            (self.api_url, api and (not api.url or self._source.api_url or self._all_settings)),
            (self.secret, not self._saved),
            (self.key_id, not self._saved and profile.signature.key_id_header),
            (self.company, profile.envelope.company_id),
            (self.environment, profile.envelope.environment),
            (self.document, self._all_settings),
            (self.order, self._all_settings),
            (self._more, not self._all_settings),
        ):
            self.form.setRowVisible(control, bool(shown))
        self._show_address()
        self.adjustSize()

    def _show_address(self) -> None:
        url = source_url(self._session.url or "", self.name.text().strip())
        self._address.setText(_("It receives at {url}").format(url=url))
