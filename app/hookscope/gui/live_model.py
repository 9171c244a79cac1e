"""The ids that match a query, kept up to date as the log changes."""

import time
from array import array
from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QObject, QTimer, Signal

from hookscope.errors import HookscopeError
from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.widgets.long_list import TOP, Column, PagedModel
from hookscope.i18n import _
from hookscope.model.ordering import Bounds, Sort
from hookscope.model.progress import Progress
from hookscope.usecases.deliveries.query import Query

_FIRST_ROWS = 200


T = TypeVar("T")


class LiveModel(PagedModel[T]):
    """A paged model that runs its query in the background, and again when the log changes."""

    ids: "array[int]"

    updated = Signal()
    """Rows, or what they show, may have changed."""
    failed = Signal(object)

    def __init__(self, parent: QObject, session: Session, columns: Sequence[Column[T]]) -> None:
        super().__init__(parent, columns)
        self.ids = array("q")
        self.query = Query()
        self.complete = False
        """Until then, `ids` holds only the rows that fill the first screen."""
        self.session, self._latest_job = session, LatestJob(session.jobs, self)
        self._older = LatestJob(session.jobs, self)
        """Fetches the rows beyond the first screen. New ones go on arriving meanwhile."""
        self._shown_query = self.query
        self._abandoned = False
        self._seen = session.overview.counters
        self._cooldown = QTimer(self, singleShot=True)
        self._cooldown.timeout.connect(self.sync)
        session.changed.connect(self.on_change)

    @property
    def shows_old_query(self) -> bool:
        """Says whether the rows on show still belong to an earlier query."""
        return self._shown_query != self.query

    @property
    def current(self) -> bool:
        """Says whether `ids` holds every match in the log."""
        return self.complete and self._unedited and not self._rows_arrived

    @property
    def newest_seen(self) -> int:
        """Returns the id of the log's newest delivery when `ids` was last brought up to date."""
        return self._seen.newest_id

    @property
    def _unedited(self) -> bool:
        text, seen, now = self.query.text, self._seen, self.session.overview.counters
        if self.query.sort is Sort.HANDLER and seen.replies != now.replies:
            return False
        return seen.edits_for(text) == now.edits_for(text)

    @property
    def _rows_arrived(self) -> bool:
        return self._seen.newest_id != self.session.overview.counters.newest_id

    def find(self, query: Query, progress: Progress, bounds: Bounds) -> "array[int]":
        """Returns the ids that match `query` within `bounds`. It runs off the window's thread."""
        raise NotImplementedError

    def only_grows(self) -> bool:
        """Says whether a new delivery can only add a row at one end, and change no other."""
        return self.query.sort is Sort.ID and not self.query.volatile

    def row_of(self, delivery_id: int) -> int | None:
        if self._shown_query.sort is not Sort.ID:
            try:
                return self.ids.index(delivery_id)
            except ValueError:
                return None
        sign = -1 if self._shown_query.descending else 1
        row = bisect_left(self.ids, sign * delivery_id, key=lambda key: sign * key)
        return row if row < len(self.ids) and self.ids[row] == delivery_id else None

    def set_query(self, query: Query) -> None:
        """Starts a new query. The first screenful shows as soon as it is known, and then the rest."""
        self.query, self.complete, self._seen = query, False, self.session.overview.counters
        end = Bounds(last=_FIRST_ROWS) if query.newest_last else Bounds(first=_FIRST_ROWS)
        at_once = query.sort is Sort.FIELD  # Its first rows take as long to find as all of them.
        bounds = (Bounds() if at_once else end)._replace(up_to=self._seen.newest_id)

        def show_first(ids: "array[int]") -> None:
            self.complete = at_once or len(ids) < _FIRST_ROWS
            self._show(ids)
            if query.sort is Sort.ID and not self.complete:
                self._search(self._older, Bounds(up_to=min(ids) - 1), add_older)
            self.sync()

        def add_older(ids: "array[int]") -> None:
            self.complete = True
            self._show(ids + self.ids if query.newest_last else self.ids + ids)
            self.sync()

        self._cooldown.stop()
        self._older.cancel()
        self._abandoned = False
        self._search(self._latest_job, bounds, show_first)

    def on_change(self) -> None:
        self.clear_cache()
        self.updated.emit()
        self.sync()

    def sync(self) -> None:
        """Brings `ids` up to date with the log, and fetches only the new rows where it can."""
        counters, seen = self.session.overview.counters, self._seen
        if self._abandoned or self.current or self._latest_job.busy or self._cooldown.isActive():
            return
        only_new = (self.complete or self._older.busy) and self._unedited and self.only_grows()
        if self._older.busy and not (only_new and self._rows_arrived):
            return
        bounds = Bounds(after=seen.newest_id if only_new else 0, up_to=counters.newest_id)
        started = time.monotonic()

        def show(ids: "array[int]") -> None:
            self._seen, self.complete = counters, self.complete or not only_new
            (self._add if only_new else self._show)(ids)
            # A slow query must leave the receiver room.
            self._cooldown.start(int((time.monotonic() - started) * 2000))

        self._search(self._latest_job, bounds, show)

    def _search(self, job: LatestJob, bounds: Bounds, then: Callable[["array[int]"], None]) -> None:
        query, label = self.query, None if self.complete or bounds.after else _("Searching")
        job.run(
            lambda progress: self.find(query, progress, bounds),
            then,
            failed=self.failed.emit,
            stopped=self._abandon,
            label=label,
        )

    def _abandon(self) -> None:
        self._abandoned = True
        if self.shows_old_query:  # Rows of the query before must not pass for this one's.
            self._show(array("q"))
        self.failed.emit(HookscopeError(_("The search was cancelled, so this list is not complete.")))

    def _show(self, ids: "array[int]") -> None:
        if ids != self.ids:
            self.beginResetModel()
            self.ids, self._shown_query = ids, self.query  # Views look rows up as the reset ends.
            self.clear_cache()
            self.endResetModel()
        self._shown_query = self.query
        self.updated.emit()

    def _add(self, ids: "array[int]") -> None:
        if ids:
            at = 0 if self.query.descending else len(self.ids)
            self.beginInsertRows(TOP, at, at + len(ids) - 1)
            self.ids[at:at] = ids
            self.clear_cache()
            self.endInsertRows()
        self.updated.emit()
