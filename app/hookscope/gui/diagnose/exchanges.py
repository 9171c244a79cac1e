"""Lists the requests that were sent to a handler, and shows the chosen one beside its reply."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from hookscope.gui.jobs import Jobs, LatestJob
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.code import CodeView, http_spans
from hookscope.gui.widgets.controls import label
from hookscope.gui.widgets.dialogs import Dialog
from hookscope.gui.widgets.layout import column, row
from hookscope.gui.widgets.table import Cell, Table
from hookscope.i18n import _
from hookscope.usecases.diagnosis.handler_target import Exchange, request_text
from hookscope.usecases.replay.response_text import response_text, status_line


class ExchangesDialog(Dialog):
    """Shows each request that was sent, with the handler's reply."""

    def __init__(
        self, parent: QWidget, jobs: Jobs, title: str, exchanges: Sequence[Exchange], chosen: Exchange
    ) -> None:
        super().__init__(parent, title)
        self._reading = LatestJob(jobs, self)
        headings = [_("Request"), _("Reply"), _("Signed with")]
        self.table: Table[Exchange] = Table(_("Requests"), headings, _cells)
        self.request, self.reply = CodeView(_("Request")), CodeView(_("Reply"))
        sides = [
            (column(label(view.accessibleName(), "strong"), (view, 1), spacing=4), 1)
            for view in (self.request, self.reply)
        ]
        self.body.addWidget(self.table, 2)
        self.body.addLayout(row(*sides, spacing=12), 3)
        self.table.itemSelectionChanged.connect(self._read_chosen)
        self.table.setColumnHidden(2, not any(each.detail for each in exchanges))
        self.table.show_all(exchanges)
        self.table.choose(next(place for place, each in enumerate(exchanges) if each is chosen))
        self.table.setVisible(len(exchanges) > 1)
        self.resize(980, 620 if len(exchanges) > 1 else 460)

    def _read_chosen(self) -> None:
        if chosen := self.table.chosen:
            self._reading.run(
                lambda _progress: (request_text(chosen), response_text(chosen.response)), self._show
            )

    def _show(self, texts: tuple[str, str]) -> None:
        for view, text in zip((self.request, self.reply), texts, strict=True):
            view.show_text(text, http_spans)


def _cells(exchange: Exchange) -> list[Cell | str]:
    appearance = (Tone.GOOD, "check") if exchange.response.ok else (Tone.MUTED, "close")
    return [
        exchange.title,
        Cell(status_line(exchange.response), *appearance),
        Cell(exchange.detail, Tone.MUTED),
    ]
