"""The form that asks which secret to verify an import with."""

from PySide6.QtWidgets import QLineEdit, QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.sources.vendor_picker import SettingRows, VendorPicker, vendor_options
from hookscope.gui.widgets.controls import combo_box, field, set_options
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.import_export.import_verify import VerifyWith

# No source's name holds a slash.
_TYPED, _NOTHING, _RECOGNISED = "/typed", "/nothing", "/recognised"


def typed_secret_field(text: str = "") -> QLineEdit:
    """Creates the field for a secret that is held only in memory."""
    return field(_("Secret"), text, _("Never saved, and forgotten when you close Hookscope"), secret=True)


class VerifyWithForm:
    """Adds rows to a dialog, to choose a source's secrets, a typed secret or, if `optional`, nothing."""

    def __init__(self, dialog: Dialog, window: MainWindow, *, optional: bool) -> None:
        session = window.session
        self._dialog, self._optional, self._touched = dialog, optional, False
        self._sources = [
            (each.name, _("The secrets of {source}").format(source=each.name))
            for each in session.overview.sources
        ]
        vendors = session.workspace.vendors
        self.basis = combo_box(_("Check with"))
        self.secret = typed_secret_field()
        self.vendor = VendorPicker(
            [(_RECOGNISED, _("Recognise it from the headers")), *vendor_options(vendors)]
        )
        dialog.add_row(_("Check with"), self.basis)
        dialog.add_row(_("Secret"), self.secret)
        dialog.add_row(_("Vendor"), self.vendor)
        self.settings = SettingRows(dialog, vendors.profiles.values())
        self._likely_vendor: str | None = None
        self.vendor.currentIndexChanged.connect(lambda: self._show_rows())
        self.basis.activated.connect(self._on_choice)
        self.vendor.activated.connect(self._on_choice)
        self.secret.textEdited.connect(self._on_choice)
        self.suggest(VerifyWith())

    def choice(self) -> VerifyWith:
        """Returns what to verify with. If a field is not filled in, focuses it and raises."""
        if missing := self.missing_field:
            missing.setFocus()
            if missing is self.vendor:
                raise HookscopeError(_("Choose a vendor from the list."))
            optional = _("Type the secret, or choose to leave it unverified.")
            raise HookscopeError(optional if self._optional else _("Type the secret."))
        basis, vendor = self.basis.currentData(), self.vendor.currentData()
        if basis == _TYPED:
            settings = {name: value for name, value in self.settings.values().items() if value}
            if vendor == _RECOGNISED:
                vendor = self._likely_vendor if settings else None
            return VerifyWith(secret=self.secret.text(), vendor=vendor, settings=settings)
        return VerifyWith(None if basis == _NOTHING else basis)

    @property
    def missing_field(self) -> QWidget | None:
        """Returns the field that must still be filled in, if there is one."""
        if self.basis.currentData() != _TYPED:
            return None
        if not self.secret.text():
            return self.secret
        return None if self.vendor.take_typed() else self.vendor

    def suggest(self, likely: VerifyWith, *, has_verdicts: bool = False) -> None:
        """Preselects the likely choice, unless the user has made one.

        A case file `has_verdicts` of its own.
        """
        nothing = (
            _("Nothing: keep the file's verdicts") if has_verdicts else _("Nothing: leave it unverified")
        )
        self._likely_vendor = likely.vendor
        options = [*self._sources, (_TYPED, _("A secret that I type now"))]
        if self._optional:
            options.append((_NOTHING, nothing))
        wanted = likely.source or (_TYPED if likely.vendor or not self._optional else _NOTHING)
        set_options(self.basis, options, None if self._touched else _NOTHING if has_verdicts else wanted)
        if likely.vendor and not (self._optional or self._touched):  # Other vendors' verdicts then stay.
            self.vendor.setCurrentIndex(self.vendor.findData(likely.vendor))
        self._show_rows()

    def _on_choice(self) -> None:
        self._touched = True
        self._show_rows()
        if self.basis.hasFocus() and self.missing_field:
            self.secret.setFocus()

    def _show_rows(self) -> None:
        for control in (self.secret, self.vendor):
            self._dialog.form.setRowVisible(control, self.basis.currentData() == _TYPED)
        vendor = (
            self._likely_vendor if self.vendor.currentData() == _RECOGNISED else self.vendor.currentData()
        )
        self.settings.show_for(vendor if self.basis.currentData() == _TYPED else None)
