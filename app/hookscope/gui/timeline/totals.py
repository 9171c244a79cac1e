"""The totals above the board: by state, by problem and by expectation. Each is a filter."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt, Signal
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QResizeEvent
from PySide6.QtWidgets import QAbstractButton, QWidget

from hookscope.gui.icons import stroke
from hookscope.gui.theme import Tone, colour, wash
from hookscope.gui.timeline.styles import as_runs
from hookscope.gui.widgets.controls import tooltip
from hookscope.gui.widgets.text_runs import RunPainter, TextRun
from hookscope.i18n import _, ngettext
from hookscope.model.document import SERIOUS
from hookscope.text import format_count, shortened, visible
from hookscope.usecases.expectations.check import ExpectationResult
from hookscope.usecases.timeline.live_board import Board, Focus
from hookscope.usecases.timeline.wording import Span, problem_title, state_title

_PADDING, _GAP = 8, 5


class Total(NamedTuple):
    """One count, and what picking it lists."""

    focus: Focus
    runs: list[TextRun]
    washed: bool = False
    advice: str = ""


def state_totals(board: Board) -> list[Total]:
    count = board.totals.documents
    everything = ngettext("{count} document", "{count} documents", count).format(count=format_count(count))
    totals = [Total(Focus(), [TextRun(everything)])] * bool(count)
    totals += [
        _total(f"state:{each}", state_title(each), count) for each, count in board.totals.states.items()
    ]
    if board.query.focus.term.startswith("sequence:"):
        totals.append(Total(board.query.focus, [TextRun(_("One sequence"), Tone.ACCENT, "close")]))
    return totals


def problem_totals(board: Board) -> list[Total]:
    return [
        _total(f"problem:{each}", problem_title(each), count)._replace(washed=each in SERIOUS)
        for each, count in board.totals.problems.items()
    ]


def expectation_totals(board: Board) -> list[Total]:
    return [_result_total(result) for result in board.results]


def _total(term: str, title: Span, count: int) -> Total:
    runs = as_runs([title._replace(text=f"{format_count(count)} {title.text}")])
    return Total(Focus(term), runs, advice=_("In a filter: {term}").format(term=term))


def _result_total(result: ExpectationResult) -> Total:
    shortfall = result.count_failure
    if result.failed or (shortfall and not result.waiting):
        tone, icon = Tone.BAD, "close"
    else:
        tone, icon = (Tone.GOOD, "check") if result.passed else (Tone.MUTED, "clock")
    words = [result.summary] * bool(result.matched) + ([shortfall.message] if shortfall else [])
    name = TextRun(visible(shortened(result.expectation.name, 40)), tone, icon)
    runs = [name, TextRun(". ".join(words), Tone.MUTED)]
    return Total(
        Focus(failing=result.expectation.name), runs, advice=_("List the documents that do not meet it")
    )


class _TotalButton(QAbstractButton):
    def __init__(self, parent: QWidget, total: Total) -> None:
        super().__init__(parent)
        self.total, self._run_painter = total, RunPainter(self.font())
        self.setCheckable(True)
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_Hover)

    def show_total(self, total: Total, picked: bool) -> None:
        self.total = total
        self.setAccessibleName(" ".join(run.text for run in total.runs))
        self.setToolTip(tooltip(total.advice))
        self.setChecked(picked)
        self.resize(self.sizeHint())
        self.show()
        self.update()

    def nextCheckState(self) -> None:
        """The board decides what is picked."""

    def sizeHint(self) -> QSize:
        width = self._run_painter.total_width(self.total.runs) - _GAP
        return QSize(width + 2 * _PADDING, self.fontMetrics().height() + 10)

    def paintEvent(self, event: QPaintEvent) -> None:
        tone = self.total.runs[0].tone
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self.hasFocus():
                painter.setPen(QPen(colour("accent"), 1.5))
            else:
                painter.setPen(QPen(stroke(tone), 1.2) if self.isChecked() else QPen(Qt.PenStyle.NoPen))
            if self.total.washed or self.isChecked():
                painter.setBrush(wash(tone))
            elif self.underMouse():
                painter.setBrush(colour("hover"))
            painter.drawRoundedRect(QRectF(self.rect()).adjusted(0.75, 0.75, -0.75, -0.75), 7, 7)
            self._run_painter.paint(painter, self.total.runs, self.rect().adjusted(_PADDING, 0, -_PADDING, 0))


class TotalsRow(QWidget):
    """A row of totals that wraps, and is hidden while it has none."""

    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__()
        self._buttons: dict[Focus, _TotalButton] = {}
        self.hide()

    def show_totals(self, totals: Sequence[Total], focus: Focus) -> None:
        old, self._buttons = self._buttons, {}
        for total in totals:  # A button that stays must not lose the pointer or the keyboard.
            button = old.pop(total.focus) if total.focus in old else self._new_button(total)
            self._buttons[total.focus] = button
            button.show_total(total, total.focus == focus)
        for button in old.values():
            button.hide()
            button.deleteLater()
        self.setVisible(bool(totals))
        self._place()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place()

    def _new_button(self, total: Total) -> _TotalButton:
        button = _TotalButton(self, total)
        button.clicked.connect(lambda: self.picked.emit(Focus() if button.isChecked() else total.focus))
        return button

    def _place(self) -> None:
        left = top = height = 0
        for button in self._buttons.values():
            height = button.height()
            if left and left + button.width() > self.width():
                left, top = 0, top + height + _GAP
            button.move(left, top)
            left += button.width() + _GAP
        self.setFixedHeight(top + height)
