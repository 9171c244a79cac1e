"""The handler check: each rule with its result, and the fix for the chosen one."""

from collections.abc import Callable, Iterable
from functools import partial

from hookscope.gui.send.runner import Runner
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import label
from hookscope.gui.widgets.dialogs import choose_file_to_save
from hookscope.gui.widgets.layout import column, row
from hookscope.gui.widgets.notices import EmptyState, Notice
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import _
from hookscope.model.progress import Progress
from hookscope.model.source import Source
from hookscope.usecases.handler_check.run import (
    GRADE_NAMES,
    CheckResult,
    Grade,
    check_handler,
    check_summary,
    check_text,
    junit_xml,
)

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
        target = row(label(_("Handler")), (self.url, 1), self.start)
        self.setLayout(column(target, self.notice, (self.results, 1), self._fix, margins=(14, 12)))
        table.itemSelectionChanged.connect(self._show_fix)

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        super().show_source(source, source_changed=source_changed)
        if source_changed:
            self.url.setText(source.forward_url or "")

    def work(self, source: Source, url: str) -> Callable[[Progress], Iterable[CheckResult]]:
        return partial(check_handler, self.session.workspace, source, url)

    def show_summary(self, results: list[CheckResult]) -> None:
        failed = [position for position, check in enumerate(results) if check.result is Grade.FAIL]
        copy = partial(self.session.copy, "\n".join([*map(check_text, results), check_summary(results)]))
        self.notice.say(
            check_summary(results),
            Tone.BAD if failed else Tone.GOOD,
            [(_("Copy"), copy), (_("Save as JUnit XML…"), self._save)],
        )
        if failed:
            self.table.choose(failed[0])

    def _save(self) -> None:
        if self.source:
            report = junit_xml(self.source, self.table.records)
            choose_file_to_save(self, "handler-check.xml", lambda path: self.session.save(path, report))

    def _show_fix(self) -> None:
        check = self.table.chosen
        if check and check.fix:
            self._fix.say(
                f"{check.title} ({check.seen})\n{check.fix}" if check.seen else check.fix,
                _APPEARANCES[check.result][0],
            )
        else:
            self._fix.hide()


def _cells(check: CheckResult) -> list[Cell | str]:
    return [
        Cell(_(GRADE_NAMES[check.result]), *_APPEARANCES[check.result]),
        check.title,
        Cell(check.seen, Tone.MUTED),
        check.fix,
    ]
