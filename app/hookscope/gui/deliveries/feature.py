"""Adds what shapes the list to the window: columns, saved filters, suggestions and the detail's place."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCompleter, QMenu

from hookscope.errors import HookscopeError
from hookscope.gui.deliveries.filter_hint import FilterHint
from hookscope.gui.deliveries.saved_filters import SavedFilters
from hookscope.gui.widgets.controls import action, field, on_context_menu
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.completion import recent_fields


def install(window: MainWindow) -> None:
    pane, view_menu = window.deliveries, window.view_menu

    def offer_columns(menu: QMenu) -> None:
        menu.clear()
        pane.header.fill_menu(menu)
        menu.addAction(action(menu, _("Add a column…"), lambda: _ColumnDialog(window).open(), icon="column"))

    on_context_menu(pane.list.horizontalHeader(), offer_columns)
    columns = QMenu(_("Columns"), view_menu)
    columns.aboutToShow.connect(lambda: offer_columns(columns))
    first_separator = next(each for each in view_menu.actions() if each.isSeparator())
    view_menu.insertActions(
        first_separator, [pane.beside, columns.menuAction(), SavedFilters(window).save_action]
    )
    pane.beside.setChecked(pane.splitter.orientation() is Qt.Orientation.Horizontal)
    FilterHint(window)
    window.on_close.append(pane.header.save_now)


class _ColumnDialog(Dialog):
    def __init__(self, window: MainWindow) -> None:
        advice = _("You can also right-click a field or a header of any delivery.")
        super().__init__(window, _("Add a column"), advice, _("Add"))
        self._header, self._field = (
            window.deliveries.header,
            field(_("Field"), hint="body.data.folio", mono=True),
        )
        self.add_row(_("Field"), self._field)
        self._field.setFocus()
        workspace = window.session.workspace
        window.session.jobs.run(lambda _progress: sorted(recent_fields(workspace)), self._offer, owner=self)

    def _offer(self, fields: list[str]) -> None:
        completer = QCompleter(fields, self)
        completer.setFilterMode(Qt.MatchFlag.MatchContains)
        completer.setCaseSensitivity(Qt.CaseSensitivity.CaseInsensitive)
        self._field.setCompleter(completer)

    def submit(self) -> None:
        try:
            self._header.add_column(self._field.text())
        except HookscopeError as error:
            self.show_error(error)
        else:
            self.accept()
