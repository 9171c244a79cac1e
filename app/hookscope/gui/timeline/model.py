"""The board's two lists: of documents, and of the sequences that they followed."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal

from hookscope.gui.deliveries.columns import document_run, source_run
from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.timeline.styles import as_runs
from hookscope.gui.widgets.controls import tooltip
from hookscope.gui.widgets.long_list import Column, Index, PagedModel
from hookscope.gui.widgets.text_runs import TextRun
from hookscope.i18n import _
from hookscope.model.clock import now_ms
from hookscope.model.document import SERIOUS, DocumentSort, DocumentState
from hookscope.text import format_count, format_duration, local_time, visible
from hookscope.usecases.expectations.check import ExpectationResult, with_results
from hookscope.usecases.timeline.board import SequenceGroup
from hookscope.usecases.timeline.documents import Document, read_documents
from hookscope.usecases.timeline.live_board import Board
from hookscope.usecases.timeline.wording import problem_spans, sequence_text, state_span

EVENTS_COLUMN = 2
SORTS = (
    DocumentSort.NAME,
    DocumentSort.STATE,
    DocumentSort.EVENTS,
    DocumentSort.TOOK,
    DocumentSort.LAST_ARRIVAL,
    DocumentSort.SOURCE,
    DocumentSort.WORST,
)
"""What each column of documents sorts by."""

_GROUP_SORTS: list[Callable[[SequenceGroup], Any]] = [
    lambda group: group.count,
    lambda group: group.count,
    lambda group: len(group.example.timeline.events),
    lambda group: group.example.steps,
]
_MAX_KEPT = 1024
_MAX_AT_ONCE = 96
_DISPLAY, _TOOLTIP = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.ToolTipRole
_ACCESSIBLE = Qt.ItemDataRole.AccessibleTextRole


class DocumentModel(PagedModel[Document]):
    """Holds the documents' keys. A row takes a whole timeline to work out, so rows are read by a job."""

    updated = Signal()
    failed = Signal(object)

    def __init__(self, parent: QObject, session: Session) -> None:
        columns: list[Column[Document]] = [
            Column(_("Document"), 14, _name),
            Column(_("State"), 16, lambda each: as_runs([state_span(each)])),
            Column(_("Events"), 20, lambda each: []),
            Column(_("Took"), 7, _took),
            Column(_("Last arrival"), 11, _last_arrival),
            Column(_("Source"), 12, lambda each: [source_run(each.source)]),
            Column(_("Problems"), 20, _problems),
        ]
        super().__init__(parent, columns)
        self._workspace, self._reads = session.workspace, LatestJob(session.jobs, self)
        self._results: list[ExpectationResult] = []
        self._known: dict[int, Document] = {}
        self._fresh: set[int] = set()
        self._wanted: dict[int, None] = {}

    def show(self, board: Board) -> None:
        self._results = board.results
        self._fresh.clear()
        self.clear_cache()
        if board.keys != self.ids:
            self.beginResetModel()
            self.ids = board.keys
            self.endResetModel()
        self.updated.emit()

    def read(self, ids: Sequence[int]) -> list[Document | None]:
        """Returns the cached document for each id, and starts a job to reload those that are out of date."""
        self._wanted |= dict.fromkeys(key for key in ids if key not in self._fresh)
        self._read_wanted()
        return [self._known.get(key) for key in ids]

    def data(self, index: Index, role: int = _DISPLAY) -> str | None:
        if index.column() != EVENTS_COLUMN or (document := self.record_at(index.row())) is None:
            return super().data(index, role)
        if role == _TOOLTIP:
            return tooltip(sequence_text(document))
        return sequence_text(document) if role in (_DISPLAY, _ACCESSIBLE) else None

    def _read_wanted(self) -> None:
        if self._reads.busy or not self._wanted:
            return
        ids, self._wanted, results = list(self._wanted)[-_MAX_AT_ONCE:], {}, self._results
        self._fresh.update(ids)
        self._reads.run(
            lambda progress: [
                with_results(each, results) for each in read_documents(self._workspace, ids, progress)
            ],
            self._on_read,
            failed=self.failed.emit,
        )

    def _on_read(self, documents: list[Document]) -> None:
        if len(self._known) > _MAX_KEPT:
            self._known, self._fresh = {}, {each.key for each in documents}
        self._known |= {each.key: each for each in documents}
        self.clear_cache()
        self._read_wanted()
        self.updated.emit()


