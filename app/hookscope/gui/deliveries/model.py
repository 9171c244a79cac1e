"""The ids of the deliveries that match a query, kept up to date as the log changes."""

import time
from array import array
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QObject, QTimer, Signal
from PySide6.QtGui import QColor

from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.columns import columns
from hookscope.gui.icons import look_of
from hookscope.gui.jobs import Lane
from hookscope.gui.session import Session
from hookscope.gui.theme import wash
from hookscope.gui.widgets.long_list import TOP, PagedModel
from hookscope.language import _
from hookscope.model.verdict import REJECTED, Flag
from hookscope.store.search import Sort
from hookscope.usecases import browsing
from hookscope.usecases.browsing import Query, Row

_FIRST_ROWS = 200


class DeliveryModel(PagedModel[Row]):
    keys: "array[int]"

    updated = Signal()
    """Rows, or what they show, may have changed."""
    failed = Signal(object)

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent, [column for column, _sort in columns()])
        self.keys = array("q")
        self.query = Query()
        self.complete = False
        """Until then, `keys` holds only the rows that fill the first screen."""
        self._session, self._lane = session, Lane(session.jobs, self)
        self._shown_query = self.query
        self._seen = session.overview.pulse
        self._rest = QTimer(self, singleShot=True)
        self._rest.timeout.connect(self._keep_up)
        session.changed.connect(self._on_change)

    @property
    def asked_anew(self) -> bool:
        """The rows on show are still those of an earlier query."""
        return self._shown_query != self.query

    @property
    def current(self) -> bool:
        """Every match that the log holds is in `keys`."""
        pulse = self._session.overview.pulse
        return self.complete and (self._seen.newest_id, self._seen.edits) == (pulse.newest_id, pulse.edits)

    def read(self, keys: Sequence[int]) -> list[Row | None]:
        found = {}
        with suppress(HookscopeError):  # The session's banner says why the log cannot be read.
            found = {row.delivery.id: row for row in browsing.rows(self._session.workspace, keys)}
        return [found.get(key) for key in keys]

    def tint(self, thing: Row) -> QColor | None:
        delivery = thing.delivery
        state = (
            delivery.verdict
            if delivery.verdict in REJECTED
            else next(iter(delivery.flags & ~Flag.TEST), None)
        )
        if state is None:
            return None
        tint = QColor(wash(look_of(state)[1]))
        tint.setAlpha(120)
        return tint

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
        self.query, self.complete, self._seen = query, False, self._session.overview.pulse
        workspace, newest = self._session.workspace, self._seen.newest_id
        end = {"last" if query.newest_last else "first": _FIRST_ROWS}

        def show_first(ids: "array[int]") -> None:
            self.complete = len(ids) < _FIRST_ROWS
            self._show(ids)
            self._keep_up()

        self._rest.stop()
        self._lane.run(
            lambda progress: browsing.find(workspace, query, progress, up_to=newest, **end),
            show_first,
            failed=self.failed.emit,
            label=_("Searching"),
        )

    def _on_change(self) -> None:
        self.forget_rows()
        self.updated.emit()
        self._keep_up()

    def _keep_up(self) -> None:
        pulse, seen = self._session.overview.pulse, self._seen
        if self.current or self._lane.busy or self._rest.isActive():
            return
        only_new = self.complete and pulse.edits == seen.edits and self.query.sort is Sort.ID
        workspace, query, started = self._session.workspace, self.query, time.monotonic()

        def show(ids: "array[int]") -> None:
            self._seen, self.complete = pulse, True
            self._add(ids) if only_new else self._show(ids)
            self._rest.start(
                int((time.monotonic() - started) * 2000)
            )  # A slow query must leave the receiver room.

        self._lane.run(
            lambda progress: browsing.find(
                workspace, query, progress, after=seen.newest_id if only_new else 0, up_to=pulse.newest_id
            ),
            show,
            failed=self.failed.emit,
            label=None if self.complete else _("Searching"),
        )

    def _show(self, ids: "array[int]") -> None:
        if ids != self.keys:
            self.beginResetModel()
            self.keys, self._shown_query = ids, self.query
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
