"""The deliveries behind the list."""

from array import array
from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtGui import QColor

from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.columns import built_in_columns, field_heading
from hookscope.gui.icons import appearance_of
from hookscope.gui.jobs import LatestJob
from hookscope.gui.live_model import LiveModel
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone, wash
from hookscope.gui.widgets.long_list import TOP, Column
from hookscope.gui.widgets.text_runs import TextRun
from hookscope.i18n import _
from hookscope.model.ordering import Bounds
from hookscope.model.progress import Progress
from hookscope.model.verdict import REJECTED, Flag
from hookscope.text import visible
from hookscope.usecases.deliveries.columns import field_cells
from hookscope.usecases.deliveries.query import ListRow, Query, find_deliveries, list_rows

_ROWS_OF_CELLS = 2000
_MAX_READ = 8 << 20
"""Parsing a longer request would hold the window up, even from another thread."""


class DeliveryModel(LiveModel[ListRow]):
    """The table model of the deliveries that match the filter."""

    def __init__(self, parent: QObject, session: Session) -> None:
        built_in = built_in_columns()
        super().__init__(parent, session, list(built_in.values()))
        self.fields: list[str] = []
        """The body fields and headers that have columns. These follow the built-in ones."""
        self._built_in = built_in
        self._cells: dict[int, dict[str, str]] = {}
        self._edits = session.overview.counters.edits
        self._lacking: set[int] = set()
        self._cell_job = LatestJob(session.jobs, self)

    @property
    def keys(self) -> list[str]:
        """Returns the key of each column, in the model's order."""
        return [*self._built_in, *self.fields]

    def set_fields(self, fields: list[str]) -> None:
        if fields == self.fields:
            return
        first = len(self._built_in)
        if self.fields:
            self.beginRemoveColumns(TOP, first, len(self.columns) - 1)
            self.fields, self.columns = [], self.columns[:first]
            self.endRemoveColumns()
        self._cell_job.cancel()
        self._cells.clear()
        if fields:
            added = (
                Column(field_heading(each, fields), 11, partial(self._field_runs, each)) for each in fields
            )
            self.beginInsertColumns(TOP, first, first + len(fields) - 1)
            self.fields, self.columns = fields, [*self.columns, *added]
            self.endInsertColumns()

    def on_change(self) -> None:
        if (edits := self.session.overview.counters.edits) != self._edits:  # A pasted body may be restored.
            self._edits = edits
            self._cells.clear()
        super().on_change()

    def _field_runs(self, field: str, row: ListRow) -> list[TextRun]:
        """A body may be megabytes long, so its fields are read in a job, and the cell is empty till then."""
        if row.delivery.size > _MAX_READ:
            return [TextRun(_("too long"), Tone.MUTED)]
        if (cells := self._cells.get(row.delivery.id)) is None:
            if not self._lacking:
                self.session.jobs.post(self._read_cells, self)
            self._lacking.add(row.delivery.id)
            return []
        return [TextRun(visible(cells.get(field, "")), mono=True)]

    def _read_cells(self) -> None:
        ids, fields, self._lacking = list(self._lacking), self.fields, set()
        if self._cell_job.busy:
            return  # Its end repaints the list, which asks again for what is then in sight.

        def show(cells: dict[int, dict[str, str]]) -> None:
            if len(self._cells) > _ROWS_OF_CELLS:
                self._cells.clear()
            self._cells.update({each: cells.get(each, {}) for each in ids})
            self.updated.emit()

        self._cell_job.run(
            partial(field_cells, self.session.workspace, ids, fields), show, failed=lambda _error: show({})
        )

    def find(self, query: Query, progress: Progress, bounds: Bounds) -> "array[int]":
        return find_deliveries(self.session.workspace, query, progress, **bounds._asdict())

    def read(self, ids: Sequence[int]) -> list[ListRow | None]:
        found = {}
        with suppress(HookscopeError):  # The session's banner says why the log cannot be read.
            found = {row.delivery.id: row for row in list_rows(self.session.workspace, ids)}
        return [found.get(delivery_id) for delivery_id in ids]

    def tint(self, record: ListRow) -> QColor | None:
        delivery = record.delivery
        state = (
            delivery.verdict
            if delivery.verdict in REJECTED
            else next(iter(delivery.flags & ~Flag.TEST), None)
        )
        if state is None:
            return None
        tint = QColor(wash(appearance_of(state)[1]))
        tint.setAlpha(120)
        return tint