class SequenceModel(PagedModel[SequenceGroup]):
    """Holds the groups of documents that went the same way. A row's id is its sequence's number."""

    updated = Signal()

    def __init__(self, parent: QObject) -> None:
        columns: list[Column[SequenceGroup]] = [
            Column(_("Documents"), 10, lambda each: [TextRun(format_count(each.count), mono=True)]),
            Column(_("Share"), 6, self._share),
            Column(_("Events"), 20, lambda each: []),
            Column(_("Sequence"), 40, _sequence),
        ]
        super().__init__(parent, columns)
        self._groups: dict[int, SequenceGroup] = {}
        self._total, self._order = 0, (0, Qt.SortOrder.DescendingOrder)

    def show(self, board: Board) -> None:
        self._groups = {int(each.code, 16): each for each in board.sequences}
        self._total = board.totals.documents
        self.sort(*self._order)

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._order = column, order
        key, descending = _GROUP_SORTS[column], order is Qt.SortOrder.DescendingOrder
        ids = sorted(self._groups, key=lambda each: key(self._groups[each]), reverse=descending)
        self.clear_cache()
        if ids != self.ids:
            self.beginResetModel()
            self.ids = ids
            self.endResetModel()
        self.updated.emit()

    def read(self, ids: Sequence[int]) -> list[SequenceGroup | None]:
        return [self._groups.get(each) for each in ids]

    def _share(self, group: SequenceGroup) -> list[TextRun]:
        return [TextRun(f"{group.count / max(group.count, self._total):.1%}", Tone.MUTED)]


def _name(document: Document) -> list[TextRun]:
    if document.timeline.name is None:
        return [document_run(document.id)]
    label = [TextRun(visible(document.name_label), Tone.MUTED)] if document.name_label else []
    return [*label, TextRun(visible(document.name), Tone.TEXT if document.timeline.events else Tone.MUTED)]


def _took(document: Document) -> list[TextRun]:
    took, unfinished = document.elapsed(now_ms()), document.state is DocumentState.UNFINISHED
    if took is None or (len(document.timeline.events) == 1 and not unfinished):
        return []
    return [
        TextRun(
            format_duration(round(took / 1000) if took > 9999 else took / 1000),
            Tone.BAD if unfinished else Tone.TEXT,
        )
    ]


def _last_arrival(document: Document) -> list[TextRun]:
    written = local_time(document.last_at, precision="seconds")
    today = written[:10] == local_time(now_ms())[:10]
    return [TextRun(written[11:] if today else written[5:16], Tone.MUTED, mono=True)]


def _problems(document: Document) -> list[TextRun]:
    """A failed expectation gets a chip only where no serious problem already draws the eye."""
    runs, alone = as_runs(problem_spans(document)), document.problems.keys().isdisjoint(SERIOUS)
    briefs = dict.fromkeys(each.brief for each in document.unmet)
    unmet = [TextRun(brief, Tone.BAD if alone else Tone.MUTED, "close", chip=alone) for brief in briefs]
    if not alone:
        return runs + unmet
    return unmet if unmet and not document.problems else unmet + runs


def _sequence(group: SequenceGroup) -> list[TextRun]:
    timeline = group.example.timeline
    unchecked = [TextRun(_("Signatures not checked"), Tone.MUTED, "unknown", chip=True)]
    return [
        *(unchecked if timeline.events and not timeline.verified else ()),
        TextRun(sequence_text(group.example)),
    ]
