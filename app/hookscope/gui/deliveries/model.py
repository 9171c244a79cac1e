"""The deliveries behind the list."""

from array import array
from collections.abc import Sequence
from contextlib import suppress

from PySide6.QtCore import QObject
from PySide6.QtGui import QColor

from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.columns import columns
from hookscope.gui.icons import appearance_of
from hookscope.gui.live_model import LiveModel
from hookscope.gui.session import Session
from hookscope.gui.theme import wash
from hookscope.model.ordering import Bounds
from hookscope.model.progress import Progress
from hookscope.model.verdict import REJECTED, Flag
from hookscope.usecases.deliveries.query import ListRow, Query, find_deliveries, list_rows


class DeliveryModel(LiveModel[ListRow]):
    """The table model of the deliveries that match the filter."""

    def __init__(self, parent: QObject, session: Session) -> None:
        super().__init__(parent, session, [column for column, _sort in columns()])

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
