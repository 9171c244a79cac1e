"""The marker that says how many rows have come since the list stopped following."""

from array import array
from bisect import bisect_left

from msgspec.structs import replace
from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtWidgets import QPushButton

from hookscope.gui.deliveries.model import DeliveryModel
from hookscope.gui.jobs import LatestJob
from hookscope.gui.live_list import LiveList
from hookscope.gui.widgets.layout import styled
from hookscope.i18n import ngettext
from hookscope.model.ordering import Bounds, Sort
from hookscope.text import format_count

_MARGIN = 10


class NewRowsMarker(QPushButton):
    """Floats over the end of the list at which rows arrive. A click goes back to following."""

    def __init__(self, view: LiveList, model: DeliveryModel) -> None:
        super().__init__(view)
        styled(self, role="primary")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)  # Escape and Follow do the same from the keyboard.
        self.hide()
        self._view, self._model = view, model
        self._newest_seen = 0
        self._counting = LatestJob(model.session.jobs, self)
        self._counted: tuple[array[int], int] | None = None
        self.clicked.connect(lambda: view.follow(True))
        view.follows.connect(self._on_follow)
        view.chosen.connect(self._on_choice)
        view.viewport().installEventFilter(self)
        model.updated.connect(self._count)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() is QEvent.Type.Resize:
            self._place()
        return False

    def _on_follow(self) -> None:
        self._newest_seen = self._model.newest_seen
        self._count()

    def _on_choice(self) -> None:
        if (chosen := self._view.current_id() or 0) > self._newest_seen:
            self._newest_seen = chosen
            self._count()

    def _count(self) -> None:
        model, seen, query = self._model, self._newest_seen, self._model.query
        if self._view.following or model.shows_old_query or model.newest_seen <= seen:
            self._counting.cancel()
            self._counted = None
            self._say(0)
        elif query.sort is Sort.ID and query.descending:
            self._say(bisect_left(model.ids, True, key=lambda each: each <= seen))
        elif query.sort is Sort.ID:
            self._say(len(model.ids) - bisect_left(model.ids, seen + 1))
        elif self._counted is None or self._counted[0] is not model.ids or self._counted[1] != seen:
            self._counted = model.ids, seen
            by_id, bounds = replace(query, sort=Sort.ID), Bounds(after=seen, up_to=model.newest_seen)
            self._counting.run(
                lambda progress: len(model.find(by_id, progress, bounds)), self._say, failed=model.failed.emit
            )

    def _say(self, count: int) -> None:
        if count:
            query = self._model.query
            arrow = "" if not query.by_arrival else "↓  " if query.newest_last else "↑  "
            words = ngettext("{count} new delivery", "{count} new deliveries", count)
            self.setText(arrow + words.format(count=format_count(count)))
            self.adjustSize()
            self._place()
        self.setVisible(count > 0)

    def _place(self) -> None:
        area, query = self._view.viewport().geometry(), self._model.query
        at_top = query.by_arrival and query.descending
        top = area.top() + _MARGIN if at_top else area.bottom() - self.height() - _MARGIN
        self.move(area.center().x() - self.width() // 2, top)
