"""Playing a scenario: its values, its twists, and the reply to each delivery."""

import random
from collections.abc import Callable, Iterable
from functools import partial

from PySide6.QtWidgets import QGridLayout, QLineEdit

from hookscope.gui.navigation import show_timeline
from hookscope.gui.send.runner import Runner
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import (
    button,
    check_box,
    combo_box,
    field,
    label,
    paragraph,
    set_options,
    spin_box,
)
from hookscope.gui.widgets.layout import STRETCH, clear_layout, column, row, scrolling
from hookscope.gui.widgets.notices import EmptyState, NoticeActions
from hookscope.gui.widgets.table import Cell, Table
from hookscope.gui.window import MainWindow
from hookscope.i18n import N_, _
from hookscope.model.progress import Progress
from hookscope.model.source import Source, source_url
from hookscope.scenarios.templates import NEW_NUMBER, Scenario
from hookscope.scenarios.twists import Twist
from hookscope.text import format_duration, visible
from hookscope.usecases.scenarios.catalog import scenario_label, scenarios_for
from hookscope.usecases.scenarios.play import (
    SentDelivery,
    dropped_event_note,
    plan_scenario,
    play_scenario,
    unnoticeable_note,
)

_TWISTS = {
    Twist.SHUFFLE: N_("Shuffle them"),
    Twist.DUPLICATE: N_("Send one twice"),
    Twist.DROP: N_("Drop one"),
    Twist.DELAY: N_("Hold one back"),
    Twist.TAMPER: N_("Tamper with one"),
    Twist.STALE: N_("Backdate a signature"),
}
_APPLIED_TWISTS = {
    Twist.DUPLICATE: N_("Sent again"),
    Twist.DELAY: N_("Held back"),
    Twist.TAMPER: N_("Tampered"),
    Twist.STALE: N_("Stale"),
}
_SEEDS = 10_000


class ScenarioRunner(Runner[SentDelivery]):
    def __init__(self, window: MainWindow) -> None:
        table: Table[SentDelivery] = Table(_("Sent"), [_("Event"), _("Twist"), _("Reply"), _("Took")], _cells)
        advice = _("Each delivery is signed with the source's secret, as the vendor would sign it.")
        super().__init__(window, _("Play"), table, EmptyState("send", _("Nothing sent yet"), advice))
        self._logged_here = False
        self._dropped: str | None = None
        self._scenarios: dict[str, Scenario] = {}
        self._fields: dict[str, QLineEdit] = {}
        self._shown: Scenario | None = None
        self.scenario, self._about = combo_box(_("Scenario")), paragraph(tone=Tone.MUTED)
        self._values = QGridLayout()
        self._twists = {twist: check_box(_(text)) for twist, text in _TWISTS.items()}
        self.seed = spin_box(_("Seed"), random.randrange(_SEEDS), 0, 10**9)
        grid = QGridLayout()
        for position, box in enumerate(self._twists.values()):
            grid.addWidget(box, *divmod(position, 2))
        reseed = button(_("Another"), lambda: self.seed.setValue(random.randrange(_SEEDS)), "link")
        form = scrolling(
            column(
                label(_("Scenario"), "strong"),
                self.scenario,
                self._about,
                self._values,
                label(_("Twists"), "strong"),
                grid,
                row(label(_("Seed")), self.seed, reseed, STRETCH),
                paragraph(_("The same seed gives the same twists."), tone=Tone.MUTED),
                STRETCH,
                button(_("Open the folder for your own scenarios"), self._open_folder, "link"),
                margins=(14, 12),
                spacing=9,
            )
        )
        self._values.setContentsMargins(0, 0, 0, 8)
        form.setFixedWidth(self.fontMetrics().horizontalAdvance("0") * 46)
        target = row(label(_("Send to")), (self.url, 1), self.start)
        self.setLayout(
            row(form, (column(target, self.notice, (self.results, 1), margins=(8, 12, 14, 0)), 1), spacing=0)
        )
        self.scenario.currentIndexChanged.connect(self._show_scenario)

    def show_source(self, source: Source, *, source_changed: bool) -> None:
        super().show_source(source, source_changed=source_changed)
        self.url.setPlaceholderText(_("This receiver, or type your handler's URL"))
        found = scenarios_for(self.session.workspace, source)
        self._scenarios = found.scenarios
        set_options(self.scenario, ((name, scenario_label(name)) for name in found.scenarios))
        self._show_scenario()
        if found.problems:
            self.notice.say("\n".join(found.problems), Tone.WARNING)

    def destination(self, source: Source) -> str:
        return super().destination(source) or source_url(self.session.require_url(), source.name)

    def work(self, source: Source, url: str) -> Callable[[Progress], Iterable[SentDelivery]]:
        scenario, seed = self._scenarios[self.scenario.currentData()], self.seed.value()
        values = {name: box.text() for name, box in self._fields.items() if box.text()}
        twists = [twist for twist, box in self._twists.items() if box.isChecked()]
        plan = plan_scenario(scenario, values, twists, seed)
        self._dropped = dropped_event_note(scenario, plan)
        self._logged_here = not self.url.text().strip()
        return partial(play_scenario, self.session.workspace, source, plan, url)

    def show_summary(self, results: list[SentDelivery]) -> None:
        if results and (error := results[-1].response.error):
            self.notice.say(error, Tone.BAD)
            return
        if unexpected := sum(not each.as_expected for each in results):
            verdict = _("Replies that were not as they should be: {count}.").format(count=unexpected)
        else:
            verdict = _("Every reply was as it should be.")
        buttons: NoticeActions = ()
        if self.source and self._logged_here and results and (document := results[0].envelope.document_id):
            show = partial(show_timeline, self.main_window, self.source.name, document)
            buttons = [(_("Show the timeline"), show)]
        self.notice.say(
            " ".join(filter(None, (verdict, self._dropped, unnoticeable_note(results)))),
            Tone.BAD if unexpected else Tone.GOOD,
            buttons,
        )

    def _open_folder(self) -> None:
        self.session.open_folder(self.session.workspace.folders.scenarios)

    def _show_scenario(self) -> None:
        scenario = self._scenarios[self.scenario.currentData()]
        self._about.setText(scenario.about and visible(_(scenario.about)))
        if self._shown is None or self._shown.values != scenario.values:
            clear_layout(self._values)
            self._fields = {
                name: field(name, hint=_("A new number each time"), mono=True)
                if value == NEW_NUMBER
                else field(name, value, mono=True)
                for name, value in scenario.values.items()
            }
            self._fields["document"] = field(
                "document", scenario.values.get("document", ""), _("A new id each time"), mono=True
            )
            for position, (name, box) in enumerate(self._fields.items()):
                caption = _("Document") if name == "document" else name  # The rest are the vendor's fields.
                self._values.addWidget(label(caption), position, 0)
                self._values.addWidget(box, position, 1)
        self._shown = scenario


def _cells(sent: SentDelivery) -> list[Cell | str]:
    response, twist = sent.response, sent.planned.twist
    reply = str(response.status or _("No reply"))
    return [
        f"{sent.planned.number}.  {sent.envelope.event_type or ''}",
        Cell(_(_APPLIED_TWISTS[twist]) if twist else "", Tone.WARNING),
        Cell(reply, Tone.GOOD, "good") if sent.as_expected else Cell(reply, Tone.BAD, "bad"),
        Cell(format_duration(response.seconds), Tone.MUTED),
    ]
