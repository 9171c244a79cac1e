"""The signature check, step by step."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea

from hookscope.gui.theme import Tone, mono_font
from hookscope.gui.widgets.controls import IconWidget, label, paragraph
from hookscope.gui.widgets.layout import STRETCH, clear_layout, column, panel
from hookscope.i18n import _
from hookscope.usecases.deliveries.inspection import Inspection
from hookscope.usecases.diagnosis.signature_steps import SignatureStep, signature_steps

_APPEARANCES = {True: ("good", Tone.GOOD), False: ("bad", Tone.BAD), None: ("info", Tone.MUTED)}
_LINE = 104


class SignatureView(QScrollArea):
    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName(_("Signature"))
        self._grid = QGridLayout()
        self._grid.setSpacing(10)
        self._grid.setColumnStretch(2, 1)
        self.setWidget(panel(column(self._grid, STRETCH, margins=(16, 12)), "page"))

    def show_delivery(self, inspection: Inspection) -> None:
        clear_layout(self._grid)
        unknown = SignatureStep(_("Headers"), None, _("No signature header of a known vendor was found."))
        for position, step in enumerate(signature_steps(inspection) or [unknown]):
            words = column(paragraph(_spelled_out(step.text)), spacing=3)
            if step.evidence:
                evidence = paragraph(_wrapped(_spelled_out(step.evidence)), tone=Tone.MUTED)
                evidence.setFont(mono_font())
                words.addWidget(evidence)
            self._grid.addWidget(
                IconWidget(*_APPEARANCES[step.passed]), position, 0, Qt.AlignmentFlag.AlignTop
            )
            self._grid.addWidget(label(step.title, "strong"), position, 1, Qt.AlignmentFlag.AlignTop)
            self._grid.addLayout(words, position, 2)


def _spelled_out(text: str) -> str:
    """Replaces the symbols for NUL, LF and CR with their names, since the symbols are too small to read."""
    return text.replace("␀", "‹NUL›").replace("␊", "‹LF›").replace("␍", "‹CR›")


def _wrapped(text: str) -> str:
    """Breaks text into short lines. A label wraps only at spaces, and signed bytes seldom have any."""
    return "\n".join(
        line[start : start + _LINE] for line in text.split("\n") for start in range(0, len(line), _LINE)
    )
