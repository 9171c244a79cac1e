"""Shows the headers and body that were found in a text, and takes the user's corrections."""

from PySide6.QtWidgets import QFrame, QLayout

from hookscope.formats.capture import Capture, ParsedFile
from hookscope.gui.import_export.paste_box import PasteBox
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import label
from hookscope.gui.widgets.layout import column, row
from hookscope.i18n import _
from hookscope.usecases.import_export.import_preview import head_as_text
from hookscope.usecases.import_export.read_input import corrected


def captioned(box: PasteBox) -> QLayout:
    return column(label(box.accessibleName(), tone=Tone.MUTED), box, spacing=3)


class FoundRequestPanel(QFrame):
    """The one request of a paste, in two boxes that can be edited. It is hidden while there is none."""

    def __init__(self) -> None:
        super().__init__()
        self._head = PasteBox(_("Headers found"), _("Name: value"))
        self._body = PasteBox(_("Body found"), _("None was found. Paste it here, if you have it."))
        self._as_found = ("", "")
        self.setLayout(row((captioned(self._head), 1), (captioned(self._body), 1), spacing=12))
        self.hide()

    def show_capture(self, capture: Capture | None) -> None:
        self.setVisible(capture is not None)
        body = capture.request.body.decode("utf-8", "replace") if capture else ""
        self._as_found = (head_as_text(capture) if capture else "", body)
        self._head.set_text(self._as_found[0])
        self._body.set_text(body)

    def with_corrections(self, parsed: ParsedFile) -> ParsedFile:
        """Returns the file as the user has corrected it. Raises if the headers are no longer headers."""
        if (self._head.text, self._body.text) == self._as_found:
            return parsed
        body = None if self._body.text == self._as_found[1] else self._body.content
        return corrected(parsed, self._head.content, body)
