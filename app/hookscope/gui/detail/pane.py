"""The chosen delivery: a heading, a sentence on each verdict and flag, and tabs."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QStackedWidget, QTabWidget, QWidget

from hookscope.gui.icons import appearance_of
from hookscope.gui.jobs import LatestJob
from hookscope.gui.session import Session
from hookscope.gui.theme import Tone
from hookscope.gui.widgets.controls import ElidedLabel, Slot, button, tool
from hookscope.gui.widgets.layout import STRETCH, clear_layout, column, named, panel, row
from hookscope.gui.widgets.notices import EmptyState, IconLabel, NoticeActions
from hookscope.i18n import _
from hookscope.text import format_size, shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection, arrival_time, inspect
from hookscope.usecases.deliveries.overview import source_label
from hookscope.usecases.diagnosis.verdict_text import Remark, remarks, state_label

Show = Callable[[Inspection], object]


class DetailPane(QStackedWidget):
    """Shows the selected delivery. Features add their own tabs, buttons and findings to it."""

    linked = Signal(object)
    first_needed = Signal()
    """Emitted once, before the first delivery is shown. What is costly to build can wait for it."""
    shown = Signal(object)
    """Emitted with the `Inspection` on show, when it is replaced or changes."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.inspection: Inspection | None = None
        self.link_providers: list[Callable[[Inspection], list[tuple[str, Slot]]]] = []
        """Each of these returns links to what can be done about the verdict."""
        self._session, self._latest_job = session, LatestJob(session.jobs, self)
        self._unused = True
        self._delivery_id: int | None = None
        self._seen = session.overview.counters
        self._shows: dict[QWidget, Show] = {}
        self._up_to_date: set[QWidget] = set()

        self._title, self._facts = ElidedLabel(role="title"), ElidedLabel(tone=Tone.MUTED)
        self._tools, self._links = row(spacing=2), row()
        self._verdict, self._remarks = column(), column(spacing=5)
        self.causes = column()
        """What explains the verdict goes here, directly under it."""
        self.findings = column(self._verdict, self.causes, self._remarks, spacing=5)
        """Other features add what else they have to say of the delivery here."""
        self.tabs = named(QTabWidget(), _("Parts of the delivery"))
        self.tabs.currentChanged.connect(self._fill_tab)
        heading = row(self._title, (self._facts, 1), self._tools, margins=(16, 8, 8, 0), spacing=12)
        self._empty_state = EmptyState(
            "document", _("No delivery selected"), _("Select one to see why it got its verdict.")
        )
        summary = column(self.findings, self._links, margins=(16, 0, 12, 4), spacing=5)
        self._content = panel(column(heading, summary, (self.tabs, 1), spacing=4))
        self.addWidget(self._empty_state)
        self.addWidget(self._content)
        session.changed.connect(self._on_change)

    def add_tab(self, title: str, widget: QWidget, show: Show, position: int = -1) -> None:
        """Adds a tab. `show` fills it, and is called only while it is the current tab."""
        self._shows[widget] = show
        self.tabs.insertTab(position, widget, title)

    def offer_tab(self, widget: QWidget, applies: bool) -> None:
        """Shows or hides a tab that applies only to some deliveries."""
        if not applies and self.tabs.currentWidget() is widget:
            self.tabs.setCurrentIndex(0)
        self.tabs.setTabVisible(self.tabs.indexOf(widget), applies)

    def add_tool(self, of: QAction, *, with_text: bool = True) -> None:
        self._tools.insertWidget(0 if with_text else -1, tool(of, with_text=with_text))

    def show_delivery(self, delivery_id: int | None) -> None:
        if delivery_id != self._delivery_id:
            self._delivery_id = delivery_id
            self._load()

    def _on_change(self) -> None:
        counters = self._session.overview.counters
        if (counters.edits, counters.settings) != (self._seen.edits, self._seen.settings):
            self._load()

    def _load(self) -> None:
        self._seen, delivery_id = self._session.overview.counters, self._delivery_id
        if delivery_id is None:
            self._clear()
            return

        def read(_progress: object) -> tuple[Inspection, list[Remark]]:
            inspection = inspect(self._session.workspace, delivery_id)
            return inspection, remarks(inspection)

        self._latest_job.run(read, lambda found: self._show(*found), failed=lambda _error: self._clear())

    def _clear(self) -> None:
        self._latest_job.cancel()
        self.inspection = None
        self.setCurrentWidget(self._empty_state)

    def _show(self, inspection: Inspection, verdict_remarks: list[Remark]) -> None:
        if inspection == self.inspection:
            return
        if self._unused:
            self._unused = False
            self.first_needed.emit()
        self.inspection = inspection
        self._title.setText(visible(shortened(inspection.delivery.title, 80)))
        self._facts.setText("  ·  ".join(_facts(inspection)))
        self._show_remarks(inspection, verdict_remarks)
        self._up_to_date.clear()
        self._fill_tab()
        self.setCurrentWidget(self._content)
        self.shown.emit(inspection)

    def _show_remarks(self, inspection: Inspection, all_remarks: list[Remark]) -> None:
        for layout in (self._verdict, self._remarks, self._links):
            clear_layout(layout)
        links = [link for provide in self.link_providers for link in provide(inspection)]
        if len(links) > 1:  # Beside the verdict, they would squeeze its sentence.
            buttons = (button(text, slot, "link") for text, slot in links)
            self._links.addLayout(row(*buttons, STRETCH, margins=(18, 0, 0, 0), spacing=12))
            links = []
        verdict, *others = all_remarks
        self._verdict.addWidget(self._line(verdict, links))
        for remark in others:
            self._remarks.addWidget(self._line(remark))
        if note := inspection.delivery.note:
            text = visible(shortened(" ".join(note.split()), 400))
            self._remarks.addWidget(IconLabel("note", Tone.ACCENT, _("Note"), text))

    def _line(self, remark: Remark, links: NoticeActions = ()) -> IconLabel:
        if remark.link:
            links = [
                *links,
                (_("Go to #{id}").format(id=remark.link), partial(self.linked.emit, remark.link)),
            ]
        word = state_label(remark.about) if remark.about else ""
        return IconLabel(*appearance_of(remark.about), word, remark.text, links)

    def _fill_tab(self) -> None:
        tab = self.tabs.currentWidget()
        if self.inspection and tab not in self._up_to_date:
            self._up_to_date.add(tab)
            self._shows[tab](self.inspection)


def _facts(inspection: Inspection) -> list[str]:
    delivery, size = inspection.delivery, len(inspection.arrival.request.body)
    facts = [f"#{delivery.id}", arrival_time(delivery), source_label(delivery.source), format_size(size)]
    return [*facts, _("answered {status}").format(status=delivery.status)] if delivery.status else facts
