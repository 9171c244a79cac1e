"""The handler check: each rule with its result, and the fix for the chosen one."""

from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QMenu

from hookscope.errors import HookscopeError
from hookscope.gui.diagnose.exchanges import ExchangesDialog
from hookscope.gui.send.runner import Runner
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import action, field, label, on_context_menu
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.widgets.layout import column, row
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.source import Source
from hookscope.usecases.handler_check.results import (
    GRADE_NAMES,
    STATE_CODES,
    CheckResult,
    Grade,
    check_summary,
    check_text,
    junit_xml,
)
from hookscope.usecases.handler_check.run import check_handler
from hookscope.usecases.handler_check.state import StateAddress

_STATE_EXAMPLE = "http://127.0.0.1:3000/documents/{document}"
_APPEARANCES = {
    Grade.PASS: (Tone.GOOD, "good"),
    Grade.FAIL: (Tone.BAD, "bad"),
    Grade.ADVICE: (Tone.WARNING, "idea"),
    Grade.SKIPPED: (Tone.MUTED, "unknown"),
}


class CheckRunner(Runner[CheckResult]):
    def __init__(self, window: MainWindow) -> None:
        table: Table[CheckResult] = Table(_("Checks"), [_("Result"), _("Rule"), _("Reply"), _("Fix")], _cells)
        advice = _(
            "This sends good and bad deliveries, signed with the source's secret, and holds each reply "
            "against the vendor's rules. Aim it at a handler that may be given made-up events."
        )
        super().__init__(
            window, _("Run the check"), table, EmptyState("test", _("Is your handler right?"), advice)
        )
        self.url.setPlaceholderText("http://127.0.0.1:3000/webhooks")
        self._fix = Notice()
        self.state_url = field(
            _("State URL"), hint=_("Optional: {url}").format(url=_STATE_EXAMPLE), mono=True
        )
        self.state_url.setToolTip(
            _("Where a GET gives a document's state, to prove that repeats and late events change nothing.")
        )
        self.state_field = field(_("State field"), hint=_("the whole reply"), mono=True)
        captions = label(_("Handler")), label(_("State URL"))
        for caption in captions:
            caption.setMinimumWidth(max(each.sizeHint().width() for each in captions))
        target = row(captions[0], (self.url, 1), self.start)
        state = row(captions[1], (self.state_url, 3), label(_("Field")), (self.state_field, 1))
        self.setLayout(column(target, state, self.notice, (self.results, 1), self._fix, margins=(14, 12)))
        table.itemSelectionChanged.connect(self._show_fix)
        table.itemActivated.connect(lambda _item: self._open_exchanges())
        on_context_menu(table, self._fill_menu)

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        super().show_source(source, source_changed=source_changed)
        if source_changed:
            self.url.setText(source.forward_url or "")
            self.state_url.clear()
            self.state_field.clear()

    def work(self, source: Source, url: str) -> Callable[[Progress], Iterable[CheckResult]]:
        state_url, state_field = self.state_url.text().strip(), self.state_field.text().strip()
        if state_field and not state_url:
            raise HookscopeError(_("Give the state's URL as well as its field."))
        state = StateAddress(state_url, state_field or None) if state_url else None
        return partial(check_handler, self.session.workspace, source, url, state=state)

    def show_summary(self, results: list[CheckResult]) -> None:
        failed = [position for position, check in enumerate(results) if check.result is Grade.FAIL]
        copy = partial(self.session.copy, "\n".join([*map(check_text, results), check_summary(results)]))
        unchecked = any(check.code in STATE_CODES and check.result is Grade.SKIPPED for check in results)
        self.notice.say(
            check_summary(results),
            Tone.BAD if failed else Tone.ACCENT if unchecked else Tone.GOOD,
            [(_("Copy"), copy), (_("Save as JUnit XML…"), self._save)],
        )
        if failed:
            self.table.choose(failed[0])

    def _save(self) -> None:
        if self.source:
            report = junit_xml(self.source, self.table.records)
            choose_file_to_save(self, "handler-check.xml", lambda path: self.session.save(path, report))

    def _show_fix(self) -> None:
        if check := self.table.chosen:
            heading = f"{check.title} ({check.seen})" if check.seen else check.title
            buttons = [(_("Request and reply…"), self._open_exchanges)] if check.decisive else []
            self._fix.say(f"{heading}\n{check.fix}".strip(), _APPEARANCES[check.result][0], buttons)
        else:
            self._fix.hide()

    def _fill_menu(self, menu: QMenu) -> None:
        if (check := self.table.chosen) and check.decisive:
            menu.addAction(action(menu, _("Request and reply…"), self._open_exchanges))

    def _open_exchanges(self) -> None:
        if (check := self.table.chosen) and check.decisive:
            ExchangesDialog(self, self.session.jobs, check.title, check.exchanges, check.decisive).open()


def _cells(check: CheckResult) -> list[Cell | str]:
    return [
        Cell(_(GRADE_NAMES[check.result]), *_APPEARANCES[check.result]),
        check.title,
        Cell(check.seen, Tone.MUTED),
        check.fix,
    ]
