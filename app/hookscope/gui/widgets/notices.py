"""Ways to say something inside a pane: a line with an icon, a banner, an empty state."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QPushButton, QWidget

from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import IconWidget, Slot, button, label, paragraph
from hookscope.gui.widgets.layout import STRETCH, clear_layout, column, row, styled
from hookscope.text import visible

NoticeActions = Sequence[tuple[str, Slot]]
"""Buttons, as pairs of text and what to do."""

_ICONS = {Tone.GOOD: "good", Tone.BAD: "bad", Tone.WARNING: "warning"}
_TOP = Qt.AlignmentFlag.AlignTop


class IconLabel(QWidget):
    """An icon, a word in its tone, and a sentence."""

    def __init__(self, icon: str, tone: Tone, word: str, text: str, buttons: NoticeActions = ()) -> None:
        super().__init__()
        self.word, self.sentence = label(word, "strong", tone), paragraph(text)
        line = row(spacing=6)
        self.setLayout(line)
        line.addWidget(IconWidget(icon, tone), 0, _TOP)
        line.addWidget(self.word, 0, _TOP)
        line.addWidget(self.sentence, 1)
        self.word.setVisible(bool(word))
        for caption, slot in buttons:
            line.addWidget(button(caption, slot, "link"), 0, _TOP)


class Notice(QFrame):
    """A message on a coloured background, with optional buttons. It is hidden until it has a message."""

    def __init__(self, role: str = "callout") -> None:
        super().__init__()
        styled(self, role=role, washed=True)
        self._icon, self.sentence, self._buttons = IconWidget("info"), paragraph(), row()
        self.sentence.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.setLayout(row(self._icon, (self.sentence, 1), self._buttons, margins=(12, 7)))
        self.hide()

    def say(self, text: str, tone: Tone = Tone.ACCENT, buttons: NoticeActions = ()) -> None:
        styled(self, tone=tone)
        self._icon.set_icon(_ICONS.get(tone, "info"), tone)
        self.sentence.setText(visible(text, keep_lines=True))
        clear_layout(self._buttons)
        for caption, slot in buttons:
            self._buttons.addWidget(button(caption, slot))
        self.show()

    def fail(self, error: Exception) -> None:
        self.say(str(error), Tone.BAD)


class Banners(QWidget):
    """Notices across the top of the window, one for each topic."""

    def __init__(self) -> None:
        super().__init__()
        self._notices: dict[str, Notice] = {}
        self._stack = column(spacing=0)
        self.setLayout(self._stack)

    def say(self, topic: str, text: str, tone: Tone = Tone.ACCENT, buttons: NoticeActions = ()) -> None:
        if topic not in self._notices:
            self._notices[topic] = Notice("banner")
            self._stack.addWidget(self._notices[topic])
        self._notices[topic].say(text, tone, buttons)

    def drop(self, topic: str) -> None:
        if topic in self._notices:
            self._notices[topic].hide()


class EmptyState(QWidget):
    """Stands where there is nothing to show, and says what to do next."""

    def __init__(self, icon: str, title: str = "", text: str = "", *buttons: QPushButton) -> None:
        super().__init__()
        self.title, self.advice = label(title, "title"), paragraph(text, tone=Tone.MUTED)
        self.title.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.advice.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        picture, button_row = (
            row(STRETCH, IconWidget(icon, size=32), STRETCH),
            row(STRETCH, *buttons, STRETCH),
        )
        words = row(STRETCH, (self.advice, 3), STRETCH)
        self.setLayout(column(STRETCH, picture, self.title, words, button_row, STRETCH, margins=12))

    def say(self, title: str, text: str) -> None:
        self.title.setText(title)
        self.advice.setText(text)
