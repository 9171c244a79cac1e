"""The context menu's entries that turn a body field or a header into a filter or a column."""

from functools import partial

from PySide6.QtWidgets import QMenu

from hookscope.errors import HookscopeError
from hookscope.gui.widgets.controls import action
from hookscope.gui.widgets.dialogs import show_failure
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.completion import term_for_value


def offer_field(window: MainWindow, menu: QMenu, field: str, value: str) -> None:
    """Adds the entries for a field such as `body.data.folio`, and its value in the delivery on show."""
    header, term = window.deliveries.header, term_for_value(field, value)

    def add_column() -> None:
        try:
            header.add_column(field)
        except HookscopeError as error:
            show_failure(window, error)

    for text, sign, icon in ((_("Filter by this value"), "", "search"), (_("Exclude this value"), "-", None)):
        entry = action(menu, text, partial(window.filter_box.add_term, f"{sign}{term}"), icon=icon)
        entry.setEnabled(term is not None)
        menu.addAction(entry)
    if header.has_column(field):
        menu.addAction(action(menu, _("Remove this column"), partial(header.remove_column, field)))
    else:
        menu.addAction(action(menu, _("Add as a column"), add_column, icon="column"))
