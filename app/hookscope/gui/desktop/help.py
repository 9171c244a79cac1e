"""The help dialogs: About, keyboard shortcuts, and examples of filters."""

import sys

from PySide6.QtCore import qVersion
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QLabel

from hookscope.bundled import VERSION
from hookscope.gui.icons import application_icon
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import label, paragraph
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import column, row
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.usecases.deliveries.query import filter_states

HelpRow = tuple[str, str]

_STATES_A_LINE = 6


def show_about(window: MainWindow) -> None:
    dialog, logo = Dialog(window, f"Hookscope {VERSION}"), QLabel()
    logo.setPixmap(application_icon().pixmap(64))
    licence = _("MIT licence. It runs on Python {python} and Qt {qt}, which it uses under the LGPL.")
    words = column(
        paragraph(_("A desktop inspector for webhook traffic.")),
        paragraph(licence.format(python=sys.version.split()[0], qt=qVersion()), tone=Tone.MUTED),
    )
    dialog.body.insertLayout(0, row(logo, (words, 1), spacing=16))
    folders = window.session.workspace.folders
    dialog.form.addRow(label(_("Log")), paragraph(str(folders.data)))
    dialog.form.addRow(label(_("Settings")), paragraph(str(folders.config)))
    dialog.open()


def show_shortcuts(window: MainWindow) -> None:
    keys = {
        each.shortcut().toString(QKeySequence.SequenceFormat.NativeText): each.iconText()
        for each in window.findChildren(QAction)
        if not each.shortcut().isEmpty()
    }
    _show_pairs(window, _("Keyboard shortcuts"), "", sorted(keys.items()))


def show_filters(window: MainWindow) -> None:
    states = filter_states()
    lines_of_states = [states[at : at + _STATES_A_LINE] for at in range(0, len(states), _STATES_A_LINE)]
    examples = [
        ("source:notta", _("Of one source. Commas give a choice: source:notta,cufy")),
        ("verdict:stale", _("With one verdict")),
        ("is:duplicate", _("By a flag, or by what became of it. The choices are:")),
        *(("", ", ".join(line)) for line in lines_of_states),
        ("state:unfinished  problem:any", _("By the state or the problems of its document")),
        ("type:dte.*", _("By event type. A star stands for any text")),
        ("doc:ID  event:ID", _("About one document, or of one event")),
        ("body.data.folio:336", _("By the whole value of a field in the body")),
        ("body.data.total:>1000", _("By a number or a date in the body: >, >=, < or <=")),
        ("header.user-agent:Notta-*", _("By a header")),
        ("status:4xx", _("By the status that was answered")),
        ("since:10m  until:2026-08-25", _("By the time of arrival")),
        ("id:41..50", _("By number")),
        ("vendor:cufy  method:PUT", _("By vendor, or by HTTP method")),
        ('"' + _("any text") + '"', _("In the body, headers, target or note, whatever its case and accents")),
        ("-is:test", _("A minus excludes")),
    ]
    _show_pairs(window, _("Filters"), _("A delivery is listed if it matches every term."), examples)


def _show_pairs(window: MainWindow, title: str, words: str, pairs: list[HelpRow]) -> None:
    dialog = Dialog(window, title, words)
    table: Table[HelpRow] = Table(
        title, ["", ""], lambda pair: [Cell(pair[0], Tone.ACCENT, mono=True), pair[1]]
    )
    table.setHeaderHidden(True)
    table.show_all(pairs)
    dialog.body.addWidget(table, 1)
    dialog.resize(*((860, 620) if words else (560, 480)))
    dialog.open()
