"""The Deliveries pane: the list, and the chosen delivery under it or beside it."""

from array import array
from collections.abc import Callable

from msgspec.structs import replace
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QStackedWidget, QWidget

from hookscope.gui.deliveries.header import ListHeader
from hookscope.gui.deliveries.model import DeliveryModel
from hookscope.gui.deliveries.new_rows import NewRowsMarker
from hookscope.gui.detail.pane import DetailPane
from hookscope.gui.live_list import LiveList
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, button, label, on_context_menu, toggle, tool
from hookscope.gui.widgets.layout import column, panel, row, split
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.i18n import _, ngettext
from hookscope.text import format_count

_NO_LIMIT = (1 << 24) - 1  # Qt's QWIDGETSIZE_MAX, which PySide lacks.


class DeliveriesPane(QWidget):
    """Shows the list of deliveries with the selected one's details."""

    clear_filter_requested = Signal()
    """Asks for the filter and the sidebar's choice to be cleared."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._wanted: int | None = None
        self._row_limit: int | None = None
        self._needs: dict[QAction, Callable[[int], bool]] = {}
        self.model = DeliveryModel(self, session)
        self.list, self.detail = LiveList(_("Deliveries"), self.model), DetailPane(session)
        self.header, self.new_rows = (
            ListHeader(session, self.list, self.model),
            NewRowsMarker(self.list, self.model),
        )
        self.hint = Notice("banner")
        """Suggests a better filter."""
        self.menu = QMenu(_("&Delivery"), self)
        """Serves the menu bar and the list's context menu alike."""
        self.problem, self.count = Notice("banner"), label(tone=Tone.MUTED)
        self.fold = action(self, _("Fold repeats"), self._refold, "Ctrl+G", "fold")
        self.follow = action(
            self, _("Follow"), lambda: self.list.follow(self.follow.isChecked()), "Ctrl+L", "follow"
        )
        toggle(self.fold, session.layout.value("fold") == "true")
        toggle(self.follow, True)
        self.beside = action(self, _("Detail beside the list"), self._place_detail, icon="beside")
        toggle(self.beside, False)
        self.tools = panel(
            row(
                self.count,
                tool(self.fold),
                tool(self.follow),
                tool(self.beside, with_text=False),
                margins=(0, 1, 8, 1),
                spacing=4,
            )
        )
        self.count.setContentsMargins(0, 0, 8, 0)

        self._clear = button(_("Show all deliveries"), self.clear_filter_requested.emit)
        self._empty_state, self._lists = EmptyState("inbox", "", "", self._clear), QStackedWidget()
        self._lists.addWidget(self.list)
        self._lists.addWidget(self._empty_state)
        self.splitter = split(self._lists, self.detail, (1000, 1100), vertical=True)
        self.pages = QStackedWidget()
        """The first-run screen puts itself in here."""
        self.pages.addWidget(self.splitter)
        self.setLayout(column(self.problem, self.hint, (self.pages, 1), spacing=0))

        on_context_menu(self.list, lambda menu: menu.addActions(self.menu.actions()))
        self.setFocusProxy(self.list)
        self.beside.toggled.connect(self.header.make_room_for_verdict)
        self.list.chosen.connect(self._on_choice)
        self.list.follows.connect(self.follow.setChecked)
        self.list.linked.connect(self.reveal)
        self.detail.linked.connect(self.reveal)
        self.model.updated.connect(self._on_update)
        self.model.failed.connect(self.problem.fail)
        session.receiver_changed.connect(self._on_update)
        self.model.set_query(replace(self.model.query, folded=self.fold.isChecked()))

    def add_action(
        self,
        text: str,
        slot: Callable[["array[int]"], object],
        shortcut: str | QKeySequence.StandardKey | None = None,
        icon: str | None = None,
        needs: Callable[[int], bool] = bool,
        *,
        in_list_only: bool = False,
    ) -> QAction:
        """Adds a menu action that is called with the selected ids.

        `needs` says whether it can work on a given number of selected rows. `in_list_only` leaves its
        shortcut to the detail pane while that has the focus.
        """
        added = action(self, text, lambda: slot(self.list.selected_ids()), shortcut, icon)
        added.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
        added.setEnabled(needs(self.list.selected_count()))
        self._needs[added] = needs
        self.menu.addAction(added)
        (self.list if in_list_only else self).addAction(added)
        return added

    def filter_by(self, text: str) -> None:
        if text != self.model.query.text or self.problem.isVisible():
            self.problem.hide()
            self.model.set_query(replace(self.model.query, text=text))

    def reveal(self, delivery_id: int) -> None:
        """Select a delivery, as soon as the list has it. Filters that hide it are cleared."""
        self._wanted = delivery_id
        self._session.refresh()
        self._on_update()

    def limit_list(self, rows: int | None) -> None:
        """Gives the detail whatever height so many rows do not need. None lifts the limit."""
        self._row_limit, height = rows, _NO_LIMIT
        if rows is not None and self.splitter.orientation() is Qt.Orientation.Vertical:
            row_height = self.list.verticalHeader().defaultSectionSize()
            height = self.list.horizontalHeader().sizeHint().height() + (rows + 1) * row_height
        self._lists.setMaximumHeight(min(height, _NO_LIMIT))

    def _refold(self) -> None:
        self._session.layout.setValue("fold", str(self.fold.isChecked()).lower())
        self.model.set_query(replace(self.model.query, folded=self.fold.isChecked()))

    def _place_detail(self) -> None:
        beside = self.beside.isChecked()
        self.splitter.setOrientation(Qt.Orientation.Horizontal if beside else Qt.Orientation.Vertical)
        self.limit_list(self._row_limit)
        self.splitter.setSizes([1000, 1100])

    def _on_choice(self) -> None:
        count = self.list.selected_count()
        for each, needs in self._needs.items():
            each.setEnabled(needs(count))
        self.detail.show_delivery(self.list.current_id())

    def _on_update(self) -> None:
        if self._wanted is not None:
            self._seek(self._wanted)
        shown, filtered = len(self.model.ids), bool(self.model.query.text)
        words = ngettext("{count} delivery", "{count} deliveries", shown)
        self.count.setText(words.format(count=format_count(shown) + "+" * (not self.model.complete)))
        if shown or not self.model.complete:
            self._lists.setCurrentWidget(self.list)
            return
        if filtered:
            self._empty_state.say(
                _("Nothing here yet"), _("No delivery matches. New ones that do will appear here.")
            )
        else:
            advice = _("Point a webhook at {url}/NAME, where NAME is a source, or use the Send pane.")
            self._empty_state.say(
                _("Waiting for deliveries"), advice.format(url=self._session.url or "http://…")
            )
        self._clear.setVisible(filtered)
        self._lists.setCurrentWidget(self._empty_state)

    def _seek(self, delivery_id: int) -> None:
        if self.list.select(delivery_id):
            self._wanted = None
            self.list.setFocus()
        elif self.model.current:
            if self.model.query.text:
                self.clear_filter_requested.emit()
            elif self.fold.isChecked():
                self.fold.trigger()
            else:
                self._wanted = None
                self._session.show_status(_("There is no delivery #{id} in the log.").format(id=delivery_id))
