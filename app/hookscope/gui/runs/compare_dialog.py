"""The dialog that compares two runs."""

from collections.abc import Sequence
from itertools import groupby

from hookscope.gui.jobs import LatestJob
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import combo_box, label, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import STRETCH, row
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.traffic import Run
from hookscope.usecases.runs.compare import SECTION_TITLES, RunComparison, change_cells, compare_runs

Cells = Sequence[Cell | str]


class CompareRunsDialog(Dialog):
    """It starts with `chosen` and the run before it. `runs` has the latest first."""

    def __init__(self, window: MainWindow, runs: Sequence[Run], chosen: Run) -> None:
        super().__init__(window, _("Compare runs"))
        self._session, self._comparing = window.session, LatestJob(window.session.jobs, self)
        place, options = min(runs.index(chosen), len(runs) - 2), [(run.name, run.name) for run in runs]
        self._before = combo_box(_("Before"), options, runs[place + 1].name)
        self._after = combo_box(_("After"), options, runs[place].name)
        self._note = paragraph(tone=Tone.MUTED)
        self.table: Table[Cells] = Table(_("Comparison"), ["", _("Before"), _("After"), _("Change")], list)
        self.table.setAlternatingRowColors(True)  # A long sequence puts the figures far from their titles.
        self.body.addLayout(row(label(_("Before")), self._before, label(_("After")), self._after, STRETCH))
        self.body.addWidget(self._note)
        self.body.addWidget(self.table, 1)
        self.resize(min(1000, window.width() - 60), min(760, window.height() - 40))
        for box in (self._before, self._after):
            box.currentIndexChanged.connect(self._compare)
        self.finished.connect(self._comparing.cancel)
        self._compare()

    def _compare(self) -> None:
        workspace, names = self._session.workspace, (self._before.currentData(), self._after.currentData())
        self.problem.hide()
        self.table.show_all([])
        self._note.setText(_("Reading both runs…"))
        self._note.show()
        self._comparing.run(
            lambda progress: compare_runs(workspace, *names, progress),
            self._show,
            failed=self.show_error,
            stopped=self.reject,
            label=self.windowTitle(),
        )

    def _show(self, comparison: RunComparison) -> None:
        rows: list[Cells] = []
        for event_type, changes in groupby(map(change_cells, comparison.changes), lambda cells: cells[0]):
            rows.append([_("Fields of {type}").format(type=event_type)])
            for _type, field, change, before, after in changes:
                rows.append(
                    [f"    {field}", before, after, Cell(change.text, Tone(change.tone), change.icon)]
                )
        for section, figures in groupby(comparison.figures, lambda figure: figure.section):
            rows.append([_(SECTION_TITLES[section])])
            for figure in figures:
                tone = Tone.MUTED if figure.before == figure.after else None
                rows.append([Cell(text, tone) for text in (f"    {figure.title}", *figure.cells())])
        self.table.show_all(rows)
        bold = self.table.font()
        bold.setBold(True)
        for place, cells in enumerate(rows):
            if len(cells) == 1 and (item := self.table.topLevelItem(place)):
                item.setFont(0, bold)
        self.table.setColumnWidth(0, min(self.table.sizeHintForColumn(0) + 24, self.table.width() * 3 // 5))
        self._note.setText(comparison.shape_note)
        self._note.setVisible(bool(comparison.shape_note))
