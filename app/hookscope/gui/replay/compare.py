"""Two deliveries side by side."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QGridLayout, QHeaderView, QLabel, QStackedWidget, QWidget

from hookscope.content.diff import Change, DiffRow
from hookscope.gui.theme import Tone, mono_font
from hookscope.gui.widgets.controls import ElidedLabel, button_group, check_box, label, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import STRETCH, column, panel, row, styled
from hookscope.gui.widgets.notices import EmptyState
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.delivery import Delivery
from hookscope.text import format_count, shortened, visible
from hookscope.usecases.deliveries.compare import Comparison, FirstDifference, change_label, compare
from hookscope.usecases.diagnosis.verdict_text import state_label

_APPEARANCES = {
    Change.SAME: (Tone.MUTED, "check"),
    Change.CHANGED: (Tone.WARNING, "conflict"),
    Change.RESPELLED: (Tone.REPEAT, "edit"),
    Change.REORDERED: (Tone.REPEAT, "late"),
    Change.ONLY_LEFT: (Tone.BAD, "close"),
    Change.ONLY_RIGHT: (Tone.GOOD, "add"),
}


def open_comparison(window: MainWindow, left: int, right: int) -> None:
    window.session.jobs.run(
        lambda progress: compare(window.session.workspace, left, right, progress),
        lambda found: CompareDialog(window, found).show(),
        owner=window,
        label=_("Comparing"),
    )


class CompareDialog(Dialog):
    def __init__(self, window: MainWindow, found: Comparison) -> None:
        title = _("Compare #{left} with #{right}").format(left=found.left.id, right=found.right.id)
        super().__init__(window, title, found.summary)
        self._sections = found.body, found.head
        self._names = _("Field") if found.as_json else _("Line"), _("Header")
        self.parts = button_group(
            self,
            _("Body ({count})").format(count=format_count(found.body.differing))
            if found.body.pairs
            else _("Body"),
            _("Headers ({count})").format(count=found.head.differing),
        )
        self.parts.button(int(found.first_difference is None)).setChecked(True)
        self.everything, self._left_out = check_box(_("Show what is the same too")), label(tone=Tone.MUTED)
        headings = [_("Change"), "", _heading(found.left), _heading(found.right)]
        self.table: Table[DiffRow] = Table(_("Differences"), headings, _cells)
        self._empty_state, self._pages = EmptyState("compare"), QStackedWidget()
        self._pages.addWidget(self._empty_state)
        self._pages.addWidget(self.table)
        for side in (2, 3):
            self.table.header().setSectionResizeMode(side, QHeaderView.ResizeMode.Stretch)
        if found.first_difference:
            self.body.addWidget(_first_byte(found, found.first_difference))
        self.body.addLayout(row(*self.parts.buttons(), STRETCH, self._left_out, self.everything))
        self.body.addWidget(self._pages, 1)
        self.parts.idClicked.connect(self._fill)
        self.everything.toggled.connect(self._fill)
        self._fill()
        self.resize(QSize(1120, 640).boundedTo(window.size()))

    def _fill(self) -> None:
        section, everything = self._sections[self.parts.checkedId()], self.everything.isChecked()
        self.table.headerItem().setText(1, self._names[self.parts.checkedId()])
        self.table.show_all(pair for pair in section.pairs if everything or pair.change is not Change.SAME)
        self._left_out.setText(section.left_out or "")
        if section.pairs:
            self._empty_state.say(_("No value differs"), _("Tick “Show what is the same too” to read them."))
        else:
            self._empty_state.say(_("Nothing to list"), self.words.text())
        self._pages.setCurrentIndex(bool(self.table.records))


def _heading(delivery: Delivery) -> str:
    return f"#{delivery.id}  ·  {visible(shortened(delivery.title, 30))}  ·  {state_label(delivery.verdict)}"


def _cells(pair: DiffRow) -> list[Cell | str]:
    tone, icon = _APPEARANCES[pair.change]
    same = pair.change is Change.SAME
    return [
        Cell(change_label(pair.change), tone, icon),
        Cell(pair.name, Tone.MUTED if same else Tone.ACCENT, mono=True),
        *(Cell(side or "", Tone.MUTED if same else None, mono=True) for side in (pair.left, pair.right)),
    ]


def _first_byte(found: Comparison, first_difference: FirstDifference) -> QWidget:
    grid = QGridLayout()
    grid.setHorizontalSpacing(0)
    grid.setColumnMinimumWidth(1, 14)
    grid.setColumnStretch(4, 1)
    for line, (delivery, side) in enumerate(
        ((found.left, first_difference.left), (found.right, first_difference.right))
    ):
        marked = panel(row(_mono(label(side.at or "∎", "strong", Tone.BAD)), margins=(2, 0)), "callout")
        styled(marked, washed=True, tone=Tone.BAD)
        grid.addWidget(_mono(label(f"#{delivery.id}", tone=Tone.MUTED)), line, 0)
        grid.addWidget(_mono(label(side.before)), line, 2, Qt.AlignmentFlag.AlignRight)
        grid.addWidget(marked, line, 3)
        grid.addWidget(_mono(ElidedLabel(side.after)), line, 4)
        grid.addWidget(label(side.byte_name, tone=Tone.MUTED), line, 5)
    return panel(column(paragraph(first_difference.sentence), grid, margins=(14, 10)), "card")


def _mono(widget: QLabel) -> QLabel:
    widget.setFont(mono_font())
    return widget
