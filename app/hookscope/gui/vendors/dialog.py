"""The dialogs that add a vendor from a delivery: they find its scheme, and pick a known vendor or fields."""

from functools import partial

from PySide6.QtWidgets import QComboBox

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import combo_box, field
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.notices import Notice
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.source import Source, addressed_source, source_url
from hookscope.text import shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.sources.detect_vendor import (
    ROLES,
    DetectedProfile,
    add_source_for_vendor,
    detect_profile,
    save_vendor,
)


class SecretStep(Dialog):
    def __init__(self, window: MainWindow, inspection: Inspection) -> None:
        words = _(
            "Give the secret that signed it. Hookscope tries the vendors that it knows, and then common "
            "recipes, until one gives its signature."
        )
        super().__init__(
            window, _("New vendor from #{id}").format(id=inspection.delivery.id), words, _("Find the recipe")
        )
        self._window, self._inspection, self._secret = window, inspection, field(_("Secret"), secret=True)
        self.add_row(_("Secret"), self._secret)
        self._secret.setFocus()

    def submit(self) -> None:
        window, inspection, secret = self._window, self._inspection, self._secret.text()
        profiles = list(window.session.workspace.vendors.profiles.values())
        self.run_and_close(
            window.session.jobs,
            lambda progress: detect_profile(inspection, secret, progress, profiles),
            lambda found: (KnownStep if found.known else FieldsStep)(
                window, inspection, secret, found
            ).open(),
        )


class KnownStep(Dialog):
    def __init__(
        self, window: MainWindow, inspection: Inspection, secret: str, detected: DetectedProfile
    ) -> None:
        words = _("Choose the vendor that sent it. Another vendor may sign in the same way.")
        super().__init__(window, _("Hookscope knows this recipe"), words, _("Continue"))
        self._window, self._inspection, self._secret, self._detected = window, inspection, secret, detected
        found = Notice()
        self.body.insertWidget(0, found)
        found.say(detected.recipe, Tone.GOOD)
        options = [*((each.name, visible(each.title)) for each in detected.known), ("", _("Another vendor…"))]
        self.vendor = combo_box(_("Vendor"), options)
        self.add_row(_("Vendor"), self.vendor)

    def submit(self) -> None:
        window, inspection, secret, detected = self._window, self._inspection, self._secret, self._detected
        if not (vendor := self.vendor.currentData()):
            self.accept()
            FieldsStep(window, inspection, secret, detected).open()
            return
        self.run_and_close(
            window.session.jobs,
            lambda progress: add_source_for_vendor(
                window.session.workspace, inspection, vendor, secret, progress, detected.signed_url
            ),
            partial(_announce, window),
        )


class FieldsStep(Dialog):
    def __init__(
        self, window: MainWindow, inspection: Inspection, secret: str, detected: DetectedProfile
    ) -> None:
        words = _("Now pick the fields that repeats and order are told by.")
        super().__init__(window, _("This recipe gives the signature"), words, _("Save the vendor"))
        self._window, self._inspection, self._secret, self._detected = window, inspection, secret, detected
        self._vendor: str | None = None
        found, request = Notice(), inspection.arrival.request
        self.body.insertWidget(0, found)
        found.say(detected.recipe, Tone.GOOD)
        self._name = field(
            _("Vendor's name"), (addressed_source(request.method, request.target) or "").capitalize()
        )
        self.add_row(_("Vendor's name"), self._name)
        self._pickers: dict[str, QComboBox] = {}
        for role, name in zip(
            ROLES, (_("Event id"), _("Event type"), _("Document id"), _("Order")), strict=True
        ):
            fields = detected.fields_for(role).items()
            options = [
                ("", _("None")),
                *((each, visible(shortened(f"{each}  =  {value}", 64))) for each, value in fields),
            ]
            self._pickers[role] = combo_box(name, options, detected.guesses.get(role))
            self.add_row(name, self._pickers[role])

    def submit(self) -> None:
        workspace, title = self._window.session.workspace, self._name.text()
        fields = {role: picker.currentData() for role, picker in self._pickers.items()}

        def save(progress: Progress) -> Source:
            # Remembered, so that a keyring that refuses can be tried again.
            self._vendor = self._vendor or save_vendor(workspace, title, self._detected.scheme, fields).stem
            return add_source_for_vendor(
                workspace, self._inspection, self._vendor, self._secret, progress, self._detected.signed_url
            )

        self.run_and_close(self._window.session.jobs, save, partial(_announce, self._window))


def _announce(window: MainWindow, source: Source) -> None:
    session = window.session
    session.refresh()
    window.sidebar.choose(source.name)
    session.show_status(_("It receives at {url}").format(url=source_url(session.url or "", source.name)))
