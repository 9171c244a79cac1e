"""Read-only text in a fixed-width font. Only the lines on screen are ever highlighted."""

import re
from collections.abc import Callable, Iterable, Iterator

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QPaintEvent, QTextLayout, QTextOption
from PySide6.QtWidgets import QPlainTextEdit

from hookscope.content.json_tokens import TOKEN
from hookscope.content.views.base import Role
from hookscope.content.views.json_view import role_of
from hookscope.content.views.registry import SECTION_MARK
from hookscope.gui.theme import Tone, colour, mono_font
from hookscope.gui.widgets.text_runs import utf16_length

Spans = Iterable[tuple[int, int, Tone]]
Highlighter = Callable[[str], Spans]

# Qt's time to lay out a line grows with the square of its length.
_MAX_LINE = 2000
_HEADER_NAME = re.compile(r"[\w-]+:(?= )")
_FORM_NAME = re.compile(r"[^\s=]+(?==)")
_JSON_LINE = re.compile(r' *+(?:["{}\[\]]|(?:-?\d[\d.eE+-]*+|true|false|null),?$)')
_XML_TAG = re.compile(r"""<(?:"[^"<]*+"|'[^'<]*+'|[^<>])*+>?""")
_QUOTED = re.compile(r"""(?<==)(?:"[^"]*+"|'[^']*+')""")

ROLE_TONES = {
    Role.STRING: Tone.GOOD,
    Role.NUMBER: Tone.WARNING,
    Role.KEYWORD: Tone.REPEAT,
    Role.STRUCTURE: Tone.MUTED,
}


def json_spans(line: str) -> Iterator[tuple[int, int, Tone]]:
    for match in TOKEN.finditer(line):
        is_key = line.startswith(":", match.end())
        yield match.start(), match.end(), Tone.ACCENT if is_key else ROLE_TONES[role_of(match[0])]


def xml_spans(line: str) -> Iterator[tuple[int, int, Tone]]:
    for tag in _XML_TAG.finditer(line):
        yield *tag.span(), Tone.MUTED if tag[0].startswith(("<!", "<?")) else Tone.ACCENT
        yield from ((*value.span(), Tone.GOOD) for value in _QUOTED.finditer(line, *tag.span()))


def body_spans(line: str) -> Spans:
    """Highlights a line of a formatted body by how it starts, since one body can hold several formats."""
    if line.startswith((SECTION_MARK, "--")):
        return [(0, len(line), Tone.MUTED)]
    if _JSON_LINE.match(line):
        return json_spans(line)
    if line.lstrip().startswith("<") or line.endswith(">"):
        return xml_spans(line)
    return [(0, name.end(), Tone.ACCENT)] if (name := _FORM_NAME.match(line)) else http_spans(line)


def http_spans(line: str) -> Spans:
    return [(0, match.end(), Tone.ACCENT)] if (match := _HEADER_NAME.match(line)) else []


def hex_spans(line: str) -> Spans:
    return [(0, 8, Tone.MUTED), (60, len(line), Tone.ACCENT)]


class CodeView(QPlainTextEdit):
    def __init__(self, name: str) -> None:
        super().__init__(readOnly=True, tabChangesFocus=True, undoRedoEnabled=False)
        self.setAccessibleName(name)
        self._highlighter: Highlighter | None = None
        self._generation = 0
        self.setFont(mono_font())
        self.setWordWrapMode(QTextOption.WrapMode.WrapAnywhere)
        self.setTextInteractionFlags(
            Qt.TextInteractionFlag.TextSelectableByMouse | Qt.TextInteractionFlag.TextSelectableByKeyboard
        )
        self.document().setDocumentMargin(10)

    def show_text(self, text: str, highlighter: Highlighter | None = None) -> None:
        """Shows text with optional highlighting. The caller must have passed it through `visible`."""
        self._highlighter = highlighter
        self._generation += 1
        lines = (
            line[start : start + _MAX_LINE]
            for line in text.split("\n")
            for start in range(0, len(line) or 1, _MAX_LINE)
        )
        self.setPlainText("\n".join(lines))

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange:
            self._generation += 1
        super().changeEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        block = self.firstVisibleBlock()
        for _line in range(self.height() // self.fontMetrics().height() + 2):
            if self._highlighter and block.isValid() and block.userState() != self._generation:
                block.setUserState(self._generation)
                block.layout().setFormats(_formats(block.text(), self._highlighter))
                self.document().markContentsDirty(block.position(), block.length())
            block = block.next()
        super().paintEvent(event)


def _formats(line: str, highlighter: Highlighter) -> list[QTextLayout.FormatRange]:
    formats = []
    for start, end, tone in highlighter(line):
        span = QTextLayout.FormatRange()
        span.start, span.length = utf16_length(line[:start]), utf16_length(line[start:end])
        span.format.setForeground(colour(tone))
        formats.append(span)
    return formats
