"""Each call to the vendor's API beside its reply, so that a wrong assumption shows at once."""

from urllib.parse import urlsplit

from PySide6.QtWidgets import QStackedWidget, QWidget

from hookscope.content import json_tokens
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.code import CodeView, Spans, http_spans, json_spans
from hookscope.gui.widgets.controls import ElidedLabel, action, button_group, label, tool
from hookscope.gui.widgets.layout import column, panel, row, split
from hookscope.gui.widgets.notices import EmptyState
from hookscope.gui.widgets.table import Cell, Table
from hookscope.i18n import _
from hookscope.model.subscription import ApiCall
from hookscope.text import format_duration, local_time, visible


class ActivityView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        headings = [_("Time"), _("Reply"), _("Took"), _("Call")]
        self.table: Table[ApiCall] = Table(_("API calls"), headings, _cells, lambda call: call)
        self._text = CodeView(_("The call and its reply"))
        self._copy = action(self, _("Copy"), self._copy_call, icon="copy")
        self._pages = QStackedWidget()
        self._pages.addWidget(
            EmptyState("arrow", _("No calls yet"), _("Each call to the vendor's API shows here."))
        )
        self._pages.addWidget(split(self.table, self._text, (1100, 1000)))
        masked = ElidedLabel(_("Keys and secrets are masked."), tone=Tone.MUTED)
        self._sides = button_group(self, _("Response"), _("Request"))
        self._sides.idClicked.connect(self._show_call)
        heading = row(
            label(_("API activity"), "strong"),
            (masked, 1),
            *self._sides.buttons(),
            tool(self._copy),
            margins=(14, 2, 8, 2),
        )
        self.setLayout(column(panel(heading, "header"), (self._pages, 1), spacing=0))
        self.table.itemSelectionChanged.connect(self._show_call)
        self._show_call()

    def show_calls(self, calls: list[ApiCall]) -> None:
        if calls != self.table.records:
            following = self.table.chosen in (None, *self.table.records[:1])
            self.table.show_all(calls)
            if following or self.table.chosen is None:
                self.table.choose(0)
            self._pages.setCurrentIndex(int(bool(calls)))

    def _copy_call(self) -> None:
        if call := self.table.chosen:
            self._session.copy(visible(f"{call.request}\n\n{call.reply}", keep_lines=True))

    def _show_call(self) -> None:
        call = self.table.chosen
        self._copy.setEnabled(call is not None)
        text = _indent_body(call.request if self._sides.checkedId() else call.reply) if call else ""
        self._text.show_text(visible(text, keep_lines=True), _spans)


def _indent_body(message: str) -> str:
    head, gap, body = message.partition("\n\n")
    return head + gap + (json_tokens.indented(body) if json_tokens.is_json(body.encode()) else body)


def _spans(line: str) -> Spans:
    return json_spans(line) if line.startswith((" ", "{", "}", "[", "]")) else http_spans(line)


def _cells(call: ApiCall) -> list[Cell | str]:
    if call.status is None:
        reply = Cell(_("No reply"), Tone.BAD, "bad")
    else:
        reply = Cell(str(call.status), *((Tone.GOOD, "good") if call.status < 300 else (Tone.BAD, "bad")))
    path = urlsplit(call.url)._replace(scheme="", netloc="").geturl()
    return [
        Cell(local_time(call.at, dated=False, precision="seconds"), Tone.MUTED),
        reply,
        Cell(format_duration(call.seconds), Tone.MUTED),
        Cell(f"{call.method} {path}", mono=True),
    ]
