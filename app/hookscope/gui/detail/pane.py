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
from hookscope.gui.widgets.controls import ElidedLabel, Slot, tool
from hookscope.gui.widgets.layout import clear_layout, column, named, panel, row
from hookscope.gui.widgets.notices import EmptyState, IconLabel
from hookscope.i18n import _
from hookscope.text import format_size, local_time, shortened, visible
from hookscope.usecases.deliveries.inspection import Inspection, inspect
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
        """Each of these returns links to show beside the verdict's sentence."""
        self._session, self._latest_job = session, LatestJob(session.jobs, self)
        self._unused = True
        self._delivery_id: int | None = None
        self._seen = session.overview.counters
        self._shows: dict[QWidget, Show] = {}
        self._up_to_date: set[QWidget] = set()

        self._title, self._facts = ElidedLabel(role="title"), ElidedLabel(tone=Tone.MUTED)
        self._tools, self._statements = row(spacing=2), column(spacing=5)
        self.findings = column(self._statements, margins=(16, 0, 12, 4), spacing=5)
        """Other features add what they have to say of the delivery here."""
        self.tabs = named(QTabWidget(), _("Parts of the delivery"))
        self.tabs.currentChanged.connect(self._fill_tab)
        heading = row(self._title, (self._facts, 1), self._tools, margins=(16, 8, 8, 0), spacing=12)
        self._empty_state = EmptyState(
            "document", _("No delivery selected"), _("Select one to see why it got its verdict.")
        )
        self._content = panel(column(heading, self.findings, (self.tabs, 1), spacing=4))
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
        self.inspection, delivery = inspection, inspection.delivery
        self._title.setText(visible(shortened(delivery.title, 80)))
        when = local_time(delivery.received_at) if inspection.arrival.timed else _("arrival time unknown")
        facts = [f"#{delivery.id}", when, visible(delivery.source)]
        facts.append(format_size(len(inspection.arrival.request.body)))
        if delivery.status:
            facts.append(_("answered {status}").format(status=delivery.status))
        self._facts.setText("  ·  ".join(facts))
        clear_layout(self._statements)
        for remark in verdict_remarks:
            buttons = (
                [link for provide in self.link_providers for link in provide(inspection)]
                if remark is verdict_remarks[0]
                else []
            )
            if remark.link:
                buttons.append(
                    (_("Go to #{id}").format(id=remark.link), partial(self.linked.emit, remark.link))
                )
            word = state_label(remark.about) if remark.about else ""
            self._statements.addWidget(IconLabel(*appearance_of(remark.about), word, remark.text, buttons))
        if delivery.note:
            note = visible(shortened(" ".join(delivery.note.split()), 400))
            self._statements.addWidget(IconLabel("note", Tone.ACCENT, _("Note"), note))
        self._up_to_date.clear()
        self._fill_tab()
        self.setCurrentWidget(self._content)
        self.shown.emit(inspection)

    def _fill_tab(self) -> None:
        tab = self.tabs.currentWidget()
        if self.inspection and tab not in self._up_to_date:
            self._up_to_date.add(tab)
            self._shows[tab](self.inspection)
