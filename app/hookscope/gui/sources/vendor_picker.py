"""Choosing a vendor by typing part of its name, and the rows for that vendor's settings."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QFocusEvent
from PySide6.QtWidgets import QComboBox, QCompleter, QLayout, QLineEdit, QWidget

from hookscope.errors import HookscopeError
from hookscope.gui.widgets.controls import field, set_options
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import named
from hookscope.i18n import _
from hookscope.text import visible
from hookscope.vendors.catalog import VendorCatalog
from hookscope.vendors.profile import Profile


class VendorPicker(QComboBox):
    """A list of the vendors that narrows as the user types. `currentData()` gives the vendor's name."""

    def __init__(self, options: Iterable[tuple[str, str]], current: str | None = None) -> None:
        super().__init__(editable=True, maxVisibleItems=20, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        set_options(named(self, _("Vendor")), options, current)
        completer, line = self.completer(), self.lineEdit()
        assert completer is not None
        assert line is not None
        completer.setCompletionMode(QCompleter.CompletionMode.PopupCompletion)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        line.setPlaceholderText(_("Type to search"))
        line.editingFinished.connect(self.take_typed)
        self.editTextChanged.connect(self._take_title)
        self._select_all = line.selectAll

    def chosen(self) -> str:
        """Returns the vendor's name, and raises if what was typed does not settle which is meant."""
        if not self.take_typed():
            raise HookscopeError(_("Choose a vendor from the list."))
        return str(self.currentData())

    def focusInEvent(self, event: QFocusEvent) -> None:
        super().focusInEvent(event)
        self._select_all()  # So that typing starts a search.

    def _take_title(self, text: str) -> None:
        if (place := self.findText(text)) >= 0:
            self.setCurrentIndex(place)

    def take_typed(self) -> bool:
        """Selects the vendor whose title or name was typed, or else the only one whose title holds it."""
        typed = self.currentText().strip().casefold()
        titles = [self.itemText(place).casefold() for place in range(self.count())]
        exact = [place for place, title in enumerate(titles) if typed in (title, self.itemData(place))]
        if self.currentIndex() in exact:
            return True
        found = exact or [place for place, title in enumerate(titles) if typed in title]
        if len(found) == 1:
            self.setCurrentIndex(found[0])
            self.setEditText(self.itemText(found[0]))
        return len(found) == 1


def vendor_options(vendors: VendorCatalog, first: Sequence[str] = ()) -> list[tuple[str, str]]:
    """Returns each vendor's name and title in the usual order, with the vendors of `first` before them."""
    titles = {name: visible(profile.title) for name, profile in vendors.by_title()}
    return [(name, titles[name]) for name in dict.fromkeys([*first, *titles]) if name in titles]


class SettingRows:
    """A row of a form for each vendor's each setting. Only the chosen vendor's are shown."""

    def __init__(self, dialog: Dialog, profiles: Iterable[Profile]) -> None:
        self._form = dialog.form
        self._vendor: str | None = None
        self.fields: dict[tuple[str, str], QLineEdit] = {}
        self._rows: list[tuple[str, QWidget | QLayout]] = []
        self._secret: set[tuple[str, str]] = set()
        for profile in profiles:
            for name, setting in profile.settings.items():
                caption, hint = name.replace("_", " ").capitalize(), "" if setting.required else _("Optional")
                control = self.fields[profile.name, name] = field(caption, hint=hint, secret=setting.secret)
                self._rows.append((profile.name, dialog.add_row(caption, control, visible(_(setting.about)))))
                self._secret |= {(profile.name, name)} if setting.secret else set()

    def fill(self, vendor: str | None, values: Mapping[str, str], held: Collection[str]) -> None:
        """Shows a source's plain values, and which of its secret settings are `held`."""
        for (owner, name), control in self.fields.items():
            if owner == vendor:
                control.setText(values.get(name, ""))
                if name in held:
                    control.setPlaceholderText(_("Unchanged"))

    def show_for(self, vendor: str | None) -> None:
        self._vendor = vendor
        for owner, row in self._rows:
            self._form.setRowVisible(row, owner == vendor)

    def values(self) -> dict[str, str]:
        """Returns what the shown rows hold. A secret one that is left empty stays as it is."""
        return {
            key[1]: control.text()
            for key, control in self.fields.items()
            if key[0] == self._vendor and (control.text() or key not in self._secret)
        }
