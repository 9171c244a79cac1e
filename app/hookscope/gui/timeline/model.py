"""The documents behind the list. A row takes a whole timeline to work out, so rows are read by a job."""

from array import array
from collections.abc import Sequence

from PySide6.QtCore import QObject, QTimer

from hookscope.gui.deliveries.columns import document_run, source_run, time_run
from hookscope.gui.jobs import LatestJob
from hookscope.gui.live_model import LiveModel
from hookscope.gui.session import Session
from hookscope.gui.timeline.styles import finding_runs, outcome_run
from hookscope.gui.widgets.long_list import Column
from hookscope.gui.widgets.text_runs import TextRun
from hookscope.i18n import _
from hookscope.model.ordering import Bounds
from hookscope.model.progress import Progress
from hookscope.usecases.deliveries.query import Query
from hookscope.usecases.timeline.documents import Document, find_documents, read_documents

_MAX_KEPT = 1024
_MAX_AT_ONCE = 96
_CLOCK_MS = 5000


class DocumentModel(LiveModel[Document]):
    def __init__(self, parent: QObject, session: Session) -> None:
        columns: list[Column[Document]] = [
            Column(_("Document"), 20, lambda each: [document_run(each.id)]),
            Column(_("Source"), 15, lambda each: [source_run(each.source)]),
            Column(_("State"), 20, lambda each: [outcome_run(each)]),
            Column(_("Events"), 6, lambda each: [TextRun(str(len(each.timeline.events)))]),
            Column(_("Last arrival"), 13, _last_arrival),
            Column(_("Problems"), 20, finding_runs),
        ]
        super().__init__(parent, session, columns)
        self._known: dict[int, Document] = {}
        self._fresh: set[int] = set()
        self._wanted: dict[int, None] = {}
        self._reads = LatestJob(session.jobs, self)
        # An awaited event becomes a missing one with no delivery at all.
        clock = QTimer(self, interval=_CLOCK_MS)
        clock.timeout.connect(self.on_change)
        clock.start()

    def find(self, query: Query, progress: Progress, bounds: Bounds) -> "array[int]":
        return find_documents(self.session.workspace, query.text, progress, bounds)

    def only_grows(self) -> bool:
        return not self.query.text

    def read(self, ids: Sequence[int]) -> list[Document | None]:
        """Returns the cached document for each id, and starts a job to reload those that are out of date."""
        self._wanted |= dict.fromkeys(key for key in ids if key not in self._fresh)
        self._read_wanted()
        return [self._known.get(key) for key in ids]

    def on_change(self) -> None:
        self._fresh.clear()
        super().on_change()

    def _read_wanted(self) -> None:
        if self._reads.busy or not self._wanted or not self.watched:
            return
        ids, self._wanted = list(self._wanted)[-_MAX_AT_ONCE:], {}
        self._fresh.update(ids)
        self._reads.run(
            lambda progress: list(read_documents(self.session.workspace, ids, progress)),
            self._on_read,
            failed=self.failed.emit,
        )

    def _on_read(self, documents: list[Document]) -> None:
        if len(self._known) > _MAX_KEPT:
            self._known, self._fresh = {}, {each.key for each in documents}
        self._known |= {each.key: each for each in documents}
        self.clear_cache()
        self.updated.emit()


def _last_arrival(document: Document) -> list[TextRun]:
    times = [each.attempts[-1].delivery.received_at for each in document.timeline.events]
    return [time_run(max(times))] if times else []
