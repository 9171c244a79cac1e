"""The list's header: sorting, and columns that are added, moved, hidden and remembered in the log."""

from collections.abc import Sequence
from contextlib import suppress
from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import QByteArray, QObject, Qt, QTimer
from PySide6.QtGui import QStandardItemModel
from PySide6.QtWidgets import QHeaderView, QMenu

from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.columns import SORTS
from hookscope.gui.deliveries.model import DeliveryModel
from hookscope.gui.live_list import LiveList
from hookscope.gui.session import Session
from hookscope.gui.widgets.controls import action
from hookscope.i18n import _
from hookscope.model.list_settings import BUILT_IN_COLUMNS, ColumnSetting
from hookscope.model.ordering import Sort
from hookscope.text import shortened, visible
from hookscope.usecases.deliveries.columns import checked_columns, column_key, list_columns, save_columns

_SAVE_AFTER_MS = 300
_GIVING_WAY = ("reply", "source", "document", "time")
"""The columns that make room for the verdict, in this order."""
_ORDERS = (Qt.SortOrder.AscendingOrder, Qt.SortOrder.DescendingOrder)


class ListHeader(QObject):
    """Keeps the header of the list of deliveries in step with the columns that the log holds."""

    def __init__(self, session: Session, view: LiveList, model: DeliveryModel) -> None:
        super().__init__(view)
        self.columns: list[ColumnSetting] = []
        self._session, self._view, self._model, self._header = session, view, model, view.horizontalHeader()
        self._stored = list_columns(session.workspace)
        self._arranging = self._saving = self._makes_room = False
        self._save_timer = QTimer(self, singleShot=True, interval=_SAVE_AFTER_MS)
        self._save_timer.timeout.connect(self._save)
        self._header.setSectionsMovable(True)
        self._header.setSortIndicatorShown(True)
        self._restore_sort()
        self._arrange(self._stored)
        self._header.sectionMoved.connect(self._on_move)
        self._header.sectionResized.connect(self._on_resize)
        self._header.sortIndicatorChanged.connect(self._on_sort)
        view.resized.connect(self._show_wanted)
        session.settings_changed.connect(self._reload)
        session.changed.connect(self._show_wanted)
        self._adopt_window_state()

    def make_room_for_verdict(self, wanted: bool) -> None:
        """Leaves out lesser columns for as long as they would push the verdict out of sight."""
        self._makes_room = wanted
        self._show_wanted()

    def has_column(self, key: str) -> bool:
        return any(column.key == key and not column.hidden for column in self.columns)

    def add_column(self, field: str) -> None:
        """Shows a field beside the document, where it needs no scrolling. Raises if it is no field."""
        key = column_key(field)
        keys = [column.key for column in self.columns]
        if key in keys:
            self._set_hidden(key, False)
            return
        place = keys.index("document") + 1
        while keys[place:] and keys[place] not in BUILT_IN_COLUMNS:
            place += 1
        self._change(checked_columns([*self.columns[:place], ColumnSetting(key), *self.columns[place:]]))

    def remove_column(self, key: str) -> None:
        self._change([column for column in self.columns if column.key != key])

    def fill_menu(self, menu: QMenu) -> None:
        """Adds an entry that shows or hides each column, and those that remove or reset them."""
        offered = [column for column in self.columns if self._has_a_use(column.key)]
        only_one = sum(not column.hidden for column in offered) == 1
        for column in offered:
            toggle = action(
                menu, self._title(column.key), partial(self._set_hidden, column.key, not column.hidden)
            )
            toggle.setCheckable(True)
            toggle.setChecked(not column.hidden)
            toggle.setEnabled(column.hidden or not only_one)
            menu.addAction(toggle)
        menu.addSeparator()
        if self._model.fields:
            removals = menu.addMenu(_("Remove a column"))
            for field in self._model.fields:
                removals.addAction(action(removals, self._title(field), partial(self.remove_column, field)))
        usual = [ColumnSetting(key) for key in BUILT_IN_COLUMNS]
        menu.addAction(action(menu, _("Reset the columns"), partial(self._change, usual)))

    def save_now(self) -> None:
        """Stores a change that is still waiting, as the window closes."""
        if self._save_timer.isActive() or self._saving:
            self._save_timer.stop()
            with suppress(HookscopeError):  # A log that cannot be written must not keep the window open.
                save_columns(self._session.workspace, self.columns)

    def _title(self, key: str) -> str:
        heading = self._model.columns[self._model.keys.index(key)].heading if key in BUILT_IN_COLUMNS else key
        return shortened(visible(heading), 60).replace("&", "&&")

    def _has_a_use(self, key: str) -> bool:
        return key != "handler" or bool(self._session.overview.counters.replies)

    def _set_hidden(self, key: str, hidden: bool) -> None:
        self._change([replace(each, hidden=hidden) if each.key == key else each for each in self.columns])

    def _change(self, columns: Sequence[ColumnSetting]) -> None:
        self._arrange(columns)
        self._save_timer.start()

    def _arrange(self, columns: Sequence[ColumnSetting]) -> None:
        self.columns, self._arranging = list(columns), True
        self._model.set_fields(sorted(each.key for each in columns if each.key not in BUILT_IN_COLUMNS))
        self._header.setStretchLastSection(False)  # Or the last column's width would pass to another.
        for place, column in enumerate(columns):
            section = self._model.keys.index(column.key)
            self._header.moveSection(self._header.visualIndex(section), place)
            self._header.resizeSection(section, column.width or self._view.usual_width(section))
        self._show_wanted()
        self._header.setStretchLastSection(True)
        query = self._model.query
        if query.sort is Sort.FIELD and query.sort_field not in self._model.fields:
            self._model.set_query(replace(query, sort=Sort.ID, sort_field="", descending=False))
        self._show_sort()
        self._arranging = False

    def _show_wanted(self) -> None:
        shown = {each.key for each in self.columns if not each.hidden and self._has_a_use(each.key)} or {"id"}
        if self._makes_room and "verdict" in shown:
            shown -= self._in_the_way(shown)
        arranging, self._arranging = self._arranging, True
        for section, key in enumerate(self._model.keys):
            self._header.setSectionHidden(section, key not in shown)
        self._arranging = arranging

    def _in_the_way(self, shown: set[str]) -> set[str]:
        widths, left_out = {}, set[str]()
        for each in (each for each in self.columns if each.key in shown):
            widths[each.key] = each.width or self._view.usual_width(self._model.keys.index(each.key))
            if each.key == "verdict":
                break
        excess = sum(widths.values()) - self._view.viewport().width()
        for key in _GIVING_WAY:
            if excess > 0 and key in widths and SORTS[key] is not self._model.query.sort:
                left_out.add(key)
                excess -= widths[key]
        return left_out

    def _show_sort(self) -> None:
        query = self._model.query
        key = query.sort_field or next(key for key, sort in SORTS.items() if sort is query.sort)
        self._header.setSortIndicator(self._model.keys.index(key), _ORDERS[query.descending])

    def _on_sort(self, section: int, order: Qt.SortOrder) -> None:
        if self._arranging:
            return
        key, descending = self._model.keys[section], order == Qt.SortOrder.DescendingOrder
        sort, field = (SORTS[key], "") if key in SORTS else (Sort.FIELD, key)
        query = replace(self._model.query, sort=sort, sort_field=field, descending=descending)
        if query != self._model.query:
            self._model.set_query(query)
            self._session.layout.setValue("sort", "-" * descending + key)

    def _restore_sort(self) -> None:
        """Restores a sort by a built-in column. One by a field would read every body at each start."""
        saved = str(self._session.layout.value("sort"))
        if sort := SORTS.get(saved.removeprefix("-")):
            self._model.query = replace(self._model.query, sort=sort, descending=saved.startswith("-"))

    def _on_move(self) -> None:
        if not self._arranging:
            keys = self._model.keys
            self.columns.sort(key=lambda column: self._header.visualIndex(keys.index(column.key)))
            self._save_timer.start()

    def _on_resize(self, section: int, _old: int, width: int) -> None:
        shown = (each for each in range(self._header.count()) if not self._header.isSectionHidden(each))
        if self._arranging or not width or section == max(shown, key=self._header.visualIndex):
            return  # The last column only stretches with the window.
        key = self._model.keys[section]
        self.columns = [replace(each, width=width) if each.key == key else each for each in self.columns]
        self._save_timer.start()

    def _save(self) -> None:
        if self._saving:
            self._save_timer.start()
            return
        workspace, columns, self._saving = self._session.workspace, self.columns[:], True

        def finish() -> None:
            self._stored, self._saving = columns, False

        self._session.jobs.run(lambda _progress: save_columns(workspace, columns), always=finish, owner=self)

    def _reload(self) -> None:
        """Takes up columns that another process stored."""
        known = self._stored

        def show(stored: list[ColumnSetting]) -> None:
            if (
                self._stored is known
                and stored != known
                and not (self._saving or self._save_timer.isActive())
            ):
                self._stored = stored
                self._arrange(stored)

        workspace = self._session.workspace
        self._session.jobs.run(
            lambda _progress: list_columns(workspace), show, failed=lambda _error: None, owner=self
        )

    def _adopt_window_state(self) -> None:
        """Moves the widths that the window's own file holds into the log."""
        state = self._session.layout.value("columns")
        if isinstance(state, QByteArray):
            self._session.layout.remove("columns")
            old = QHeaderView(Qt.Orientation.Horizontal)
            old.setModel(QStandardItemModel(0, len(BUILT_IN_COLUMNS), old))
            old.restoreState(state)
            widths = {key: old.sectionSize(section) for section, key in enumerate(BUILT_IN_COLUMNS[:-1])}
            self._change(
                [replace(each, width=each.width or widths.get(each.key) or None) for each in self.columns]
            )
