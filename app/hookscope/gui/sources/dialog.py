"""The form that adds or changes a source."""

from collections.abc import Sequence
from functools import partial

from msgspec.structs import replace

from hookscope.errors import HookscopeError
from hookscope.gui.navigation import show_pane
from hookscope.gui.sources.secret_dialogs import fit_secret_field, secret_hint
from hookscope.gui.sources.vendor_picker import SettingRows, VendorPicker, vendor_options
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import button, check_box, field, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import STRETCH, column, row
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.source import NO_VENDOR, Purpose, Source, source_url
from hookscope.usecases.sources.manage import free_source_name
from hookscope.usecases.sources.setup import Credentials, CredentialsNotSaved, set_up_source
from hookscope.vendors.catalog import FIRST_VENDORS
from hookscope.vendors.profile import EnvelopeFields


class SourceDialog(Dialog):
    def __init__(
        self, window: MainWindow, source: Source, *, new: bool, candidates: Sequence[str] = ()
    ) -> None:
        """Builds the form. `candidates` are the vendors to offer first."""
        title = _("Add a source") if new else _("Edit {source}").format(source=source.name)
        super().__init__(window, title, verb=_("Add source") if new else _("Save"))
        self._window, self._session = window, window.session
        self._source, self._saved, self._named_by_user = source, not new, bool(source.name)
        self._new = new
        vendors = self._session.workspace.vendors
        vendors.refresh()
        options = vendor_options(vendors, candidates)
        options.insert(len({*candidates, *FIRST_VENDORS}), (NO_VENDOR, _("No vendor: check nothing")))
        self.vendor = VendorPicker(options, source.vendor or (None if new else NO_VENDOR))
        self._secret_hint = paragraph(tone=Tone.MUTED)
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
        self.unverified = check_box(
            _("Unverified deliveries too"), source.forward_unverified and bool(source.vendor)
        )
        self.signed_url = field(_("Signed URL"), source.signed_url or "", _("Worked out from each request"))
        self.event_id = field(_("Event id field"), source.event_field or "", mono=True)
        self.document = field(_("Document id field"), source.document_field or "", mono=True)
        self.order = field(_("Order field"), source.order_field or "", mono=True)
        self._more = button(_("More settings"), self._show_more, "link")

        self.add_row(_("Vendor"), self.vendor)
        self.add_row(_("Name"), column(self.name, self._address, spacing=3))
        self._secret_row = self.add_row(_("Secret"), column(self.secret, self._secret_hint, spacing=3))
        self.settings = SettingRows(self, vendors.profiles.values())
        held = [each for each in self._session.overview.secrets if each.source == source.name]
        self.settings.fill(
            source.vendor, source.settings, [each.label for each in held if each.purpose is Purpose.SETTING]
        )
        advice = _("This vendor signs the URL that it calls. Give it if a proxy changes it on the way here.")
        self._signed_url_row = self.add_row(_("Signed URL"), self.signed_url, advice)
        self.add_row(_("Key id"), self.key_id)
        self.add_row(_("API key"), self.api_key)
        self.add_row(_("API URL"), self.api_url)
        self.add_row(_("Company id"), self.company)
        self.add_row(_("Environment"), self.environment)
        self.add_row(
            _("Forward to"), self.forward, _("The Handlers pane has its queue, and more destinations.")
        )
        self._also_row = self.add_row("", row(self.repeats, self.unverified, STRETCH))
        self.add_row(_("Event id field"), self.event_id)
        self.add_row(_("Document id field"), self.document)
        self.add_row(_("Order field"), self.order)
        self.add_row("", self._more)
        self._all_settings = bool(source.event_field or source.document_field or source.order_field)
        self.vendor.setEnabled(not source.sandbox)
        self.vendor.currentIndexChanged.connect(self._change_vendor)
        self.name.textEdited.connect(lambda: setattr(self, "_named_by_user", True))
        self.name.textChanged.connect(self._show_address)
        self._session.receiver_changed.connect(self._show_address)
        self._fit_vendor()
        (self.vendor if new else self.forward).setFocus()

    def submit(self) -> None:
        try:
            vendor = self.vendor.chosen()
        except HookscopeError as error:
            self.show_error(error)
            return
        api_key = self.api_key.text() if self.api_key.isVisible() else ""
        typed = replace(
            self._source,
            name=self.name.text().strip(),
            vendor=vendor,
            signed_url=self.signed_url.text(),
            event_field=self.event_id.text(),
            company_id=self.company.text(),
            environment=self.environment.text(),
            document_field=self.document.text(),
            order_field=self.order.text(),
            api_url=self.api_url.text() if self.api_url.isVisible() else self._source.api_url,
            forward_url=self.forward.text(),
            forward_repeats=self.repeats.isChecked(),
            forward_unverified=self.unverified.isChecked(),
        )
        secret, new = "" if vendor == NO_VENDOR else self.secret.text(), not self._saved
        credentials = Credentials(secret, self.key_id.text(), api_key, settings=self.settings.values())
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
        profile = workspace.vendors.get(self.vendor.currentData())
        fields, schemes = (profile.envelope, profile.schemes) if profile else (EnvelopeFields(), ())
        if not self._named_by_user:
            self.name.setText(free_source_name(workspace, profile.name if profile else "webhooks"))
        self.event_id.setPlaceholderText(", ".join(fields.event_id))
        self.document.setPlaceholderText(", ".join(fields.document_id))
        self.order.setPlaceholderText(", ".join(fields.order))
        self.settings.show_for(profile.name if profile else None)
        self._secret_hint.setText(secret_hint(profile))
        self._secret_hint.setVisible(bool(self._secret_hint.text()))
        fit_secret_field(self.form, self._secret_row, self.secret, profile)
        api = profile.api if profile and not self._source.sandbox else None
        all_settings = self._all_settings or profile is None
        self.api_url.setPlaceholderText((api and api.url) or "https://")
        also = all_settings or self.repeats.isChecked() or self.unverified.isChecked()
        self._show_address()
        self.show_rows(
            [
                (self.api_key, api and self._new),
                (self.api_url, api and (not api.url or self._source.api_url or all_settings)),
                (self._secret_row, profile and not self._saved),
                (self._signed_url_row, any(scheme.signs_url for scheme in schemes)),
                (self.key_id, profile and not self._saved and profile.signature.key_id_header),
                (self.company, fields.company_id),
                (self.environment, fields.environment),
                (self._also_row, also),
                (self.event_id, all_settings),
                (self.document, all_settings),
                (self.order, all_settings),
                (self._more, not all_settings),
            ]
        )
        self.unverified.setVisible(also and profile is not None)  # With no vendor, everything is forwarded.

    def _show_address(self) -> None:
        url = source_url(self._session.url or "", self.name.text().strip())
        self._address.setText(_("It receives at {url}").format(url=url))
