"""Saved filters: their entries in the sidebar, and the dialog that names one."""

from collections.abc import Callable, Iterator
from functools import partial

from PySide6.QtWidgets import QLineEdit

from hookscope.gui.jobs import LatestJob
from hookscope.gui.sidebar import Entry, SidebarSection
from hookscope.gui.widgets.controls import action, field
from hookscope.gui.widgets.dialogs import Dialog, ask
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.list_settings import SavedFilter
from hookscope.text import visible
from hookscope.usecases.deliveries.saved_filters import remove_filter, save_filter, saved_filters


class SavedFilters:
    """Lists the saved filters in the sidebar, and offers to save the one that is typed."""

    def __init__(self, window: MainWindow) -> None:
        self._window, self._session = window, window.session
        self._filters = saved_filters(self._session.workspace)
        self._reading = LatestJob(self._session.jobs, window)
        self.save_action = action(
            window, _("Save this filter…"), self._save_typed, "Ctrl+Shift+F", "bookmark"
        )
        in_box = action(window, _("Save this filter…"), self._save_typed, icon="bookmark")
        window.filter_box.addAction(in_box, QLineEdit.ActionPosition.TrailingPosition)
        in_box.setVisible(False)
        window.filter_box.textChanged.connect(lambda text: in_box.setVisible(bool(text.strip())))
        window.sidebar.add_entries(SidebarSection.SAVED_FILTERS, lambda _overview: self._entries())
        self._session.settings_changed.connect(lambda: self._reload())

    def _entries(self) -> Iterator[Entry]:
        for saved in self._filters:
            actions = [(_("Edit…"), partial(self._edit, saved)), (_("Remove…"), partial(self._remove, saved))]
            yield Entry(visible(saved.name), saved.filter, "bookmark", actions=actions)

    def _reload(self) -> None:
        workspace = self._session.workspace
        self._reading.run(lambda _progress: saved_filters(workspace), self._show, failed=lambda _error: None)

    def _show(self, filters: list[SavedFilter]) -> None:
        if filters != self._filters:
            self._filters = filters
            self._window.sidebar.refill()

    def _save_typed(self) -> None:
        window = self._window
        self._edit(SavedFilter("", f"{window.sidebar.entry.filter} {window.filter_box.text()}".strip()))

    def _edit(self, saved: SavedFilter) -> None:
        _FilterDialog(self._window, saved, self._choose).open()

    def _choose(self, saved: SavedFilter, filters: list[SavedFilter]) -> None:
        self._show(filters)
        self._window.filter_box.clear()
        sidebar = self._window.sidebar
        shown = (visible(saved.name), saved.filter)
        sidebar.setCurrentRow([entry[:2] for entry in sidebar.entries].index(shown))

    def _remove(self, saved: SavedFilter) -> None:
        session = self._session
        ask(
            self._window,
            _("Remove the filter {name}?").format(name=saved.name),
            _("No delivery is deleted. The filter is: {text}").format(text=saved.filter),
            _("Remove"),
            lambda: session.jobs.run(lambda _progress: remove_filter(session.workspace, saved.name)),
        )


class _FilterDialog(Dialog):
    def __init__(
        self, window: MainWindow, old: SavedFilter, then: Callable[[SavedFilter, list[SavedFilter]], None]
    ) -> None:
        super().__init__(
            window, _("Edit the filter") if old.name else _("Save to the sidebar"), verb=_("Save")
        )
        self._session, self._old, self._then = window.session, old, then
        self._name, self._text = field(_("Name"), old.name), field(_("Filter"), old.filter, mono=True)
        self.add_row(_("Name"), self._name)
        self.add_row(_("Filter"), self._text)
        self._name.setFocus()

    def submit(self) -> None:
        workspace, name, text = self._session.workspace, self._name.text(), self._text.text()
        self.run_and_close(
            self._session.jobs,
            lambda _progress: (
                save_filter(workspace, name, text, replacing=self._old.name),
                saved_filters(workspace),
            ),
            lambda found: self._then(*found),
        )
