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
    keys: "array[int]"

    updated = Signal()
    """Rows, or what they show, may have changed."""
    failed = Signal(object)

    def __init__(self, parent: QObject, session: Session, columns: Sequence[Column[T]]) -> None:
        super().__init__(parent, columns)
        self.watched = True
        """While it is false, changes to the log are left for later."""
        self.keys = array("q")
        self.query = Query()
        self.complete = False
        """Until then, `keys` holds only the rows that fill the first screen."""
        self.session, self._lane = session, LatestJob(session.jobs, self)
        self._older = LatestJob(session.jobs, self)
        """Fetches the rows beyond the first screen. New ones go on arriving meanwhile."""
        self._shown_query = self.query
        self._abandoned = False
        self._seen = session.overview.counters
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self.keep_up)
        session.changed.connect(self.on_change)

    @property
    def asked_anew(self) -> bool:
        """The rows on show are still those of an earlier query."""
        return self._shown_query != self.query

    @property
    def current(self) -> bool:
        """Every match that the log holds is in `keys`."""
        return self.complete and self._unedited and not self._rows_arrived

    @property
    def _unedited(self) -> bool:
        text = self.query.text
        return self._seen.edits_for(text) == self.session.overview.counters.edits_for(text)

    @property
    def _rows_arrived(self) -> bool:
        return self._seen.newest_id != self.session.overview.counters.newest_id

    def find(self, query: Query, progress: Progress, bounds: Bounds) -> "array[int]":
        """Runs off the window's thread."""
        raise NotImplementedError

    def only_grows(self) -> bool:
        """Whether a new delivery can do no more than add itself at one end."""
        return self.query.sort is Sort.ID

    def row_of(self, delivery_id: int) -> int | None:
        if self._shown_query.sort is not Sort.ID:
            try:
                return self.keys.index(delivery_id)
            except ValueError:
                return None
        sign = -1 if self._shown_query.descending else 1
        row = bisect_left(self.keys, sign * delivery_id, key=lambda key: sign * key)
        return row if row < len(self.keys) and self.keys[row] == delivery_id else None

    def ask(self, query: Query) -> None:
        """Shows the first screenful as soon as it is known, and then the rest."""
        self.query, self.complete, self._seen = query, False, self.session.overview.counters
        end = Bounds(last=_FIRST_ROWS) if query.newest_last else Bounds(first=_FIRST_ROWS)
        bounds = end._replace(up_to=self._seen.newest_id)

        def show_first(ids: "array[int]") -> None:
            self.complete = len(ids) < _FIRST_ROWS
            self._show(ids)
            if query.sort is Sort.ID and not self.complete:
                self._search(self._older, Bounds(up_to=min(ids) - 1), add_older)
            self.keep_up()

        def add_older(ids: "array[int]") -> None:
            self.complete = True
            self._show(ids + self.keys if query.newest_last else self.keys + ids)
            self.keep_up()

        self._rest.stop()
        self._older.cancel()
        self._abandoned = False
        self._search(self._lane, bounds, show_first)

    def on_change(self) -> None:
        self.forget_rows()
        self.updated.emit()
        self.keep_up()

    def keep_up(self) -> None:
        counters, seen = self.session.overview.counters, self._seen
        if self._abandoned or not self.watched or self.current or self._lane.busy or self._rest.isActive():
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
            self._rest.start(int((time.monotonic() - started) * 2000))

        self._search(self._lane, bounds, show)

    def _search(self, lane: LatestJob, bounds: Bounds, then: Callable[["array[int]"], None]) -> None:
        query, label = self.query, None if self.complete or bounds.after else _("Searching")
        lane.run(
            lambda progress: self.find(query, progress, bounds),
            then,
            failed=self.failed.emit,
            stopped=self._abandon,
            label=label,
        )

    def _abandon(self) -> None:
        self._abandoned = True
        if self.asked_anew:  # Rows of the query before must not pass for this one's.
            self._show(array("q"))
        self.failed.emit(HookscopeError(_("The search was cancelled, so this list is not complete.")))

    def _show(self, ids: "array[int]") -> None:
        if ids != self.keys:
            self.beginResetModel()
            self.keys, self._shown_query = ids, self.query  # Views look rows up as the reset ends.
            self.forget_rows()
            self.endResetModel()
        self._shown_query = self.query
        self.updated.emit()

    def _add(self, ids: "array[int]") -> None:
        if ids:
            at = 0 if self.query.descending else len(self.keys)
            self.beginInsertRows(TOP, at, at + len(ids) - 1)
            self.keys[at:at] = ids
            self.forget_rows()
            self.endInsertRows()
        self.updated.emit()
